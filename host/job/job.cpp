#include "job/job.hpp"

#include <algorithm>

#include "base/path.hpp"

namespace gantry {
namespace {

lang::Param param_of(const JsonNode& node) {
    if (!node.is_array()) {
        if (!node.is_number() && !node.is_bool()) {
            node.refuse("a param is a number, a boolean or a list of them",
                        node.is_string() ? ", with no quotes; files go under \"inputs\"" : "");
        }
        return {node.as_number()};
    }
    std::vector<lang::Param> items;
    for (const JsonNode& item : node.items()) {
        items.push_back(param_of(item));
    }
    return {std::move(items)};
}

std::string label_of(const JsonNode& node) {
    if (!node.is_array()) {
        return std::string(node.written());
    }
    std::string label;
    for (const JsonNode& item : node.items()) {
        label += (label.empty() ? "" : "_") + label_of(item);
    }
    return label;
}

}  // namespace

void Arguments::set_param(const std::string& name, const JsonNode& value) {
    params[name] = param_of(value);
    labels[name] = label_of(value);
}

void Arguments::set_input(const std::string& name, const std::filesystem::path& path) {
    inputs[name].path = path;
    labels[name] = to_utf8(path.stem());
}

void Arguments::remove(const std::string& name) {
    params.erase(name);
    inputs.erase(name);
    labels.erase(name);
}

void Job::override_param(const std::string& name, std::string_view value) {
    value = value == "True" ? "true" : value == "False" ? "false" : value;
    std::optional<JsonNode> node;
    try {
        node = JsonNode::parse(std::string(value), name);
        param_of(*node);
    } catch (const Error&) {
        refuse("cannot set ", name, " to ", value,
               ": write a number such as 0.5, true, false, or a list such as [1, 2]");
    }
    remove_argument(name);
    arguments.set_param(name, *node);
}

void Job::override_input(const std::string& name, const std::filesystem::path& path) {
    io::format_of(path);
    const auto earlier = arguments.inputs.find(name);
    io::ArraySource source =
        earlier == arguments.inputs.end() ? io::ArraySource() : earlier->second;
    remove_argument(name);
    arguments.inputs[name] = std::move(source);
    arguments.set_input(name, path);
}

void Job::remove_argument(const std::string& name) {
    arguments.remove(name);
    std::erase_if(sweep, [&](const SweepAxis& axis) { return axis.name == name; });
}

bool Job::has_argument(const std::string& name) const {
    return arguments.params.contains(name) || arguments.inputs.contains(name) ||
           std::ranges::find(sweep, name, &SweepAxis::name) != sweep.end();
}

bool Job::has_field(std::string_view name) const {
    const auto has_it = [&](const Output& output) {
        return std::ranges::any_of(output.files,
                                   [&](const OutputFile& file) { return file.pattern.uses(name); });
    };
    return std::ranges::any_of(outputs, has_it) || std::ranges::any_of(frames, has_it);
}

std::int64_t Job::item_count() const {
    std::int64_t count = 1;
    for (const SweepAxis& axis : sweep) {
        count *= axis.size();
    }
    return count;
}

Item Job::item(std::int64_t index) const {
    if (index < 0 || index >= item_count()) {
        refuse("there is no item ", index, "; they run from 0 to ", item_count() - 1);
    }
    Item item{arguments, index};
    item.labels["index"] = std::to_string(index);
    for (auto axis = sweep.rbegin(); axis != sweep.rend(); index /= axis++->size()) {
        if (axis->files.empty()) {
            item.set_param(axis->name, axis->values[index % axis->size()]);
        } else {
            item.set_input(axis->name, axis->files[index % axis->size()]);
        }
    }
    return item;
}

std::vector<std::filesystem::path> Job::source_files() const {
    std::vector<std::filesystem::path> files;
    if (!program_file.empty()) {
        files.push_back(program_file);
    }
    if (!kernels) {
        return files;
    }
    for (const JsonNode& kernel : kernels->members()) {
        for (const char* language : {"cuda", "opencl"}) {
            if (const JsonNode* source = kernel.find(language)) {
                files.push_back(folder / to_path(source->as_string()));
            }
        }
    }
    return files;
}

std::vector<std::filesystem::path> Job::files_read() const {
    std::vector<std::filesystem::path> files = source_files();
    files.push_back(file);
    for (const auto& input : arguments.inputs) {
        files.push_back(input.second.path);
    }
    for (const SweepAxis& axis : sweep) {
        files.insert(files.end(), axis.files.begin(), axis.files.end());
    }
    std::erase(files, std::filesystem::path());
    return files;
}

}  // namespace gantry
