// Fourier transforms through cuFFT.
#include <cufftXt.h>

#include "backend/portable.hpp"
#include "extensions.hpp"

namespace gantry::cuda {
namespace {

struct Cufft {
    Library library;
    GANTRY_IMPORT(cufftCreate);
    GANTRY_IMPORT(cufftDestroy);
    GANTRY_IMPORT(cufftSetAutoAllocation);
    GANTRY_IMPORT(cufftMakePlanMany64);
    GANTRY_IMPORT(cufftSetStream);
    GANTRY_IMPORT(cufftSetWorkArea);
    GANTRY_IMPORT(cufftXtExec);
};

// cuFFT's real inverse is undefined for a spectrum that no real signal has. NumPy's answer is that
// of the nearest one: in the planes of frequency 0 and length / 2, each element is averaged with
// the conjugate of its mirror image.
constexpr std::string_view symmetry_source = R"(
KERNEL make_symmetric(T* spectrum, i64 batch, i64 height, i64 width, i64 length) {
    const i64 id = BLOCK_ID * THREADS + THREAD_ID, line = id / 2, plane = height * width;
    if (line >= batch * plane || (id % 2 == 1 && length % 2 == 1)) return;
    const i64 y = line / width % height, x = line % width;
    const i64 mirror = line - line % plane + (height - y) % height * width + (width - x) % width;
    if (mirror < line) return;
    T* a = spectrum + 2 * (line * (length / 2 + 1) + id % 2 * (length / 2));
    T* b = a + 2 * (mirror - line) * (length / 2 + 1);
    if (a == b) {
        a[1] = 0;
        return;
    }
    a[0] = b[0] = a[0] / 2 + b[0] / 2;
    a[1] = a[1] / 2 - b[1] / 2;
    b[1] = -a[1];
}
)";

cufftType transform_type(const gantry_fft& fft) {
    const bool single = fft.type == GANTRY_FLOAT32;
    switch (fft.kind) {
        case GANTRY_FFT_REAL_FORWARD: return single ? CUFFT_R2C : CUFFT_D2Z;
        case GANTRY_FFT_REAL_INVERSE: return single ? CUFFT_C2R : CUFFT_Z2D;
        default: return single ? CUFFT_C2C : CUFFT_Z2Z;
    }
}

class Fft final : public gantry_program {
public:
    Fft(Device& device, const gantry_fft& fft)
        : device_(device), api_{{device.host, "cufft", GANTRY_UNSUPPORTED}}, fft_(fft) {
        check(api_.cufftCreate(&plan_), GANTRY_UNSUPPORTED);
    }

    ~Fft() override {
        device_.settle();
        api_.cufftDestroy(plan_);
    }

    void make_plan() {
        std::vector<long long> lengths(fft_.lengths, fft_.lengths + fft_.rank - 1);
        std::erase(lengths, 1);
        lengths.push_back(length(0));
        std::size_t bytes = 0;
        check(api_.cufftSetAutoAllocation(plan_, 0), GANTRY_UNSUPPORTED);
        check(api_.cufftMakePlanMany64(plan_, static_cast<int>(lengths.size()), lengths.data(),
                                       nullptr, 1, 0, nullptr, 1, 0, transform_type(fft_),
                                       fft_.batch, &bytes),
              GANTRY_UNSUPPORTED);
        check(api_.cufftSetStream(plan_, device_.stream()), GANTRY_UNSUPPORTED);
        workspace_bytes = bytes;
        if (fft_.kind == GANTRY_FFT_REAL_INVERSE) {
            symmetry_ = backend::PortableKernels(device_, fft_.type, {}, symmetry_source,
                                                 {"make_symmetric"}, 128);
        }
    }

    void launch(gantry_buffer* const* buffers, const gantry_scalar* /*scalars*/) override {
        if (symmetry_) {
            const std::int64_t threads = 2 * fft_.batch * length(2) * length(1);
            symmetry_->launch(0, backend::divide_up(threads, symmetry_->threads()),
                              {buffers[0], fft_.batch, length(2), length(1), length(0)});
        }
        if (workspace_bytes > 0) {
            check(api_.cufftSetWorkArea(plan_, buffers[2]->memory), GANTRY_FAILED);
        }
        const bool forward =
            fft_.kind == GANTRY_FFT_FORWARD || fft_.kind == GANTRY_FFT_REAL_FORWARD;
        check(api_.cufftXtExec(plan_, buffers[0]->memory, buffers[1]->memory,
                               forward ? CUFFT_FORWARD : CUFFT_INVERSE),
              GANTRY_FAILED);
    }

private:
    // Counted from the last axis; 1 beyond the rank.
    [[nodiscard]] std::int64_t length(std::uint32_t from_end) const {
        return from_end < fft_.rank ? fft_.lengths[fft_.rank - 1 - from_end] : 1;
    }

    void check(cufftResult code, gantry_status status) const {
        if (code != CUFFT_SUCCESS) {
            device_.wait();  // An earlier kernel's fault is the likelier cause.
            throw Failure(code == CUFFT_ALLOC_FAILED ? GANTRY_OUT_OF_MEMORY : status,
                          "cuFFT failed with error " + std::to_string(code));
        }
    }

    Device& device_;
    Cufft api_;
    gantry_fft fft_;
    cufftHandle plan_ = 0;
    std::optional<backend::PortableKernels> symmetry_;
};

}  // namespace

ProgramPtr prepare_fft(gantry_device& device, const gantry_fft& fft) {
    if (fft.lengths[fft.rank - 1] == 1) {
        throw Failure(GANTRY_UNSUPPORTED, "the last axis has one element");
    }
    auto program = std::make_unique<Fft>(Device::of(device), fft);
    program->make_plan();
    return program;
}

}  // namespace gantry::cuda
