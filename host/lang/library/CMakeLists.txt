gantry_host_part(library
    SOURCES
        # What the functions are written with.
        advice.cpp call.cpp dtypes.cpp registry.cpp term.cpp
        # Python.
        attributes.cpp builtins.cpp math_module.cpp numbers.cpp operators.cpp sequences.cpp text.cpp
        # Indexing.
        indexing.cpp picking.cpp selection.cpp
        # Elementwise functions.
        calculator.cpp complex_math.cpp elementwise.cpp real_math.cpp series.cpp ufunc.cpp
        ufunc_table.cpp
        # The rest of NumPy.
        counting.cpp creation.cpp fft.cpp fourier.cpp generator.cpp joining.cpp padding.cpp
        products.cpp random.cpp reductions.cpp scans.cpp sorting.cpp statistics.cpp views.cpp
    USES gantry_printing gantry_syntax gantry_values deps::fast_float)

# Boost 1.74 derives from std::unary_function, which libc++ no longer has.
target_compile_definitions(gantry_library PRIVATE BOOST_NO_CXX98_FUNCTION_BASE=)
