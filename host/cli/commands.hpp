// Each command returns its exit code or throws. One that needs a device has a second half, which
// runs in the worker.
#pragma once

#include "cli/supervisor.hpp"
#include "cli/worker.hpp"
#include "engine/execution.hpp"
#include "job/job.hpp"

namespace gantry::cli {

int run_command(const CommandLine& line);
void run_in_worker(Worker& worker);

int check_command(const CommandLine& line);
void emit_in_worker(Worker& worker);

int verify_command(const CommandLine& line);
void verify_in_worker(Worker& worker);

int bench_command(const CommandLine& line);
void bench_in_worker(Worker& worker);

// Both `devices` and `doctor`.
int machine_command(const CommandLine& line);
void machine_in_worker(Worker& worker);

int new_plugin_command(const CommandLine& line);
int check_plugin_command(const CommandLine& line);
void check_plugin_in_worker(Worker& worker);

int init_command(const CommandLine& line);
int cache_command(const CommandLine& line);

// What they share.

Config config_of(const CommandLine& line);
// `job` is null for a command that takes none.
Outcome supervise_command(const CommandLine& line, const Job* job);
// Prints the outcome's error, if any, and returns its code.
int conclude(const Outcome& outcome);

// Writes none of them if one exists already.
void write_new_files(const std::map<std::filesystem::path, std::string>& files);

// Such as "3, 5-7".
std::string lines_text(const std::vector<int>& lines);
// From its entry in a report.
KernelSummary kernel_of(const JsonNode& entry);
// How a table of kernels starts its header and each of its rows.
std::vector<std::string> kernel_columns();
std::vector<std::string> kernel_cells(const KernelSummary& kernel);

}  // namespace gantry::cli
