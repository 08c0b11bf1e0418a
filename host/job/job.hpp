// What a job file asks for.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "devices/selector.hpp"
#include "io/array_file.hpp"
#include "job/path_pattern.hpp"
#include "lang/param.hpp"
#include "lang/syntax/source.hpp"

namespace gantry {

// The values that one run of the program starts from.
struct Arguments {
    std::map<std::string, lang::Param> params;
    std::map<std::string, io::ArraySource> inputs;
    Labels labels;

    void set_param(const std::string& name, const JsonNode& value);
    // Keeps any other settings of an input of that name.
    void set_input(const std::string& name, const std::filesystem::path& path);
    void remove(const std::string& name);
};

struct OutputFile {
    PathPattern pattern;
    io::ArrayTarget target;  // Without its path.
};

struct Output {
    std::string name;
    bool printed = false;
    std::vector<OutputFile> files;
};

// Has either values of a param or files for an input.
struct SweepAxis {
    std::string name;
    std::vector<JsonNode> values;
    std::vector<std::filesystem::path> files;

    [[nodiscard]] std::int64_t size() const { return std::ssize(values) + std::ssize(files); }
};

// One combination of a sweep. A job with no sweep has one item.
struct Item : Arguments {
    std::int64_t index = 0;
};

struct Job {
    static constexpr std::int64_t max_items = 1'000'000;

    std::filesystem::path file;    // Empty if the job came as text.
    std::filesystem::path folder;  // What its paths are relative to.
    std::filesystem::path out;     // What its outputs are relative to.
    std::vector<Selector> devices;
    Arguments arguments;
    lang::Source program;
    std::filesystem::path program_file;  // Empty if the program is part of the job.
    std::vector<Output> outputs;
    std::vector<Output> frames;
    std::optional<JsonNode> kernels;
    bool fast_math = false;
    std::optional<double> timeout;
    bool is_sweep = false;
    std::vector<SweepAxis> sweep;
    // The text of whatever decides the results, apart from the arguments and the files named.
    std::string recipe;

    // These replace whatever the job says of that name, in its sweep too.
    void override_param(const std::string& name, std::string_view value);
    void override_input(const std::string& name, const std::filesystem::path& path);
    void remove_argument(const std::string& name);
    [[nodiscard]] bool has_argument(const std::string& name) const;
    // Whether the path of any output or frame holds {name}.
    [[nodiscard]] bool has_field(std::string_view name) const;

    [[nodiscard]] std::int64_t item_count() const;
    // The last name of the sweep varies fastest.
    [[nodiscard]] Item item(std::int64_t index) const;

    // The program's file and the kernels' sources.
    [[nodiscard]] std::vector<std::filesystem::path> source_files() const;
    // Those, the job's own file and the inputs of every item.
    [[nodiscard]] std::vector<std::filesystem::path> files_read() const;
};

Job load_job(const std::filesystem::path& file);
// Messages call the text `name`.
Job parse_job(std::string text, const std::string& name, const std::filesystem::path& folder);
double parse_timeout(const JsonNode& node);

// The JSON Schema of a job file.
std::string_view job_schema();

}  // namespace gantry
