#include "compiler.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "backend/table.hpp"
#include "describe.hpp"

namespace gantry::opencl {
namespace {

// By gantry_type.
constexpr std::string_view type_names[] = {"uchar",  "char", "short", "int",   "long",  "uchar",
                                           "ushort", "uint", "ulong", "float", "double"};

std::string binary_of(const Program& program) {
    std::string binary(
        number_info<std::size_t>(clGetProgramInfo, program.get(), CL_PROGRAM_BINARY_SIZES), '\0');
    if (binary.empty()) {
        return binary;
    }
    char* bytes = binary.data();
    const cl_int code =
        clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
    return code == CL_SUCCESS ? binary : "";
}

// NVIDIA's compiler ignores #line, and starts its messages with "<kernel>:LINE".
std::string with_users_places(const std::string& log, std::string_view source) {
    constexpr std::string_view directive = "\n#line 1 ";
    constexpr std::string_view unnamed = "<kernel>:";
    const std::size_t at = source.find(directive);
    if (at == std::string_view::npos) {
        return log;
    }
    std::string file;
    std::istringstream(std::string(source.substr(at + directive.size()))) >> std::quoted(file);
    const long lines_before = std::ranges::count(source.substr(0, at), '\n') + 2;
    std::istringstream lines(log);
    std::string placed;
    for (std::string line; std::getline(lines, line); placed += line + '\n') {
        if (line.starts_with(unnamed)) {
            char* rest = nullptr;
            const long number = std::strtol(&line[unnamed.size()], &rest, 10) - lines_before;
            line = number > 0 ? file + ':' + std::to_string(number) + rest : line;
        }
    }
    return placed;
}

void check_parameter(cl_kernel kernel, cl_uint position, const gantry_parameter& parameter) {
    const std::string found =
        text_info(clGetKernelArgInfo, kernel, position, CL_KERNEL_ARG_TYPE_NAME);
    const auto space =
        number_info<cl_uint>(clGetKernelArgInfo, kernel, position, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    const bool is_array = space != CL_KERNEL_ARG_ADDRESS_PRIVATE;
    const std::string wanted(type_names[parameter.type]);
    // A vector, a struct or a typedef is taken on trust.
    const std::string element = found.substr(0, found.find('*'));
    const bool plain = std::ranges::find(type_names, element) != std::end(type_names);
    if (space != 0 && (is_array != (parameter.is_array != 0) || (plain && element != wanted))) {
        throw Failure(GANTRY_COMPILE_FAILED,
                      std::string("\"args\" gives ") + parameter.name + " the type " + wanted +
                          (parameter.is_array != 0 ? "*" : "") + ", but the kernel takes " + found);
    }
}

void check_parameters(cl_kernel kernel, const gantry_source& source) {
    const auto found = number_info<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
    const bool shares = source.shared_bytes > 0;
    if (found != source.parameter_count + (shares ? 1 : 0)) {
        throw Failure(GANTRY_COMPILE_FAILED,
                      "the kernel takes " + std::to_string(found) +
                          " arguments, but \"args\" lists " +
                          std::to_string(source.parameter_count) +
                          (shares ? ", and \"shared_bytes\" adds a __local pointer" : ""));
    }
    for (cl_uint position = 0; position < source.parameter_count; ++position) {
        check_parameter(kernel, position, source.parameters[position]);
    }
}

}  // namespace

Compiler::Compiler(const gantry_host& host, cl_context context, cl_device_id device)
    : host_(host), context_(context), device_(device), identity_(compiler_identity(device)) {}

Program Compiler::build(const std::string& source, const std::string& options) const {
    const std::string key = identity_ + options + '\n' + source;
    if (Program cached = from_binary(backend::read_cache(host_, key), options)) {
        return cached;
    }
    Program program = from_source(source.c_str(), options);
    if (const std::string binary = binary_of(program); !binary.empty()) {
        backend::write_cache(host_, key, binary);
    }
    return program;
}

// Not cached, since only a build from source can tell the parameters' types.
Kernel Compiler::build(const gantry_source& source) const {
    const bool exact = (source.flags & GANTRY_KERNEL_FAST_MATH) == 0;
    const std::string text =
        (exact ? "#pragma OPENCL FP_CONTRACT OFF\n" : "\n") + std::string(source.text);
    const std::string options = exact ? "-cl-kernel-arg-info -cl-fp32-correctly-rounded-divide-sqrt"
                                      : "-cl-kernel-arg-info";
    Kernel kernel = kernel_of(from_source(text.c_str(), options), source.entry);
    check_parameters(kernel.get(), source);
    return kernel;
}

Program Compiler::from_source(const char* source, const std::string& options) const {
    cl_int code = CL_SUCCESS;
    Program program(clCreateProgramWithSource(context_, 1, &source, nullptr, &code));
    check(code, "create a program");
    // Some drivers print a count of warnings on standard error.
    code = clBuildProgram(program.get(), 1, &device_, ("-w " + options).c_str(), nullptr, nullptr);
    if (code == CL_BUILD_PROGRAM_FAILURE) {
        const std::string log =
            text_info(clGetProgramBuildInfo, program.get(), device_, CL_PROGRAM_BUILD_LOG);
        throw Failure(GANTRY_COMPILE_FAILED, with_users_places(log, source));
    }
    check(code, "build a program", GANTRY_COMPILE_FAILED);
    return program;
}

// Null if there is no binary, or the driver no longer takes it.
Program Compiler::from_binary(const std::string& binary, const std::string& options) const {
    if (binary.empty()) {
        return nullptr;
    }
    const std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    Program program(
        clCreateProgramWithBinary(context_, 1, &device_, &size, &bytes, nullptr, nullptr));
    if (program && clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr) !=
                       CL_SUCCESS) {
        return nullptr;
    }
    return program;
}

Kernel kernel_of(const Program& program, const std::string& name) {
    cl_int code = CL_SUCCESS;
    Kernel kernel(clCreateKernel(program.get(), name.c_str(), &code));
    if (code == CL_INVALID_KERNEL_NAME) {
        throw Failure(GANTRY_COMPILE_FAILED,
                      "the source has no __kernel named " + name + "; \"entry\" names another");
    }
    check(code, "create a kernel");
    return kernel;
}

}  // namespace gantry::opencl
