// The OpenCL 1.2 API with exceptions and owning handles.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <string>

#include "backend/owned.hpp"
#include "gantry/plugin.hpp"

namespace gantry::opencl {

using backend::Owned;
using plugin::Failure;

std::string error_name(cl_int code);

// Throws unless `code` is CL_SUCCESS. `doing` completes "failed to ...".
void check(cl_int code, const char* doing, gantry_status status = GANTRY_FAILED);

using Context = Owned<cl_context, clReleaseContext>;
using Queue = Owned<cl_command_queue, clReleaseCommandQueue>;
using Event = Owned<cl_event, clReleaseEvent>;
using Program = Owned<cl_program, clReleaseProgram>;
using Kernel = Owned<cl_kernel, clReleaseKernel>;

// The answer of a clGet...Info function, or zero if the driver does not know the question.
template <typename Value, typename Query, typename... Subject>
Value number_info(Query query, Subject... subject) {
    Value value{};
    return query(subject..., sizeof value, &value, nullptr) == CL_SUCCESS ? value : Value{};
}

// Likewise, without the blanks that some drivers put around it.
template <typename Query, typename... Subject>
std::string text_info(Query query, Subject... subject) {
    std::size_t size = 0;
    query(subject..., 0, nullptr, &size);
    std::string text(size, '\0');
    query(subject..., size, text.data(), nullptr);
    text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
    return text.erase(0, text.find_first_not_of(' '));
}

// Whether a list of extensions has that one.
inline bool lists(const std::string& extensions, const std::string& name) {
    return (' ' + extensions + ' ').find(' ' + name + ' ') != std::string::npos;
}

}  // namespace gantry::opencl
