#include "device.hpp"

#include "backend/programs.hpp"
#include "backend/table.hpp"
#include "extensions.hpp"

namespace gantry::cuda {
namespace {

using backend::Grid;
using backend::prepare;

constexpr gantry_ext_matmul matmul_extension{sizeof matmul_extension,
                                             prepare<gantry_matmul, prepare_matmul>};
constexpr gantry_ext_fft fft_extension{sizeof fft_extension, prepare<gantry_fft, prepare_fft>};
constexpr gantry_ext_source source_extension{sizeof source_extension, "cuda",
                                             prepare<gantry_source, backend::compile_source>};
#if GANTRY_CUDA_NVCC
constexpr gantry_ext_sort sort_extension{sizeof sort_extension, prepare<gantry_sort, prepare_sort>};
#endif

const std::pair<std::string_view, const void*> extensions[] = {
    {GANTRY_EXT_CAPTURE, &capture_extension}, {GANTRY_EXT_MATMUL, &matmul_extension},
    {GANTRY_EXT_FFT, &fft_extension},         {GANTRY_EXT_SOURCE, &source_extension},
#if GANTRY_CUDA_NVCC
    {GANTRY_EXT_SORT, &sort_extension},
#endif
};

class Buffer final : public gantry_buffer {
public:
    Buffer(const Device& device, std::uint64_t bytes) : device_(device) {
        check(cudaMalloc(&memory, bytes), "allocate " + std::to_string(bytes) + " bytes");
    }

    ~Buffer() override {
        device_.settle();
        cudaFree(memory);
    }

private:
    const Device& device_;
};

using Module = std::shared_ptr<std::remove_pointer_t<CUmodule>>;

Module load(const Device& device, const Binary& binary) {
    CUmodule module = nullptr;
    check(device.driver.cuModuleLoadData(&module, binary.image.c_str()), "load a kernel");
    return {module, [&device](CUmodule unused) {
                device.settle();
                device.driver.cuModuleUnload(unused);
            }};
}

class Function final : public backend::Function {
public:
    Function(const Device& device, Module module, const std::string& symbol,
             std::int64_t shared_bytes, bool waits = false)
        : device_(device), module_(std::move(module)), shared_bytes_(shared_bytes), waits_(waits) {
        const Driver& driver = device.driver;
        check(driver.cuModuleGetFunction(&function_, module_.get(), symbol.c_str()),
              "load a kernel");
        check(driver.cuFuncGetAttribute(&max_threads_, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                                        function_),
              "load a kernel");
        if (shared_bytes > 0) {
            check(driver.cuFuncSetAttribute(function_,
                                            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                            static_cast<int>(shared_bytes)),
                  "give a kernel its shared memory");
        }
    }

    [[nodiscard]] std::int64_t max_threads() const override { return max_threads_; }

    void launch(const Grid& blocks, const Grid& threads,
                std::span<const backend::Argument> arguments) override {
        if (blocks[0] > INT32_MAX || blocks[1] > UINT16_MAX || blocks[2] > UINT16_MAX) {
            throw Failure(GANTRY_UNSUPPORTED,
                          "a grid may have 2147483647 blocks along x, and 65535 along y and z");
        }
        values_.clear();
        for (const backend::Argument& argument : arguments) {
            values_.push_back(const_cast<void*>(argument.value));
        }
        CUlaunchAttribute overlap{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
        overlap.value.programmaticStreamSerializationAllowed = 1;
        const auto size = [](std::int64_t count) { return static_cast<unsigned>(count); };
        const CUlaunchConfig config{size(blocks[0]),  size(blocks[1]),  size(blocks[2]),
                                    size(threads[0]), size(threads[1]), size(threads[2]),
                                    shared_bytes_,    device_.stream(), &overlap,
                                    waits_ ? 1U : 0U};
        check(device_.driver.cuLaunchKernelEx(&config, function_, values_.data(), nullptr),
              "launch a kernel");
    }

private:
    const Device& device_;
    Module module_;
    unsigned shared_bytes_;
    bool waits_;  // As in generator::Entry.
    CUfunction function_ = nullptr;
    int max_threads_ = 0;
    std::vector<void*> values_;
};

}  // namespace

Device::Device(const gantry_host& host, const Gpu& gpu)
    : gantry_device(host), driver{{host, "driver"}}, gpu_(gpu) {
    target = gpu.target;
    const backend::Entered restores_context(*this);
    check(cudaSetDevice(gpu.index), "open the GPU");
    // A blocking stream, so that it follows what an embedding program has put on the default one.
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream), "open the GPU");
    stream_.reset(stream);
    check(driver.cuCtxGetCurrent(&context_), "open the GPU");
    transfers_.emplace(gpu.index, stream);
}

Device::~Device() {
    const backend::Entered entered(*this);
    settle();
    blas.reset();
    transfers_.reset();
    stream_.reset();
}

void* Device::enter() noexcept {
    CUcontext previous = nullptr;
    driver.cuCtxGetCurrent(&previous);
    if (previous != context_) {
        driver.cuCtxSetCurrent(context_);
    }
    return previous;
}

void Device::leave(void* previous) noexcept {
    if (previous != nullptr && previous != context_) {
        driver.cuCtxSetCurrent(static_cast<CUcontext>(previous));
    }
}

backend::BufferPtr Device::allocate(std::uint64_t bytes) {
    return std::make_unique<Buffer>(*this, bytes);
}

backend::BufferPtr Device::wrap(void* memory) {
    auto buffer = std::make_unique<gantry_buffer>();
    buffer->memory = memory;
    return buffer;
}

void Device::write(gantry_buffer& buffer, std::uint64_t offset, std::span<const std::byte> source) {
    transfers_->write(static_cast<std::byte*>(buffer.memory) + offset, source);
}

void Device::read(gantry_buffer& buffer, std::uint64_t offset, std::span<std::byte> destination) {
    transfers_->read(static_cast<const std::byte*>(buffer.memory) + offset, destination);
}

void Device::wait() { check(cudaStreamSynchronize(stream_.get()), "wait for the GPU"); }

void* Device::native_stream() noexcept {
    enter();
    return stream_.get();
}

std::vector<backend::FunctionPtr> Device::build(const std::string& source,
                                                const std::vector<std::string>& options,
                                                std::span<const generator::Entry> entries) {
    Compilation compilation{source, options};
    for (const generator::Entry& entry : entries) {
        compilation.entries.push_back(entry.name);
    }
    const Binary binary = compile(host, gpu_, compilation);
    const Module module = load(*this, binary);
    std::vector<backend::FunctionPtr> functions;
    functions.reserve(entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i) {
        functions.push_back(std::make_unique<Function>(
            *this, module, binary.symbols[i], entries[i].dynamic_shared_bytes, entries[i].waits));
    }
    return functions;
}

backend::FunctionPtr Device::build(const gantry_source& source) {
    const Binary binary = compile(host, gpu_, compilation_of(source));
    return std::make_unique<Function>(*this, load(*this, binary), binary.symbols[0],
                                      source.shared_bytes);
}

const void* Device::extension(std::string_view name) const {
    for (const auto& [known, table] : extensions) {
        if (known == name) {
            return table;
        }
    }
    return nullptr;
}

}  // namespace gantry::cuda
