// The address that the system's loader bound an imported function to, for `bound_address`.
// Write GANTRY_DECLARE_BOUND(f) outside any namespace, then use GANTRY_BOUND(f).
#pragma once

#ifdef _WIN32
// The address of a function that is not declared dllimport is that of a thunk in this plugin.
#define GANTRY_DECLARE_BOUND(function) extern "C" const void* __imp_##function
#define GANTRY_BOUND(function) __imp_##function
#else
#define GANTRY_DECLARE_BOUND(function) static_assert(true)
#define GANTRY_BOUND(function) reinterpret_cast<const void*>(&(function))
#endif
