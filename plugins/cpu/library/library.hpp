// The extensions for matrix products, sorts, scans, indexing and Fourier transforms.
//
// They are written here, and not taken from libraries, so that they run on the plugin's own
// threads, give the same bits on any number of them, and add nothing to the time a job takes to
// start; docs/performance-cpu.md has the comparison. Each throws GANTRY_UNSUPPORTED where the
// host's plain kernels do as well.
#pragma once

#include "core/program.hpp"
#include "gantry/ext/fft.h"
#include "gantry/ext/matmul.h"
#include "gantry/ext/nonzero.h"
#include "gantry/ext/put.h"
#include "gantry/ext/scan.h"
#include "gantry/ext/sort.h"

namespace gantry::cpu {

ProgramPtr prepare_matmul(const gantry_matmul& matmul);
ProgramPtr prepare_sort(const gantry_sort& sort);
ProgramPtr prepare_scan(const gantry_scan& scan);
ProgramPtr prepare_nonzero(const gantry_nonzero& nonzero);
ProgramPtr prepare_put(const gantry_put& put);
ProgramPtr prepare_fft(const gantry_fft& fft);

}  // namespace gantry::cpu
