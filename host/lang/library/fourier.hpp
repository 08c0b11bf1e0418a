// Fourier transforms from plain kernels, for a device that has no library for them.
#pragma once

#include "lang/library/term.hpp"

namespace gantry::lang::library {

// The unscaled transform of complex values along one axis of any length.
Parts fourier_transform(const Parts& values, int axis, bool inverse);

// The first half of the spectrum of real values along their last axis, and back.
Parts real_fourier_transform(const Term& values);
Term real_inverse_fourier_transform(const Parts& spectrum, std::int64_t length);

}  // namespace gantry::lang::library
