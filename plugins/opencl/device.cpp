#include "device.hpp"

#include <utility>

#include "backend/programs.hpp"
#include "backend/table.hpp"
#include "compiler.hpp"
#include "describe.hpp"

namespace gantry::opencl {
namespace {

using backend::Argument;
using backend::Grid;

constexpr gantry_ext_source source_extension{
    sizeof source_extension, "opencl", backend::prepare<gantry_source, backend::compile_source>};

class Buffer final : public gantry_buffer {
public:
    explicit Buffer(cl_mem handle) { memory = handle; }
    // OpenCL keeps the memory until the commands that use it are complete.
    ~Buffer() override { clReleaseMemObject(static_cast<cl_mem>(memory)); }
};

// A command queue that holds a bounded number of launches. Drivers accept any number, and a long
// loop would fill the host's memory with them.
class Stream {
public:
    Stream(cl_context context, cl_device_id device) {
        cl_int code = CL_SUCCESS;
        queue_.reset(clCreateCommandQueue(context, device, 0, &code));
        check(code, "create a queue", GANTRY_UNAVAILABLE);
    }

    [[nodiscard]] cl_command_queue get() const { return queue_.get(); }

    void launch(cl_kernel kernel, const Grid& blocks, const Grid& threads) {
        std::size_t local[3];
        std::size_t global[3];
        for (int axis = 0; axis < 3; ++axis) {
            local[axis] = threads[axis];
            global[axis] = threads[axis] * blocks[axis];
        }
        const bool ends_batch = ++launches_ % batch_size == 0;
        cl_event done = nullptr;
        check(clEnqueueNDRangeKernel(get(), kernel, 3, nullptr, global, local, 0, nullptr,
                                     ends_batch ? &done : nullptr),
              "launch a kernel");
        if (ends_batch) {
            const Event earlier = std::exchange(batch_done_, Event(done));
            check(clFlush(get()), "start kernels", GANTRY_DEVICE_LOST);
            if (cl_event event = earlier.get()) {
                check(clWaitForEvents(1, &event), "run kernels", GANTRY_DEVICE_LOST);
            }
        }
    }

private:
    static constexpr std::uint64_t batch_size = 256;

    Queue queue_;
    Event batch_done_;
    std::uint64_t launches_ = 0;
};

class Function final : public backend::Function {
public:
    Function(Stream& stream, cl_device_id device, Kernel kernel)
        : stream_(stream), device_(device), kernel_(std::move(kernel)) {}

    [[nodiscard]] std::int64_t max_threads() const override {
        return number_info<std::size_t>(clGetKernelWorkGroupInfo, kernel_.get(), device_,
                                        CL_KERNEL_WORK_GROUP_SIZE);
    }

    void launch(const Grid& blocks, const Grid& threads,
                std::span<const Argument> arguments) override {
        for (cl_uint i = 0; i < arguments.size(); ++i) {
            check(clSetKernelArg(kernel_.get(), i, arguments[i].bytes, arguments[i].value),
                  "set a kernel's argument");
        }
        stream_.launch(kernel_.get(), blocks, threads);
    }

private:
    Stream& stream_;
    cl_device_id device_;
    Kernel kernel_;
};

Context context_for(cl_device_id device) {
    const cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM,
        number_info<cl_context_properties>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM), 0};
    cl_int code = CL_SUCCESS;
    Context context(clCreateContext(properties, 1, &device, nullptr, nullptr, &code));
    check(code, "open the device", GANTRY_UNAVAILABLE);
    return context;
}

class Device final : public gantry_device {
public:
    Device(const gantry_host& host, cl_device_id id)
        : gantry_device(host),
          id_(id),
          max_buffer_bytes_(
              number_info<cl_ulong>(clGetDeviceInfo, id, CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
          context_(context_for(id)),
          stream_(context_.get(), id),
          compiler_(host, context_.get(), id) {
        target = target_of(id);
        exact_math = rounds_exactly(id);
    }

    ~Device() override { clFinish(stream_.get()); }

    backend::BufferPtr allocate(std::uint64_t bytes) override {
        // NVIDIA's driver would accept any size here, and fail at the first use.
        if (bytes > max_buffer_bytes_) {
            throw Failure(GANTRY_OUT_OF_MEMORY, "a buffer of " + std::to_string(bytes) +
                                                    " bytes is larger than the device's limit of " +
                                                    std::to_string(max_buffer_bytes_));
        }
        cl_int code = CL_SUCCESS;
        cl_mem memory = clCreateBuffer(context_.get(), CL_MEM_READ_WRITE, bytes, nullptr, &code);
        check(code, ("allocate " + std::to_string(bytes) + " bytes").c_str(), GANTRY_OUT_OF_MEMORY);
        return std::make_unique<Buffer>(memory);
    }

    backend::BufferPtr wrap(void* memory) override {
        check(clRetainMemObject(static_cast<cl_mem>(memory)), "use a buffer", GANTRY_INVALID);
        return std::make_unique<Buffer>(static_cast<cl_mem>(memory));
    }

    void write(gantry_buffer& buffer, std::uint64_t offset,
               std::span<const std::byte> source) override {
        check(clEnqueueWriteBuffer(stream_.get(), static_cast<cl_mem>(buffer.memory), CL_TRUE,
                                   offset, source.size(), source.data(), 0, nullptr, nullptr),
              "write a buffer", GANTRY_DEVICE_LOST);
    }

    void read(gantry_buffer& buffer, std::uint64_t offset,
              std::span<std::byte> destination) override {
        check(
            clEnqueueReadBuffer(stream_.get(), static_cast<cl_mem>(buffer.memory), CL_TRUE, offset,
                                destination.size(), destination.data(), 0, nullptr, nullptr),
            "read a buffer", GANTRY_DEVICE_LOST);
    }

    void wait() override { check(clFinish(stream_.get()), "run kernels", GANTRY_DEVICE_LOST); }

    void* native_stream() noexcept override { return stream_.get(); }

    std::vector<backend::FunctionPtr> build(const std::string& source,
                                            const std::vector<std::string>& options,
                                            std::span<const generator::Entry> entries) override {
        std::string joined;
        for (const std::string& option : options) {
            joined += option + ' ';
        }
        const auto turn = take_turn_to_compile();
        const Program program = compiler_.build(source, joined);
        std::vector<backend::FunctionPtr> functions;
        for (const generator::Entry& entry : entries) {
            functions.push_back(
                std::make_unique<Function>(stream_, id_, kernel_of(program, entry.name)));
        }
        return functions;
    }

    backend::FunctionPtr build(const gantry_source& source) override {
        const auto turn = take_turn_to_compile();
        Kernel kernel = compiler_.build(source);
        if (source.shared_bytes > 0) {
            check(
                clSetKernelArg(kernel.get(), source.parameter_count, source.shared_bytes, nullptr),
                "pass \"shared_bytes\" as a last, __local argument", GANTRY_COMPILE_FAILED);
        }
        return std::make_unique<Function>(stream_, id_, std::move(kernel));
    }

    [[nodiscard]] const void* extension(std::string_view name) const override {
        return name == GANTRY_EXT_SOURCE ? &source_extension : nullptr;
    }

private:
    // OpenCL lets threads build programs at once, but Oclgrind crashes and PoCL makes them wait.
    // Only NVIDIA's driver is known to bear it.
    [[nodiscard]] std::unique_lock<std::mutex> take_turn_to_compile() const {
        static std::mutex mutex;
        return target.compute_capability != 0 ? std::unique_lock<std::mutex>()
                                              : std::unique_lock(mutex);
    }

    cl_device_id id_;
    std::uint64_t max_buffer_bytes_;
    Context context_;
    Stream stream_;
    Compiler compiler_;
};

}  // namespace

std::unique_ptr<gantry_device> open_device(const gantry_host& host, cl_device_id id,
                                           std::span<const gantry_option> options) {
    auto device = std::make_unique<Device>(host, id);
    for (const gantry_option& option : options) {
        const std::string name = option.name;
        const std::string value = option.value;
        if (name != "schedules") {
            throw Failure(GANTRY_INVALID,
                          "opencl has no option \"" + name + R"("; it has only "schedules")");
        }
        if (value != "cpu" && value != "gpu") {
            throw Failure(GANTRY_INVALID, R"(the option "schedules" must be "cpu" or "gpu")");
        }
        device->target.cpu = value == "cpu";
    }
    return device;
}

}  // namespace gantry::opencl
