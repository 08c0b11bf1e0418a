#include "custom/kernel.hpp"

#include <algorithm>
#include <iomanip>

#include "base/path.hpp"
#include "gantry/ext/source.h"
#include "lang/values/session.hpp"

namespace gantry::custom {
namespace {

constexpr std::int64_t max_source_bytes = 16 << 20;
constexpr std::int64_t max_threads = std::int64_t{1} << 40;
constexpr std::int64_t max_block = 1 << 16;
// By the grid's rank.
constexpr std::array<std::int64_t, 3> default_blocks[] = {{256, 1, 1}, {32, 8, 1}, {32, 4, 2}};

bool is_control(char c) { return static_cast<unsigned char>(c) < ' '; }

std::string define_of(const JsonNode& node) {
    if (!is_identifier(node.key())) {
        node.refuse("the name of a macro has only letters, digits and _");
    }
    if (!node.is_string() && !node.is_number() && !node.is_bool()) {
        node.refuse("expected a number, a boolean or a string");
    }
    const std::string value = node.is_bool()     ? text(node.as_bool())
                              : node.is_string() ? node.as_string()
                                                 : std::string(node.written());
    if (std::ranges::any_of(value, is_control) || value.find("/*") != std::string::npos ||
        value.substr(0, value.find_last_not_of(' ') + 1).ends_with('\\')) {
        node.refuse("a macro's value must end on its own line: no line break, /* or final \\");
    }
    return text("#define ", node.key(), ' ', value, '\n');
}

// With directives in front, so that the compiler's messages give the user's file and line.
std::string source_of(const JsonNode& file, const std::filesystem::path& folder,
                      const JsonNode* defines) {
    std::string source;
    if (defines != nullptr) {
        for (const JsonNode& define : defines->members()) {
            source += define_of(define);
        }
    }
    std::string name = file.as_string();
    std::ranges::replace_if(name, is_control, ' ');
    source += text("#line 1 ", std::quoted(name), '\n');
    try {
        return source + read_text_file(folder / to_path(file.as_string()), max_source_bytes);
    } catch (const Error& error) {
        file.refuse(error.what());
    }
}

// C++ allows an entry such as "stencils::blur<float, 3>".
std::string entry_of(const JsonNode& node) {
    const std::string& entry = node.as_string();
    std::string word = entry;
    std::erase_if(word,
                  [](char c) { return std::string_view(":<>, ").find(c) != std::string::npos; });
    if (!is_identifier(word)) {
        node.refuse("expected the name of a kernel in the source");
    }
    return entry;
}

std::vector<Formula> formulas_of(const JsonNode& node, const Signature& signature) {
    const std::span<const JsonNode> axes = node.one_or_more();
    if (axes.empty() || axes.size() > 3) {
        node.refuse("expected one to three sizes: along x, y and z");
    }
    std::vector<Formula> formulas;
    for (const JsonNode& axis : axes) {
        formulas.emplace_back(axis, signature);
    }
    return formulas;
}

bool is_double(const Parameter& parameter) { return real_type(parameter.dtype) == DType::float64; }

}  // namespace

Kernel::Kernel(const JsonNode& node, const std::filesystem::path& folder, bool fast_math,
               Watch watch)
    : name_(node.key()), entry_(name_), fast_math_(fast_math), watch_(std::move(watch)) {
    node.allow_keys(
        {"cuda", "opencl", "args", "grid", "block", "entry", "defines", "shared_bytes"});
    if (!is_identifier(name_)) {
        node.refuse("the name of a kernel has only letters, digits and _");
    }
    signature_ = parse_signature(node.require("args"));
    grid_ = formulas_of(node.require("grid"), signature_);
    if (const JsonNode* block = node.find("block")) {
        block_ = formulas_of(*block, signature_);
    }
    if (const JsonNode* shared_bytes = node.find("shared_bytes")) {
        shared_bytes_.emplace(*shared_bytes, signature_);
    }
    if (const JsonNode* entry = node.find("entry")) {
        entry_ = entry_of(*entry);
    }
    for (const char* language : {"cuda", "opencl"}) {
        if (const JsonNode* file = node.find(language)) {
            sources_[language] = source_of(*file, folder, node.find("defines"));
        }
    }
    if (sources_.empty()) {
        node.refuse(R"(it names no source; add "cuda" or "opencl")");
    }
}

Kernel::Geometry Kernel::geometry_of(const Call& call) const {
    Geometry geometry;
    if (block_.empty()) {
        geometry.block = default_blocks[grid_.size() - 1];
    }
    for (std::size_t axis = 0; axis < block_.size(); ++axis) {
        geometry.block[axis] = block_[axis].value(call, 1, max_block);
    }
    for (std::size_t axis = 0; axis < grid_.size(); ++axis) {
        const std::int64_t threads = grid_[axis].value(call, 0, max_threads);
        geometry.blocks[axis] = (threads + geometry.block[axis] - 1) / geometry.block[axis];
    }
    geometry.shared_bytes = shared_bytes_ ? shared_bytes_->value(call, 0, INT32_MAX) : 0;
    return geometry;
}

ProgramPtr Kernel::compile(Device& device, const Geometry& geometry) const {
    const auto* compiler = device.extension<gantry_ext_source>(GANTRY_EXT_SOURCE);
    if (compiler == nullptr || !sources_.contains(compiler->language) ||
        (!device.traits().has(GANTRY_FEATURE_FLOAT64) &&
         std::ranges::any_of(signature_, is_double))) {
        return nullptr;
    }
    std::vector<gantry_parameter> parameters;
    for (const Parameter& parameter : signature_) {
        parameters.push_back(
            {parameter.name.c_str(), abi_type(real_type(parameter.dtype)), parameter.is_array});
    }
    const gantry_source source{.size = sizeof source,
                               .flags = fast_math_ ? unsigned{GANTRY_KERNEL_FAST_MATH} : 0,
                               .text = sources_.at(compiler->language).c_str(),
                               .entry = entry_.c_str(),
                               .parameters = parameters.data(),
                               .parameter_count = parameters.size(),
                               .block = {geometry.block[0], geometry.block[1], geometry.block[2]},
                               .shared_bytes = geometry.shared_bytes};
    ProgramPtr program;
    try {
        program = make_program(device, compiler->prepare, source);
    } catch (const DeviceError& error) {
        if (error.status() == GANTRY_COMPILE_FAILED) {
            refuse("the kernel ", name_, " does not build for ", device.traits().id, ":\n",
                   error.what());
        }
        throw;
    }
    return watched(device, watch_, "kernel " + name_,
                   [&device, program](gantry_buffer* const* buffers, const gantry_scalar* scalars) {
                       call_plugin(device.plugin().launch, device.handle(), program->handle,
                                   buffers, scalars);
                   });
}

bool Kernel::launch(const Call& call) const {
    const Geometry geometry = geometry_of(call);
    const ProgramPtr program = lang::session().backend().prepared(
        text("kernel ", name_, ' ', joined(geometry.block), ' ', geometry.shared_bytes),
        [&](Device& device) { return is_dry(device) ? stand_in() : compile(device, geometry); });
    const auto [x, y, z] = geometry.blocks;
    if (program && std::min({x, y, z}) > 0) {
        call.launch(program, {{.i = x}, {.i = y}, {.i = z}});
    }
    return program != nullptr;
}

}  // namespace gantry::custom
