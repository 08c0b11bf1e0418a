#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "base/error.hpp"
#include "base/host_array.hpp"
#include "io/system.hpp"

namespace gantry::io {

// Bytes that are read once, from first to last.
class ByteStream {
public:
    ByteStream(std::string name, std::int64_t size) : name_(std::move(name)), left_(size) {}
    virtual ~ByteStream() = default;

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::int64_t left() const { return left_; }

    // Refuses a stream that ends too soon.
    void read(std::span<std::byte> bytes);
    std::string read_string(std::int64_t size);
    // Refuses a stream that is too short for such an array.
    void require_elements(DType dtype, const Shape& shape) const;
    HostArray read_elements(DType dtype, const Shape& shape);

    template <typename... Pieces>
    [[noreturn]] void refuse(const Pieces&... pieces) const {
        gantry::refuse(name_, ": ", pieces...);
    }

private:
    virtual void fill(std::span<std::byte> bytes) = 0;
    void require(std::int64_t size) const;

    std::string name_;
    std::int64_t left_;
};

class InputFile final : public ByteStream {
public:
    explicit InputFile(const std::filesystem::path& path);

    [[nodiscard]] std::int64_t size() const { return size_; }
    // Apart from the stream's own position. Large reads use several threads.
    void read_at(std::int64_t offset, std::span<std::byte> bytes) const;

private:
    void fill(std::span<std::byte> bytes) override { read_at(size_ - left(), bytes); }
    void read_piece(std::int64_t offset, std::span<std::byte> bytes) const;

    std::int64_t size_;
    SystemFile file_;
};

// Large blocks are shared among threads in pieces of this size.
constexpr std::size_t piece_bytes = 4 << 20;

// Calls `task` with each piece and the offset of its start, in any order.
void for_each_piece(std::span<std::byte> bytes,
                    const std::function<void(std::size_t, std::span<std::byte>)>& task);

// Deflate shrinks nothing by more than this, so a header that promises more is false.
constexpr std::int64_t max_deflate_ratio = 1032;

}  // namespace gantry::io
