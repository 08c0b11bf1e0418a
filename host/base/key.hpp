#pragma once

#include <string>
#include <type_traits>
#include <vector>

namespace gantry {

// Builds the key of an in-memory cache from numbers.
class Key {
public:
    template <typename... Values>
    void add(const Values&... values) {
        (add_one(values), ...);
    }

    [[nodiscard]] std::string take() { return std::move(bytes_); }

private:
    template <typename Value>
        requires std::is_scalar_v<Value>
    void add_one(Value value) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer's own bytes are meant.
        bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }

    template <typename Value>
    void add_one(const std::vector<Value>& values) {
        add_one(static_cast<int>(values.size()));
        for (const Value& value : values) {
            add_one(value);
        }
    }

    std::string bytes_;
};

}  // namespace gantry
