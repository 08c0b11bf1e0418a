gantry_host_part(library
    SOURCES
        # What the functions are written with.
        advice.cpp call.cpp dtypes.cpp registry.cpp term.cpp
        # Python.
        attributes.cpp builtins.cpp math_module.cpp numbers.cpp operators.cpp sequences.cpp text.cpp
        # Indexing.
        elements.cpp indexing.cpp picking.cpp selection.cpp
        # Elementwise functions.
        complex_math.cpp elementwise.cpp real_math.cpp ufunc.cpp ufunc_table.cpp
        # The rest of NumPy.
        counting.cpp creation.cpp fft.cpp fourier.cpp joining.cpp padding.cpp products.cpp
        random.cpp reductions.cpp scans.cpp sorting.cpp statistics.cpp views.cpp
    USES gantry_printing gantry_syntax gantry_values)
