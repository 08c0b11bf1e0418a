// The programs that need nothing of a device but its compiler.
#pragma once

#include "backend/device.hpp"
#include "gantry/ext/matmul.h"
#include "gantry/ext/scan.h"
#include "gantry/ext/sort.h"

namespace gantry::backend {

ProgramPtr compile_kernel(gantry_device& device, const gantry_kernel& kernel);
ProgramPtr compile_source(gantry_device& device, const gantry_source& source);
ProgramPtr prepare_scan(gantry_device& device, const gantry_scan& scan);
ProgramPtr prepare_merge_sort(gantry_device& device, const gantry_sort& sort);
ProgramPtr prepare_tiled_matmul(gantry_device& device, const gantry_matmul& matmul);

}  // namespace gantry::backend
