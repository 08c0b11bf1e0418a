#include "io/input_file.hpp"

#include <algorithm>
#include <future>
#include <thread>

#include "base/path.hpp"

namespace gantry::io {
namespace {

SystemFile open_or_refuse(const std::filesystem::path& path) {
    try {
        return SystemFile::open(path);
    } catch (const std::system_error& error) {
        refuse(to_utf8(path), ": cannot be read: ", error.code().message());
    }
}

std::int64_t bytes_of(const std::string& name, DType dtype, const Shape& shape) {
    try {
        return element_count(shape) * byte_size(dtype);
    } catch (const Error& error) {
        refuse(name, ": ", error.what());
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
    constexpr std::size_t least_share = 8 << 20;
    constexpr std::size_t most_threads = 8;
    std::vector<std::future<void>> helpers;
    if (bytes.size() >= 2 * least_share) {
        const std::size_t threads =
            std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, most_threads);
        const std::size_t share = std::max(least_share, bytes.size() / threads + 1);
        for (; bytes.size() > share; bytes = bytes.subspan(share), offset += share) {
            helpers.push_back(std::async(std::launch::async, &InputFile::read_piece, this, offset,
                                         bytes.first(share)));
        }
    }
    read_piece(offset, bytes);
    for (auto& helper : helpers) {
        helper.get();
    }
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

HostArray allocate_for(const std::string& name, DType dtype, const Shape& shape) {
    const std::int64_t bytes = bytes_of(name, dtype, shape);
    try {
        if (bytes > physical_memory_bytes()) {
            throw std::bad_alloc();
        }
        HostArray array = HostArray::allocate(dtype, shape);
        prefer_large_pages(array.elements<std::byte>());
        return array;
    } catch (const std::bad_alloc&) {
        refuse(name, ": its ", dtype, " array of shape ", shape_text(shape), " takes ", bytes,
               " bytes, which is more memory than there is; split it");
    }
}

}  // namespace gantry::io
