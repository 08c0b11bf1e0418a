// Matrix products through cuBLAS.
#include <cublas_v2.h>

#include <algorithm>

#include "backend/programs.hpp"
#include "extensions.hpp"

namespace gantry::cuda {
namespace {

struct Cublas {
    Library library;
    GANTRY_IMPORT(cublasCreate);
    GANTRY_IMPORT(cublasDestroy);
    GANTRY_IMPORT(cublasSetStream);
    GANTRY_IMPORT(cublasGetStatusString);
    GANTRY_IMPORT(cublasGemmEx_64);
    GANTRY_IMPORT(cublasGemmStridedBatchedEx_64);
};

// Its default mode uses no TF32 and no atomics, so results are at full precision and repeat.
class Blas {
public:
    explicit Blas(Device& device)
        : api{{device.host, "cublas", GANTRY_UNSUPPORTED}}, device_(device) {
        check(api.cublasCreate(&handle));
        check(api.cublasSetStream(handle, device.stream()));
    }
    Blas(const Blas&) = delete;
    Blas& operator=(const Blas&) = delete;
    ~Blas() { api.cublasDestroy(handle); }

    void check(cublasStatus_t code) const {
        if (code != CUBLAS_STATUS_SUCCESS) {
            device_.wait();  // An earlier kernel's fault is the likelier cause.
            throw Failure(code == CUBLAS_STATUS_ALLOC_FAILED ? GANTRY_OUT_OF_MEMORY : GANTRY_FAILED,
                          std::string("cuBLAS failed: ") + api.cublasGetStatusString(code));
        }
    }

    const Cublas api;
    cublasHandle_t handle = nullptr;

private:
    Device& device_;
};

// cuBLAS reads columns, so it sees each row-major matrix transposed.
struct Operand {
    Operand(const gantry_matrix& matrix, std::int64_t rows, std::int64_t columns, gantry_type type)
        : byte_offset(matrix.offset * gantry_type_bytes(type)), batch_stride(matrix.batch_stride) {
        const bool row_major = (matrix.column_stride == 1 || columns == 1) &&
                               (matrix.row_stride >= columns || rows == 1);
        operation = row_major ? CUBLAS_OP_N : CUBLAS_OP_T;
        leading =
            row_major ? std::max(matrix.row_stride, columns) : std::max(matrix.column_stride, rows);
    }

    [[nodiscard]] const void* in(const gantry_buffer* buffer) const {
        return static_cast<const std::byte*>(buffer->memory) + byte_offset;
    }

    std::int64_t byte_offset;
    std::int64_t batch_stride;
    cublasOperation_t operation;
    std::int64_t leading;
};

class Matmul final : public gantry_program {
public:
    Matmul(const Blas& blas, const gantry_matmul& matmul)
        : blas_(blas),
          sizes_(matmul),
          left_(matmul.left, matmul.rows, matmul.depth, matmul.type),
          right_(matmul.right, matmul.depth, matmul.columns, matmul.type) {}

    // The transposed product is the transposed right operand times the transposed left one.
    void launch(gantry_buffer* const* buffers, const gantry_scalar* /*scalars*/) override {
        const bool single = sizes_.type == GANTRY_FLOAT32;
        const cudaDataType type = single ? CUDA_R_32F : CUDA_R_64F;
        const cublasComputeType_t precision = single ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F;
        const gantry_scalar one = single ? gantry_scalar{.f32 = 1} : gantry_scalar{.f64 = 1};
        const gantry_scalar zero{};
        const auto [rows, depth, columns] = std::array{sizes_.rows, sizes_.depth, sizes_.columns};
        if (sizes_.batch == 1) {
            blas_.check(blas_.api.cublasGemmEx_64(blas_.handle, right_.operation, left_.operation,
                                                  columns, rows, depth, &one, right_.in(buffers[1]),
                                                  type, right_.leading, left_.in(buffers[0]), type,
                                                  left_.leading, &zero, buffers[2]->memory, type,
                                                  columns, precision, CUBLAS_GEMM_DEFAULT));
        } else {
            blas_.check(blas_.api.cublasGemmStridedBatchedEx_64(
                blas_.handle, right_.operation, left_.operation, columns, rows, depth, &one,
                right_.in(buffers[1]), type, right_.leading, right_.batch_stride,
                left_.in(buffers[0]), type, left_.leading, left_.batch_stride, &zero,
                buffers[2]->memory, type, columns, rows * columns, sizes_.batch, precision,
                CUBLAS_GEMM_DEFAULT));
        }
    }

private:
    const Blas& blas_;
    gantry_matmul sizes_;
    Operand left_;
    Operand right_;
};

// Null if cuBLAS is not installed.
const Blas* blas_of(Device& device) try {
    if (!device.blas) {
        device.blas = std::make_shared<Blas>(device);
    }
    return static_cast<const Blas*>(device.blas.get());
} catch (const Failure& failure) {
    if (failure.status() != GANTRY_UNSUPPORTED) {
        throw;
    }
    return nullptr;
}

}  // namespace

ProgramPtr prepare_matmul(gantry_device& device, const gantry_matmul& matmul) {
    // cuBLAS gives each matrix a whole tile of 32 x 32 or more.
    constexpr std::int64_t longest_tiny_side = 16;
    if (std::max({matmul.rows, matmul.depth, matmul.columns}) <= longest_tiny_side) {
        throw Failure(GANTRY_UNSUPPORTED, "a reduction suits this product better");
    }
    const bool backwards = matmul.left.batch_stride < 0 || matmul.right.batch_stride < 0;
    if (const Blas* blas = backwards ? nullptr : blas_of(Device::of(device))) {
        return std::make_unique<Matmul>(*blas, matmul);
    }
    return backend::prepare_tiled_matmul(device, matmul);
}

}  // namespace gantry::cuda
