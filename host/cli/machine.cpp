// The commands that are about this machine rather than about a job.
#include "base/path.hpp"
#include "cli/commands.hpp"
#include "cli/device_pages.hpp"
#include "devices/kernel_cache.hpp"

namespace gantry::cli {

int machine_command(const CommandLine& line) {
    const Outcome outcome = supervise_command(line, nullptr);
    if (outcome.code == GANTRY_DONE) {
        const auto page = line.command == Command::doctor ? doctor_page : devices_page;
        print_result(line.json ? outcome.result + '\n' : page(outcome.result));
    }
    return conclude(outcome);
}

void machine_in_worker(Worker& worker) {
    const api::Host& host = worker.host();
    worker.result = worker.line.command == Command::doctor ? host.diagnosis() : host.devices();
}

int cache_command(const CommandLine& line) {
    const KernelCache cache(config_of(line).cache_dir);
    if (cache.folder().empty()) {
        print_result("There is no cache, since this user has no home; set GANTRY_CACHE_DIR.\n");
        return GANTRY_DONE;
    }
    const KernelCache::Usage usage = line.clear ? cache.clear() : cache.usage();
    print_result(text(to_utf8(cache.folder()), ": ", line.clear ? "removed " : "", usage.entries,
                      usage.entries == 1 ? " entry, " : " entries, ", size_text(usage.bytes),
                      line.clear ? "" : " of at most " + size_text(cache.limit_bytes()), '\n'));
    return GANTRY_DONE;
}

}  // namespace gantry::cli
