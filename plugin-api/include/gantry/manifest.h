/* The manifest: JSON behind a marker in the plugin's data, which the host reads from the file
 * before it runs any of it.
 *
 *     GANTRY_MANIFEST("\"name\": \"mine\", \"priority\": 10, \"device_types\": [\"cpu\"]");
 *
 * Call GANTRY_KEEP_MANIFEST() in gantry_plugin_entry, or the linker may drop it. */
#ifndef GANTRY_MANIFEST_H
#define GANTRY_MANIFEST_H

#include "gantry/base.h"

#define GANTRY_MANIFEST_MARKER "\x7fGANTRY-MANIFEST\x01"

#define GANTRY_QUOTE_TOKENS(tokens) #tokens
#define GANTRY_QUOTE(macro) GANTRY_QUOTE_TOKENS(macro)

#if defined(__CUDACC__)
#define GANTRY_TOOLCHAIN \
    "nvcc " GANTRY_QUOTE(__CUDACC_VER_MAJOR__) "." GANTRY_QUOTE(__CUDACC_VER_MINOR__)
#elif defined(__INTEL_LLVM_COMPILER)
#define GANTRY_TOOLCHAIN "icx " GANTRY_QUOTE(__INTEL_LLVM_COMPILER)
#elif defined(__clang__)
#define GANTRY_TOOLCHAIN "clang " GANTRY_QUOTE(__clang_major__) "." GANTRY_QUOTE(__clang_minor__)
#elif defined(_MSC_VER)
#define GANTRY_TOOLCHAIN "msvc " GANTRY_QUOTE(_MSC_VER)
#elif defined(__TINYC__)
#define GANTRY_TOOLCHAIN "tcc " GANTRY_QUOTE(__TINYC__)
#elif defined(__GNUC__)
#define GANTRY_TOOLCHAIN "gcc " GANTRY_QUOTE(__GNUC__) "." GANTRY_QUOTE(__GNUC_MINOR__)
#else
#define GANTRY_TOOLCHAIN "unknown"
#endif

#define GANTRY_ABI_TEXT GANTRY_QUOTE(GANTRY_ABI_MAJOR) "." GANTRY_QUOTE(GANTRY_ABI_MINOR)

/* `members` is a string literal of JSON members; "abi" and "toolchain" are added to them. */
#define GANTRY_MANIFEST(members)                                 \
    static const char gantry_manifest[] = GANTRY_MANIFEST_MARKER \
        "{\"abi\": \"" GANTRY_ABI_TEXT "\", \"toolchain\": \"" GANTRY_TOOLCHAIN "\", " members "}"

#define GANTRY_KEEP_MANIFEST()                       \
    do {                                             \
        const char* volatile kept = gantry_manifest; \
        (void)kept;                                  \
    } while (0)

#endif
