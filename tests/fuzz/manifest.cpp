// The manifest reader: any text gives a manifest or a verdict.
#include "loader/manifest.hpp"

#include "base/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {  // NOLINT
    try {
        gantry::parse_manifest({reinterpret_cast<const char*>(data), size});
    } catch (const gantry::Error&) {
        return 0;
    }
    return 0;
}
