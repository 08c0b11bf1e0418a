#include "io/table/table.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT
    using gantry::io::TableOptions;
    for (const TableOptions& options :
         {TableOptions{}, TableOptions{.columns = {"a", std::int64_t{-1}}},
          TableOptions{.header = 2}, TableOptions{.delimiter = ' ', .decimal = ','}}) {
        try {
            gantry::io::read_table({data, size}, options, "file");
        } catch (const gantry::Error&) {
            continue;
        }
    }
    return 0;
}
