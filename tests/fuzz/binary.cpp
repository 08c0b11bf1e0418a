// The ELF and PE readers: any bytes give a library or a verdict.
#include "loader/binary.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {  // NOLINT
    try {
        const gantry::Binary binary =
            gantry::read_binary({reinterpret_cast<const char*>(data), size});
        (void)binary.has_export(gantry::find_manifest(binary));
    } catch (const gantry::Error&) {
        return 0;
    }
    return 0;
}
