#include "devices/trial.hpp"

#include <numeric>

#include "runtime/vector_kernel.hpp"

namespace gantry {

void run_trial_kernel(Device& device) {
    constexpr std::int64_t length = 256;
    HostArray numbers = HostArray::allocate(DType::float32, {length});
    const std::span<float> elements = numbers.elements<float>();
    std::iota(elements.begin(), elements.end(), 0.0F);
    const DeviceArray input = device.upload(numbers);
    const DeviceArray output = device.upload(numbers);
    const VectorKernel square_each(device, GANTRY_FLOAT32, length, GANTRY_OP_MULTIPLY);
    square_each.launch(*input.buffer, *output.buffer);

    const HostArray squares = device.download(output);
    for (std::size_t i = 0; i < elements.size(); ++i) {
        if (const float square = squares.elements<float>()[i];
            square != elements[i] * elements[i]) {
            fail(Fault::device_crashed, "it computes ", i, " * ", i, " as ", square);
        }
    }
}

}  // namespace gantry
