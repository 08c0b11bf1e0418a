#include <algorithm>
#include <cctype>

#include "base/path.hpp"
#include "job/files.hpp"
#include "lang/syntax/parser.hpp"
#include "loader/names.hpp"

namespace gantry {
namespace {

// The members of an optional object whose keys are the program's names.
std::span<const JsonNode> named_members(const JsonNode& root, std::string_view key) {
    const JsonNode* node = root.find(key);
    if (node == nullptr) {
        return {};
    }
    const auto is_letter = [](unsigned char c) { return std::isalnum(c) || c == '_' || c >= 0x80; };
    for (const JsonNode& member : node->members()) {
        const std::string& name = member.key();
        if (name.empty() || (name[0] >= '0' && name[0] <= '9') ||
            !std::ranges::all_of(name, is_letter)) {
            member.refuse("the program cannot use this name; use letters, digits and underscores");
        }
    }
    return node->members();
}

void check_version(const JsonNode& root) {
    const JsonNode* version = root.find("version");
    if (version != nullptr && version->as_double() != 1) {
        version->refuse("this Gantry reads jobs of version 1, not version ", version->written(),
                        version->as_double() > 1 ? "; install a newer one" : "");
    }
}

void parse_program(const JsonNode& node, const std::string& name, Job& job) {
    if (node.is_array()) {
        job.program.name = name + ": program";
        for (const JsonNode& line : node.items()) {
            job.program.text += line.as_string() + '\n';
        }
        return;
    }
    if (!node.is_string() || !node.as_string().ends_with(".py")) {
        node.refuse(R"(expected a list of lines, as in ["y = x * 2"], or the path of a .py file)");
    }
    job.program_file = job.folder / parse_path(node);
    job.program.name = to_utf8(job.program_file);
    try {
        job.program.text = read_text_file(job.program_file, lang::max_program_bytes);
    } catch (const Error& error) {
        node.refuse(error.what());
    }
}

void parse_settings(const JsonNode& root, Job& job) {
    if (const JsonNode* devices = root.find("devices")) {
        for (const JsonNode& selector : devices->one_or_more()) {
            job.devices.push_back(selector_from_json(selector));
        }
        if (job.devices.empty()) {
            devices->refuse("list a device, or remove the key to try a GPU and then the CPU");
        }
    }
    if (const JsonNode* math = root.find("math")) {
        job.fast_math = math->as_string() == "fast";
        if (!job.fast_math && math->as_string() != "exact") {
            math->refuse(R"(expected "exact" or "fast")");
        }
    }
    if (const JsonNode* timeout = root.find("timeout")) {
        job.timeout = parse_timeout(*timeout);
    }
    if (const JsonNode* kernels = root.find("kernels")) {
        job.kernels = *kernels;
    }
}

// In natural order, so that 9.npy comes before 10.npy. As in a shell, * skips hidden files.
std::vector<std::filesystem::path> files_matching(const std::filesystem::path& folder,
                                                  const std::filesystem::path& pattern) {
    const auto is_hidden = [](const auto& path) {
        return to_utf8(path.filename()).starts_with('.');
    };
    std::vector<std::filesystem::path> files = expand(folder.empty() ? "." : folder, pattern);
    std::erase_if(files, [&](const auto& file) {
        return is_directory(file) || (is_hidden(file) && !is_hidden(pattern));
    });
    std::ranges::reverse(files);
    return files;
}

SweepAxis parse_axis(const JsonNode& node, const Job& job) {
    SweepAxis axis{node.key()};
    if (axis.name == "index" || axis.name == "frame") {
        node.refuse("paths use {", axis.name, "} for their own count; choose another name");
    }
    for (const JsonNode& value : node.one_or_more()) {
        if (!value.is_string()) {
            Arguments().set_param(axis.name, value);
            axis.values.push_back(value);
            continue;
        }
        const auto files = files_matching(job.folder, parse_path(value));
        if (files.empty()) {
            value.refuse("no file matches ", to_utf8(job.folder / parse_path(value)));
        }
        axis.files.insert(axis.files.end(), files.begin(), files.end());
    }
    if (axis.values.empty() == axis.files.empty()) {
        node.refuse("expected either values for a param or files for an input");
    }
    if (axis.files.empty() ? job.arguments.inputs.contains(axis.name)
                           : job.arguments.params.contains(axis.name)) {
        node.refuse(axis.files.empty() ? "is an input, so it takes files"
                                       : "is a param, so it takes values with no quotes");
    }
    if (axis.size() > Job::max_items / job.item_count()) {
        node.refuse("this makes more than ", Job::max_items, " items; split the sweep");
    }
    return axis;
}

void parse_arguments(const JsonNode& root, Job& job) {
    for (const JsonNode& param : named_members(root, "params")) {
        job.arguments.set_param(param.key(), param);
    }
    const JsonNode* sweep = root.find("sweep");
    for (const JsonNode& input : named_members(root, "inputs")) {
        if (job.arguments.params.contains(input.key())) {
            input.refuse("is a param too; rename one of them");
        }
        const bool swept = sweep != nullptr && sweep->find(input.key()) != nullptr;
        const io::ArraySource& source = job.arguments.inputs[input.key()] =
            parse_input(input, job.folder, swept);
        job.arguments.labels[input.key()] = to_utf8(source.path.stem());
    }
    for (const JsonNode& axis : named_members(root, "sweep")) {
        job.sweep.push_back(parse_axis(axis, job));
        job.is_sweep = true;
    }
}

}  // namespace

double parse_timeout(const JsonNode& node) {
    if (node.as_double() <= 0) {
        node.refuse("expected a number of seconds above 0");
    }
    return node.as_double();
}

Job parse_job(std::string text, const std::string& name, const std::filesystem::path& folder) {
    const JsonNode root = JsonNode::parse(std::move(text), name);
    check_version(root);
    root.allow_keys({"version", "devices", "params", "inputs", "program", "outputs", "frames",
                     "kernels", "math", "timeout", "sweep", "$schema"});
    Job job;
    job.folder = job.out = folder;
    parse_settings(root, job);
    parse_arguments(root, job);
    parse_program(root.require("program"), name, job);
    for (const JsonNode& output : named_members(root, "outputs")) {
        job.outputs.push_back(parse_output(output, false));
    }
    if (const JsonNode* frames = root.find("frames")) {
        for (const JsonNode& frame : frames->members()) {
            job.frames.push_back(parse_output(frame, true));
        }
    }
    for (const char* key : {"inputs", "program", "outputs", "frames", "kernels", "math"}) {
        if (const JsonNode* node = root.find(key)) {
            job.recipe += node->written();
        }
    }
    return job;
}

Job load_job(const std::filesystem::path& file) {
    if (file.extension() == ".py") {
        refuse(to_utf8(file),
               ": is a program, and needs a job that names it; `gantry init` "
               "writes one to start from");
    }
    if (std::error_code ignored; is_regular_file(file / "job.json", ignored)) {
        refuse(to_utf8(file), ": is a folder; try ", to_utf8(file / "job.json"));
    }
    Job job = parse_job(read_text_file(file, JsonNode::max_file_bytes), to_utf8(file),
                        file.parent_path());
    job.file = file;
    return job;
}

}  // namespace gantry
