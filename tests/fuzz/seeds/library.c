/* Compiled to an ELF and a PE file, which seed the fuzzing of their readers. */
#include "gantry/plugin.h"

GANTRY_MANIFEST("\"name\": \"seed\"");

int puts(const char* text);

const gantry_plugin* gantry_plugin_entry(uint32_t host_abi_version) {
    GANTRY_KEEP_MANIFEST();
    puts(host_abi_version == GANTRY_ABI_VERSION ? "same" : "other");
    return 0;
}
