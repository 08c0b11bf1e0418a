// Between DLPack's tensors and the host's own descriptions of arrays.
#pragma once

#include <dlpack/dlpack.h>

#include "run/setup.hpp"

namespace gantry {

// Refuses a tensor that no device could use as it lies. Messages start with `name`.
Binding binding_of(const DLTensor& tensor, const std::string& name);

// The tensor points into `array.shape`.
DLTensor tensor_of(const Binding& array);

// Shares the memory of a tensor on the host, and does not own it.
HostArray host_array_of(const DLTensor& tensor);

}  // namespace gantry
