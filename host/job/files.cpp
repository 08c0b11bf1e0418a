#include "job/files.hpp"

#include <algorithm>

#include "base/nearest.hpp"
#include "base/path.hpp"
#include "io/colormap.hpp"

namespace gantry {
namespace {

io::Format format_at(const JsonNode& node) {
    const std::filesystem::path path = parse_path(node);
    try {
        return io::format_of(path);
    } catch (const Error& error) {
        node.refuse(error.what());
    }
}

void allow_only_for(bool applies, std::string_view files, const JsonNode& node,
                    std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
        if (const JsonNode* member = node.find(key); member != nullptr && !applies) {
            member->refuse("applies only to ", files, "; remove it");
        }
    }
}

DType parse_dtype(const JsonNode& node) {
    if (const auto dtype = dtype_named(node.as_string())) {
        return *dtype;
    }
    std::vector<std::string_view> names(all_dtypes.size());
    std::ranges::transform(all_dtypes, names.begin(), name_of);
    node.refuse("unknown dtype \"", node.as_string(), "\"; ", suggestion(node.as_string(), names));
}

Shape parse_shape(const JsonNode& node) {
    Shape shape;
    for (const JsonNode& item : node.one_or_more()) {
        const std::int64_t extent = item.as_integer();
        if (extent < (std::ranges::count(shape, -1) == 0 ? -1 : 0)) {
            item.refuse("an extent cannot be negative, except for one -1 that takes what is left");
        }
        shape.push_back(extent);
    }
    if (shape.size() > max_dimensions) {
        node.refuse("an array has at most ", max_dimensions, " dimensions");
    }
    return shape;
}

char parse_mark(const JsonNode& node, std::string_view choices, std::string_view in_words) {
    const std::string& mark = node.as_string();
    if (mark.size() != 1 || choices.find(mark[0]) == std::string_view::npos) {
        node.refuse("expected ", in_words);
    }
    return mark[0];
}

io::TableOptions parse_table(const JsonNode& node) {
    io::TableOptions table;
    if (const JsonNode* columns = node.find("columns")) {
        for (const JsonNode& column : columns->one_or_more()) {
            table.columns.push_back(column.is_number() ? io::Column(column.as_integer())
                                                       : io::Column(column.as_string()));
        }
        if (table.columns.empty()) {
            columns->refuse("list a column, or remove the key to read them all");
        }
    }
    if (const JsonNode* delimiter = node.find("delimiter")) {
        table.delimiter = parse_mark(*delimiter, ",;|:\t ", R"(",", ";", "|", ":", "\t" or " ")");
    }
    if (const JsonNode* decimal = node.find("decimal")) {
        table.decimal = parse_mark(*decimal, ".,", R"("." or ",")");
    }
    if (const JsonNode* header = node.find("header")) {
        table.header = header->as_integer();
        if (*table.header < 0 || *table.header > INT32_MAX) {
            header->refuse("expected the number of a line, counted from 1, or 0 for no header");
        }
    }
    return table;
}

io::PictureStyle parse_style(const JsonNode& node) {
    io::PictureStyle style;
    if (const JsonNode* colormap = node.find("colormap")) {
        style.colormap = colormap->as_string();
        if (!io::is_colormap(style.colormap)) {
            colormap->refuse("unknown colormap \"", style.colormap, "\"; ",
                             suggestion(style.colormap, io::colormap_names()));
        }
    }
    if (const JsonNode* range = node.find("range")) {
        const auto& ends = range->items();
        if (ends.size() != 2 || ends[0].as_double() == ends[1].as_double()) {
            range->refuse("expected two different numbers: the values for black and for white");
        }
        style.range = {ends[0].as_double(), ends[1].as_double()};
    }
    if (const JsonNode* bits = node.find("bits")) {
        const std::int64_t depth = bits->as_integer();
        if (depth != 8 && (depth != 16 || !style.colormap.empty())) {
            bits->refuse("expected 8, or 16 for a picture with no colormap");
        }
        style.bits = static_cast<int>(depth);
    }
    return style;
}

OutputFile parse_output_file(const JsonNode& node, bool is_frame) {
    if (node.is_object()) {
        node.allow_keys({"file", "colormap", "range", "bits", "columns"});
    }
    const JsonNode& path = node.is_object() ? node.require("file") : node;
    const io::Format format = format_at(path);
    OutputFile file{PathPattern(path), {}};
    if (is_frame && !file.pattern.uses("frame")) {
        path.refuse("the path of a frame must hold {frame}, as in \"frames/u_{frame:04}.png\"");
    }
    if (node.is_object()) {
        allow_only_for(format == io::Format::png, ".png files", node,
                       {"colormap", "range", "bits"});
        allow_only_for(format == io::Format::table, "tables", node, {"columns"});
        file.target.picture = parse_style(node);
        if (const JsonNode* columns = node.find("columns")) {
            for (const JsonNode& column : columns->one_or_more()) {
                file.target.header.push_back(column.as_string());
            }
        }
    }
    return file;
}

}  // namespace

std::filesystem::path parse_path(const JsonNode& node) {
    if (node.as_string().empty()) {
        node.refuse("the path is empty");
    }
    return portable_path(node.as_string());
}

io::ArraySource parse_input(const JsonNode& node, const std::filesystem::path& folder, bool swept) {
    io::ArraySource source;
    if (!node.is_object()) {
        if (!node.is_string()) {
            node.refuse(
                "an input is a path, or an object with a \"file\"; numbers go under "
                "\"params\"");
        }
        format_at(node);
        source.path = folder / parse_path(node);
        return source;
    }
    node.allow_keys({"file", "key", "dtype", "shape", "columns", "delimiter", "decimal", "header"});
    if (const JsonNode* file = swept ? node.find("file") : &node.require("file")) {
        const io::Format format = format_at(*file);
        source.path = folder / parse_path(*file);
        allow_only_for(format == io::Format::npz, ".npz files", node, {"key"});
        allow_only_for(format == io::Format::table, "tables", node,
                       {"columns", "delimiter", "decimal", "header"});
    }
    if (const JsonNode* key = node.find("key")) {
        source.key = key->as_string();
    }
    if (const JsonNode* dtype = node.find("dtype")) {
        source.dtype = parse_dtype(*dtype);
    }
    if (const JsonNode* shape = node.find("shape")) {
        source.shape = parse_shape(*shape);
    }
    source.table = parse_table(node);
    return source;
}

Output parse_output(const JsonNode& node, bool is_frame) {
    Output output{node.key()};
    for (const JsonNode& destination : node.one_or_more()) {
        if (!is_frame && destination.is_string() && destination.as_string() == "-") {
            output.printed = true;
        } else {
            output.files.push_back(parse_output_file(destination, is_frame));
        }
    }
    return output;
}

}  // namespace gantry
