// Checked access to a file that may be cut short or hostile.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/error.hpp"

namespace gantry {

class Bytes {
public:
    Bytes() = default;
    explicit Bytes(std::string_view data) : data_(data) {}

    [[nodiscard]] std::string_view view() const { return data_; }
    [[nodiscard]] std::uint64_t size() const { return data_.size(); }

    [[nodiscard]] Bytes part(std::uint64_t offset, std::uint64_t length) const {
        if (offset > size() || length > size() - offset) {
            fail(Fault::device_unfit, "is cut short or damaged; copy or install it again");
        }
        return Bytes(data_.substr(offset, length));
    }

    [[nodiscard]] Bytes from(std::uint64_t offset) const { return part(offset, size() - offset); }

    // Little-endian, as both the files and the supported machines are.
    template <typename Integer>
    [[nodiscard]] Integer at(std::uint64_t offset) const {
        Integer value;
        part(offset, sizeof value).data_.copy(reinterpret_cast<char*>(&value), sizeof value);
        return value;
    }

    [[nodiscard]] std::uint16_t u16(std::uint64_t offset) const {
        return at<std::uint16_t>(offset);
    }
    [[nodiscard]] std::uint32_t u32(std::uint64_t offset) const {
        return at<std::uint32_t>(offset);
    }
    [[nodiscard]] std::uint64_t u64(std::uint64_t offset) const {
        return at<std::uint64_t>(offset);
    }

    // Text up to a zero byte. Its length is capped, so that reading a table stays linear in time.
    [[nodiscard]] std::string_view name(std::uint64_t offset) const {
        const std::string_view rest = from(offset).data_.substr(0, 4096);
        return rest.substr(0, rest.find('\0'));
    }

private:
    std::string_view data_;
};

}  // namespace gantry
