cmake_minimum_required(VERSION 3.22)
project(gantry_cpu LANGUAGES CXX)

include(../../cmake/CompilerSettings.cmake)
add_subdirectory(../../plugin-api plugin-api)
find_package(Threads REQUIRED)

# A folder uses only those above it.
gantry_add_plugin(cpu
    system/$<IF:$<BOOL:${WIN32}>,windows,linux>.cpp
    system/processor.cpp
    system/thread_pool.cpp
    core/kernel.cpp
    interpreter/interpreter.cpp
    interpreter/operations.cpp
    interpreter/tile.cpp
    library/nonzero.cpp
    library/put.cpp
    library/scan.cpp
    library/sort.cpp
    engine.cpp
    plugin.cpp)
target_include_directories(gantry_cpu PRIVATE .)
target_link_libraries(gantry_cpu PRIVATE Threads::Threads)

# These use the vector types of GCC and Clang. Their results may be rounded in any order.
if(NOT MSVC)
    target_sources(gantry_cpu PRIVATE library/fft.cpp library/matmul.cpp)
    target_compile_definitions(gantry_cpu PRIVATE GANTRY_HAS_VECTOR_TYPES)
    # MinGW's GCC does not align the stack for AVX registers.
    set_source_files_properties(library/fft.cpp library/matmul.cpp PROPERTIES COMPILE_OPTIONS
        "-ffp-contract=fast;-Wno-psabi;$<$<BOOL:${MINGW}>:-Wa,-muse-unaligned-vector-move>")
    # GCC vectorises and unswitches their plain loops only at this level.
    set_source_files_properties(interpreter/operations.cpp interpreter/tile.cpp library/scan.cpp
        library/sort.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()

# The compiler emits code for the System V calling convention.
if(NOT WIN32)
    find_package(asmjit CONFIG QUIET)
endif()
if(asmjit_FOUND)
    # AsmJit has no stable interface, so a much newer one may lack what the compiler uses.
    include(CheckCXXSourceCompiles)
    set(CMAKE_REQUIRED_LIBRARIES asmjit::asmjit)
    check_cxx_source_compiles([[
        #include <asmjit/x86.h>
        int main() { asmjit::x86::Compiler().addFunc(asmjit::FuncSignatureT<void>()); }]]
        GANTRY_ASMJIT_FITS)
endif()
if(GANTRY_ASMJIT_FITS)
    target_sources(gantry_cpu PRIVATE
        core/kernel_writer.cpp
        schedule/prefetch.cpp
        schedule/schedule.cpp
        schedule/tiling.cpp
        stencil/blocking.cpp
        stencil/passes.cpp
        stencil/region_writer.cpp
        vector/arithmetic.cpp
        vector/calls.cpp
        vector/conversions.cpp
        vector/elements.cpp
        vector/emitter.cpp
        vector/functions.cpp
        vector/loads.cpp
        vector/reduction.cpp
        vector/stores.cpp
        compiler/compiler.cpp
        compiler/generate.cpp
        compiler/loop_nest.cpp
        compiler/streams.cpp
        compiler/sweeps.cpp
        programs/chunked.cpp
        programs/compiled.cpp
        programs/private_sums.cpp
        programs/stencil.cpp)
    target_compile_definitions(gantry_cpu PRIVATE GANTRY_HAS_COMPILER)
    target_link_libraries(gantry_cpu PRIVATE asmjit::asmjit)
    # See the end of compiler/compiler.cpp.
    target_link_options(gantry_cpu PRIVATE LINKER:--wrap=stderr)
else()
    message(STATUS
        "No usable AsmJit: the CPU plugin will interpret kernels, which is many times slower")
endif()
