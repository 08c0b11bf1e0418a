// The extensions that CUDA's libraries and graphs provide.
#pragma once

#include "device.hpp"
#include "gantry/ext/capture.h"
#include "gantry/ext/fft.h"
#include "gantry/ext/matmul.h"
#include "gantry/ext/sort.h"

namespace gantry::cuda {

extern const gantry_ext_capture capture_extension;

ProgramPtr prepare_matmul(gantry_device& device, const gantry_matmul& matmul);
ProgramPtr prepare_fft(gantry_device& device, const gantry_fft& fft);
// Only in a build with nvcc.
ProgramPtr prepare_sort(gantry_device& device, const gantry_sort& sort);

}  // namespace gantry::cuda
