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

// A number must match in size and kind. An array of vectors, structs or void is taken on trust.
constexpr const char* signature_templates = R"(
#line 1 "args"
namespace gantry_args {
template <class T> constexpr int kind = 0;
template <class T> constexpr int kind<const T> = kind<T>;
template <class T> constexpr int kind<T*> = 100 + kind<T>;
#define GANTRY_KIND(T) template <> constexpr int kind<T> = sizeof(T) + (T(0.5) != 0 && T(0.5) != 1) * 10;
GANTRY_KIND(bool) GANTRY_KIND(char) GANTRY_KIND(signed char) GANTRY_KIND(unsigned char)
GANTRY_KIND(short) GANTRY_KIND(unsigned short) GANTRY_KIND(int) GANTRY_KIND(unsigned)
GANTRY_KIND(long) GANTRY_KIND(unsigned long) GANTRY_KIND(long long) GANTRY_KIND(unsigned long long)
GANTRY_KIND(float) GANTRY_KIND(double)
template <class F> struct of;
template <class... A> struct of<void (*)(A...)> {
    static constexpr int count = sizeof...(A);
    static constexpr int kinds[] = {kind<A>..., 0};
    template <int i, class T> static constexpr bool takes =
        i >= count || kinds[i < count ? i : 0] == kind<T> ||
        (kind<T> > 100 && kinds[i < count ? i : 0] == 100);
};
}
)";

std::string signature_checks(const gantry_source& source) {
    const std::string count = std::to_string(source.parameter_count);
    std::string text = signature_templates;
    text += std::string("using gantry_entry = gantry_args::of<decltype(&") + source.entry + ")>;\n";
    text += "static_assert(gantry_entry::count == " + count + ", \"the kernel must take the " +
            count + " arguments that 'args' lists\");\n";
    for (std::size_t i = 0; i < source.parameter_count; ++i) {
        const gantry_parameter& parameter = source.parameters[i];
        const std::string type =
            type_names[parameter.type] + std::string(parameter.is_array != 0 ? "*" : "");
        text += "static_assert(gantry_entry::takes<" + std::to_string(i) + ", " + type +
                ">, \"'args' makes " + parameter.name + " a " + type +
                ", but the kernel takes another type\");\n";
    }
    return text;
}

}  // namespace

Compilation compilation_of(const gantry_source& source) {
    const std::string text = source.text;
    const bool fast = (source.flags & GANTRY_KERNEL_FAST_MATH) != 0;
    return {
        .source = text + '\n' + signature_checks(source),
        .options = {"--std=c++17", "--disable-warnings", fast ? "--use_fast_math" : "--fmad=false"},
        .entries = {source.entry},
        // The cache would not see a change in a file that is included by its full path.
        .cached = text.find("include") == std::string::npos};
}

}  // namespace gantry::cuda
