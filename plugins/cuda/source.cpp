// Prepares the user's own .cu file for NVRTC.
#include <span>

#include "compiler.hpp"

namespace gantry::cuda {
namespace {

// By gantry_type.
constexpr const char* type_names[] = {"bool",
                                      "signed char",
                                      "short",
                                      "int",
                                      "long long",
                                      "unsigned char",
                                      "unsigned short",
                                      "unsigned int",
                                      "unsigned long long",
                                      "float",
                                      "double"};

// Comes before the user's text, whose macros could change it. A number must match in size and in
// being a float. An array of vectors, structs or void is taken on trust.
constexpr const char* signature_templates = R"(
template <class T> constexpr int gantry_kind = 0;
template <class T> constexpr int gantry_kind<const T> = gantry_kind<T>;
template <class T> constexpr int gantry_kind<T*> = 100 + gantry_kind<T>;
template <> constexpr int gantry_kind<float> = 14;
template <> constexpr int gantry_kind<double> = 18;
#define GANTRY_INTEGER(T) template <> constexpr int gantry_kind<T> = sizeof(T);
#define GANTRY_INTEGERS(T) GANTRY_INTEGER(signed T) GANTRY_INTEGER(unsigned T)
GANTRY_INTEGER(bool) GANTRY_INTEGER(char) GANTRY_INTEGERS(char) GANTRY_INTEGERS(short)
GANTRY_INTEGERS(int) GANTRY_INTEGERS(long) GANTRY_INTEGERS(long long)

template <class... A> struct gantry_signature {
    __device__ constexpr gantry_signature(void (*)(A...)) {}
    __device__ constexpr int gantry_count() const { return sizeof...(A); }
    __device__ constexpr bool gantry_takes(int i, int kind) const {
        const int kinds[] = {gantry_kind<A>..., 0};
        return i >= sizeof...(A) || kinds[i] == kind || (kind > 100 && kinds[i] == 100);
    }
};
)";

std::string signature_checks(const gantry_source& source) {
    const std::string count = std::to_string(source.parameter_count);
    std::string text = std::string("\n#line 1 \"args\"\nconstexpr auto gantry_entry = ") +
                       "gantry_signature(decltype(&" + source.entry + "){});\n";
    text += "static_assert(gantry_entry.gantry_count() == " + count +
            ",\n\"the kernel must take the " + count + " arguments that 'args' lists\");\n";
    for (std::size_t i = 0; i < source.parameter_count; ++i) {
        const gantry_parameter& parameter = source.parameters[i];
        const std::string type =
            type_names[parameter.type] + std::string(parameter.is_array != 0 ? "*" : "");
        text += "static_assert(gantry_entry.gantry_takes(" + std::to_string(i) + ", gantry_kind<" +
                type + ">),\n\"'args' gives " + parameter.name + " the type " + type +
                ", but the kernel takes another type\");\n";
    }
    return text;
}

}  // namespace

Compilation compilation_of(const gantry_source& source) {
    const std::string text = source.text;
    const bool fast = (source.flags & GANTRY_KERNEL_FAST_MATH) != 0;
    return {
        .source = signature_templates + text + '\n' + signature_checks(source),
        .options = {"--std=c++17", "--disable-warnings", fast ? "--use_fast_math" : "--fmad=false"},
        .entries = {source.entry},
        .minimal = false,
        // The cache would not see a change in a file that is included by its full path.
        .cached = text.find("include") == std::string::npos};
}

}  // namespace gantry::cuda
