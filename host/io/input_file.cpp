#include "io/input_file.hpp"

#include <algorithm>
#include <thread>

#include "base/parallel.hpp"
#include "base/path.hpp"
#include "io/memory.hpp"

namespace gantry::io {
namespace {

SystemFile open_or_refuse(const std::filesystem::path& path) {
    try {
        return SystemFile::open(path);
    } catch (const std::system_error& error) {
        refuse(to_utf8(path), ": cannot be read: ", error.code().message());
    }
}

}  // namespace

void ByteStream::require(std::int64_t size) const {
    if (size > left_) {
        refuse("the file is cut short: ", size, " more bytes should follow, but only ", left_,
               " do");
    }
}

void ByteStream::read(std::span<std::byte> bytes) {
    require(std::ssize(bytes));
    fill(bytes);
    left_ -= std::ssize(bytes);
}

std::string ByteStream::read_string(std::int64_t size) {
    require(size);
    std::string bytes(size, 0);
    read(std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

void ByteStream::require_elements(DType dtype, const Shape& shape) const {
    require(bytes_of(name_, dtype, shape));
}

HostArray ByteStream::read_elements(DType dtype, const Shape& shape) {
    require_elements(dtype, shape);
    HostArray array = allocate_for(name_, dtype, shape);
    read(array.elements<std::byte>());
    if (dtype == DType::boolean) {
        // NumPy takes any other byte as true, and devices expect 1.
        for (std::uint8_t& element : array.elements<std::uint8_t>()) {
            element = element != 0 ? 1 : 0;
        }
    }
    return array;
}

InputFile::InputFile(const std::filesystem::path& path)
    : ByteStream(to_utf8(path), size_of_file(path)), size_(left()), file_(open_or_refuse(path)) {}

void InputFile::read_at(std::int64_t offset, std::span<std::byte> bytes) const {
    for_each_piece(bytes, [&](std::size_t start, std::span<std::byte> piece) {
        read_piece(offset + static_cast<std::int64_t>(start), piece);
    });
}

void InputFile::read_piece(std::int64_t offset, std::span<std::byte> bytes) const {
    try {
        while (!bytes.empty()) {
            const std::size_t done = file_.read_some(offset, bytes);
            if (done == 0) {
                refuse("the file is cut short");
            }
            offset += done;
            bytes = bytes.subspan(done);
        }
    } catch (const std::system_error& error) {
        refuse("cannot be read: ", error.code().message());
    }
}

void for_each_piece(std::span<std::byte> bytes,
                    const std::function<void(std::size_t, std::span<std::byte>)>& task) {
    constexpr unsigned most_threads = 8;
    const std::size_t pieces = (bytes.size() + piece_bytes - 1) / piece_bytes;
    const unsigned threads = pieces > 1 ? std::thread::hardware_concurrency() : 1;
    in_parallel(pieces, std::min(threads, most_threads), [&](std::size_t piece) {
        const std::size_t start = piece * piece_bytes;
        task(start, bytes.subspan(start, std::min(piece_bytes, bytes.size() - start)));
    });
}

}  // namespace gantry::io
