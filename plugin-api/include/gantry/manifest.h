/* The manifest: JSON behind a marker in the plugin's data, which the host reads from the file
 * before it runs any of it.
 *
 *     GANTRY_MANIFEST("\"name\": \"mine\", \"priority\": 10, \"device_types\": [\"cpu\"]");
 *
 * Call GANTRY_KEEP_MANIFEST() in gantry_plugin_entry, or the linker may drop it.
 *
 * Only "name" is required. Members that the host does not know are ignored.
 *
 * "name"          What selectors call the plugin: letters, digits, _ and -.
 * "priority"      Plugins with a higher one are tried first. Default 0.
 * "variant"       Builds of one name for different toolkits give different numbers, such as 12 and
 *                 13. The highest that has a usable device serves. Default 0.
 * "device_types"  Any of "cpu", "gpu" and "accelerator". A plugin is not loaded for other types.
 * "functions"     The functions that it offers instead of devices.
 * "libraries"     What the host must find, check and load for it. Each has:
 *     "name"      As in gantry_host.library_symbol, bound_address and `gantry doctor`.
 *     "file"      The file's name on this system, which must be its internal name too. A * stands
 *                 for any text, and the highest match is tried first.
 *     "needs"     Names of libraries, earlier in the list, to load before this one.
 *     "exports"   Functions that it must have, besides those that the plugin imports from it.
 *     "version"   {"function", "form", "steps", "major"}. The function returns 0 on success. Its
 *                 form is "packed", int f(int*), where "steps" is what one major and one minor
 *                 count for (default [1000, 10]); "pair", int f(int* major, int* minor); or
 *                 "value", size_t f(void), packed too. Any answer must have this "major".
 *     "toolkit"   true: all such libraries come from one installation.
 *     "optional"  true: an installation without it is still complete, and what needs it is loaded
 *                 all the same.
 *     "driver"    true: optional, and part of the system, so `library_dirs` does not hide it.
 *     "static"    true: linked into the plugin. It has no "file".
 *     "cure"      What to do when it is missing.
 * "search"        Where installations lie, besides the places that serve every plugin:
 *     "variables" Environment variables that name a prefix, such as "CUDA_HOME".
 *     "prefixes"  Standard prefixes. They may hold * and start with ${VARIABLE}.
 *     "folders"   Where libraries lie under a prefix, or under the site-packages of a Python
 *                 environment, such as "lib64" and "nvidia/cu13/lib". They may hold *.
 *
 * A library that the plugin links, statically or not, is loaded before the plugin with all that it
 * needs, and proved: bound_address is asked for its version function, or else for the first of its
 * "exports". Any other is loaded by the first call of gantry_host.library_symbol that names it,
 * which answers GANTRY_UNAVAILABLE if it is missing and GANTRY_UNSUPPORTED if the symbol is.
 * For a library that is known only at run time, such as an OpenCL driver, that function also takes
 * a file's bare name or absolute path, and checks the file before loading it. */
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
