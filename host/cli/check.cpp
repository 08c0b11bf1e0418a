#include "base/path.hpp"
#include "cli/commands.hpp"
#include "job/output_paths.hpp"
#include "run/setup.hpp"

namespace gantry::cli {
namespace {

std::string type_text(const ArrayType& type) {
    return text(type.dtype, ' ', shape_text(type.shape));
}

// Adds a row for each output, and refuses one that its file cannot hold.
void add_outputs(Rows& rows, const Job& job, const Item& item, const Forecast& plan) {
    for (const Output& output : job.outputs) {
        const auto type = plan.outputs.find(output.name);
        std::vector<std::string> places;
        for (const OutputFile& file : output.files) {
            io::ArrayTarget target = file.target;
            target.path = job.out / file.pattern.filled(item.labels);
            if (type != plan.outputs.end()) {
                io::check_fits(target, type->second.dtype, type->second.shape);
            }
            places.push_back(to_utf8(target.path));
        }
        if (output.printed) {
            places.emplace_back("printed");
        }
        rows.push_back(
            {"output", output.name,
             type == plan.outputs.end() ? "depends on the data" : type_text(type->second),
             joined(places)});
    }
}

std::string plan_page(const Forecast& plan) {
    Rows rows{kernel_columns()};
    rows[0].emplace_back("memory traffic");
    for (const KernelSummary& kernel : plan.kernels) {
        rows.emplace_back(kernel_cells(kernel)).push_back(size_text(kernel.bytes));
    }
    std::string page = text(plan.kernels.empty() ? "" : aligned(rows) + '\n', plan.kernels.size(),
                            plan.kernels.size() == 1 ? " kernel" : " kernels", ", peak memory ",
                            size_text(plan.peak_bytes));
    if (plan.stopped_at_line != 0) {
        page += text(" up to line ", plan.stopped_at_line, "; the rest depends on the data");
    }
    page += '\n';
    for (const std::string& hint : plan.hints) {
        page += "hint: " + hint + '\n';
    }
    return page;
}

std::string listings_page(const JsonNode& report) {
    std::string page;
    for (const JsonNode& entry : report.require("kernels").items()) {
        const KernelSummary kernel = kernel_of(entry);
        const std::string& listing = entry.require("listing").as_string();
        page += text("\n// ---- ", kernel.kind, ' ', shape_text(kernel.shape), ", line ",
                     lines_text(kernel.lines), ", on ", report.require("device").as_string(), '\n',
                     listing.empty() ? "// The device shows no code for it.\n" : listing);
    }
    return page;
}

}  // namespace

int check_command(const CommandLine& line) {
    Setup setup(std::make_shared<Registry>(config_of(line)), load_job(to_path(line.path)));
    for (const auto& [name, value] : line.params) {
        setup.set_param(name, value);
    }
    for (const auto& [name, path] : line.inputs) {
        setup.set_input(name, to_path(path));
    }
    if (!line.out.empty()) {
        setup.job.out = to_path(line.out);
    }
    setup.settings.fuse = !line.no_fusion;
    const Job& job = setup.job;
    const Item item = job.item(line.item.value_or(0));
    setup.validate_program(item);
    const OutputPaths paths(job, /*for_writing=*/false);

    Rows rows;
    std::map<std::string, ArrayType> inputs;
    for (const auto& [name, source] : item.inputs) {
        const HostArray array = io::describe_array(source, name);
        inputs[name] = {array.dtype, array.shape};
        rows.push_back({"input", name, type_text(inputs[name]), to_utf8(source.path)});
    }
    const Forecast plan = forecast(setup.module, inputs, setup.execution_options(item));
    add_outputs(rows, job, item, plan);
    if (job.is_sweep) {
        print_result(text("A sweep of ", job.item_count(), " items. Item ", item.index, ":\n\n"));
    }
    print_result(text(aligned(rows), rows.empty() ? "" : "\n", plan_page(plan)));
    if (!line.emit) {
        return GANTRY_DONE;
    }
    const Outcome outcome = supervise_command(line, &job);
    if (outcome.code == GANTRY_DONE) {
        print_result(listings_page(JsonNode::parse(outcome.result, "the report")));
    }
    return conclude(outcome);
}

void emit_in_worker(Worker& worker) {
    api::Job& job = worker.prepare_job(/*prints=*/false);
    job.set_option("listings", "true");
    worker.run(job);
}

}  // namespace gantry::cli
