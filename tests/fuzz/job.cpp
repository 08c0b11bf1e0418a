#include "job/job.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT
    const std::string text(data, size);
    // A sweep's pattern could otherwise walk the whole disk.
    if (text.find("*/*") != std::string::npos) {
        return -1;
    }
    try {
        const gantry::Job job = gantry::parse_job(text, "job", "/no-such-folder");
        const gantry::Item item = job.item(job.item_count() - 1);
        std::ignore = job.files_read();
        for (const gantry::Output& output : job.outputs) {
            for (const gantry::OutputFile& file : output.files) {
                std::ignore = file.pattern.filled(item.labels);
            }
        }
    } catch (const gantry::Error&) {
        return 0;
    }
    return 0;
}
