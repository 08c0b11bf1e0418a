gantry_host_part(syntax
    SOURCES expressions.cpp lexer.cpp literals.cpp parser.cpp source.cpp strings.cpp
            token_reader.cpp
    USES gantry_base deps::fast_float)
