#include "lang/printing/format_spec.hpp"
#include "lang/syntax/parser.hpp"

namespace {

template <typename Function>
void unless_refused(const Function& function) {
    try {
        function();
    } catch (const gantry::Error&) {
        return;
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT
    using namespace gantry::lang;
    const std::string text(data, size);
    unless_refused([&] { parse({"program", text}); });
    unless_refused([&] { format_string("añb", text); });
    for (const gantry::Number number :
         {gantry::Number(std::int64_t{-1234567}), gantry::Number(1e-7),
          gantry::Number(std::complex(1e300, -2.5))}) {
        unless_refused([&] { format_number(number, text); });
    }
    return 0;
}
