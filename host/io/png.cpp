#include "io/png.hpp"

#include <png.h>

#include <array>
#include <exception>

#include "io/memory.hpp"

namespace gantry::io {
namespace {

// Owns libpng's state, and turns its jumps into exceptions.
class Codec {
public:
    Codec(ByteStream* source, Draft* draft) : source_(source), draft_(draft) {
        const auto create = source != nullptr ? png_create_read_struct : png_create_write_struct;
        png = create(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
        info = png_create_info_struct(png);
        if (info == nullptr) {
            throw std::bad_alloc();
        }
        png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        if (source != nullptr) {
            png_set_read_fn(png, this, transfer);
        } else {
            png_set_write_fn(png, this, transfer, [](png_structp) {});
        }
    }
    Codec(const Codec&) = delete;
    Codec& operator=(const Codec&) = delete;

    ~Codec() {
        if (source_ != nullptr) {
            png_destroy_read_struct(&png, &info, nullptr);
        } else {
            png_destroy_write_struct(&png, &info);
        }
    }

    // `calls` may hold no object with a destructor, since an error jumps out of it.
    template <typename Calls>
    void guard(Calls calls) {
        if (setjmp(png_jmpbuf(png)) == 0) {
            calls();
        } else if (failure_) {
            std::rethrow_exception(failure_);
        } else if (source_ != nullptr) {
            source_->refuse("is not a sound PNG file: ", problem_);
        } else {
            fail(Fault::run_failed, "cannot write a PNG file: ", problem_);
        }
    }

    png_structp png = nullptr;
    png_infop info = nullptr;

private:
    static void on_error(png_structp png, png_const_charp problem) {
        static_cast<Codec*>(png_get_error_ptr(png))->problem_ = problem;
        png_longjmp(png, 1);
    }

    static void transfer(png_structp png, png_bytep data, std::size_t size) {
        Codec& self = *static_cast<Codec*>(png_get_io_ptr(png));
        const auto bytes = std::as_writable_bytes(std::span(data, size));
        try {
            if (self.source_ != nullptr) {
                self.source_->read(bytes);
            } else {
                self.draft_->append(bytes);
            }
            return;
        } catch (...) {
            self.failure_ = std::current_exception();
        }
        png_longjmp(png, 1);
    }

    ByteStream* source_;
    Draft* draft_;
    std::string problem_;
    std::exception_ptr failure_;
};

png_bytep row_of(const HostArray& pixels, std::int64_t row) {
    return pixels.elements<png_byte>().data() + row * (pixels.bytes() / pixels.shape[0]);
}

}  // namespace

HostArray read_png(ByteStream& stream) {
    Codec codec(&stream, nullptr);
    png_structp png = codec.png;
    png_infop info = codec.info;
    codec.guard([&] {
        // Pixels are read as stored, so colour profiles and text do not matter.
        png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_read_info(png, info);
    });
    Shape shape{png_get_image_height(png, info), png_get_image_width(png, info)};
    const auto row_bytes = static_cast<std::int64_t>(png_get_rowbytes(png, info));
    if (row_bytes > stream.left() * max_deflate_ratio / shape[0]) {
        stream.refuse("the file is too short for a picture of ", shape[1], " x ", shape[0]);
    }
    int passes = 0;
    codec.guard([&] {
        if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE) {
            png_set_palette_to_rgb(png);
        }
        png_set_packing(png);
        png_set_swap(png);
        passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
    });
    if (const int channels = png_get_channels(png, info); channels > 1) {
        shape.push_back(channels);
    }
    const DType dtype = png_get_bit_depth(png, info) == 16 ? DType::uint16 : DType::uint8;
    HostArray pixels = allocate_for(stream.name(), dtype, shape);
    codec.guard([&] {
        for (std::int64_t row = 0; row < passes * shape[0]; ++row) {
            png_read_row(png, row_of(pixels, row % shape[0]), nullptr);
        }
        png_read_end(png, nullptr);
    });
    return pixels;
}

void write_png(Draft& draft, const HostArray& pixels) {
    static constexpr std::array colour_types = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                                PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    const Shape& shape = pixels.shape;
    Codec codec(nullptr, &draft);
    png_structp png = codec.png;
    codec.guard([&] {
        png_set_IHDR(png, codec.info, shape[1], shape[0], 8 * byte_size(pixels.dtype),
                     colour_types[shape.size() == 3 ? shape[2] - 1 : 0], PNG_INTERLACE_NONE,
                     PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        // Frames are written while the run goes on, so speed counts for more than size.
        png_set_compression_level(png, 2);
        png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
        png_set_compression_buffer_size(png, 1 << 16);
        png_write_info(png, codec.info);
        png_set_swap(png);
        for (std::int64_t row = 0; row < shape[0]; ++row) {
            png_write_row(png, row_of(pixels, row));
        }
        png_write_end(png, nullptr);
    });
}

}  // namespace gantry::io
