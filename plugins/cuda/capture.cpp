// Records launches as a CUDA graph.
#include "backend/table.hpp"
#include "extensions.hpp"

namespace gantry::cuda {
namespace {

class Recording final : public gantry_program {
public:
    Recording(const Device& device, cudaGraph_t graph) : device_(device) {
        cudaGraphExec_t executable = nullptr;
        check(cudaGraphInstantiate(&executable, graph, 0), "prepare a graph");
        executable_.reset(executable);
    }

    void launch(gantry_buffer* const* /*buffers*/, const gantry_scalar* /*scalars*/) override {
        check(cudaGraphLaunch(executable_.get(), device_.stream()), "launch a graph");
    }

private:
    const Device& device_;
    Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable_;  // Outlasts a launch under way.
};

// On a stream of its own and in the relaxed mode, so that no other CUDA call is forbidden
// meanwhile.
gantry_status GANTRY_CALL begin(gantry_device* device, gantry_error* error) {
    return backend::on_device(device, error, [&] {
        cudaStream_t handle = nullptr;
        check(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking), "create a stream");
        Stream stream(handle);
        check(cudaStreamBeginCapture(handle, cudaStreamCaptureModeRelaxed), "record a graph");
        Device::of(*device).capture = std::move(stream);
    });
}

gantry_status GANTRY_CALL end(gantry_device* device, gantry_program** recording,
                              gantry_error* error) {
    return backend::on_device(device, error, [&] {
        const Stream stream = std::move(Device::of(*device).capture);
        if (!stream) {
            throw Failure(GANTRY_INVALID, "no recording was begun");
        }
        cudaGraph_t handle = nullptr;
        check(cudaStreamEndCapture(stream.get(), &handle), "record a graph");
        const Owned<cudaGraph_t, cudaGraphDestroy> graph(handle);
        *recording = new Recording(Device::of(*device), handle);
    });
}

}  // namespace

const gantry_ext_capture capture_extension{sizeof capture_extension, begin, end};

}  // namespace gantry::cuda
