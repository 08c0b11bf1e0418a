#pragma once

#include <cstring>
#include <ranges>
#include <string>
#include <type_traits>

namespace gantry {

// Builds the key of an in-memory cache from numbers, and from sequences of them.
class Key {
public:
    template <typename... Values>
    void add(const Values&... values) {
        (add_one(values), ...);
    }

    [[nodiscard]] std::string take() {
        bytes_.resize(used_);
        return std::move(bytes_);
    }

private:
    template <typename Value>
        requires std::is_scalar_v<Value>
    void add_one(Value value) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer's own bytes are meant.
        constexpr std::size_t size = sizeof value;
        if (used_ + size > bytes_.size()) {
            bytes_.resize(2 * (used_ + room));
        }
        std::memcpy(&bytes_[used_], static_cast<const void*>(&value), size);
        used_ += size;
    }

    void add_one(const std::ranges::sized_range auto& values) {
        add_one(static_cast<int>(values.size()));
        for (const auto& value : values) {
            add_one(value);
        }
    }

    static constexpr std::size_t room = 256;

    std::string bytes_;
    std::size_t used_ = 0;
};

}  // namespace gantry
