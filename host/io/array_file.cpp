#include "io/array_file.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "base/path.hpp"
#include "io/elements.hpp"
#include "io/memory.hpp"
#include "io/npy.hpp"
#include "io/png.hpp"

namespace gantry::io {
namespace {

std::string ending_of(const std::filesystem::path& path) {
    return boost::to_lower_copy(to_utf8(path.extension()), std::locale::classic());
}

char delimiter_of(const std::filesystem::path& path) {
    const std::string ending = ending_of(path);
    return ending == ".csv" ? ',' : ending == ".tsv" ? '\t' : ' ';
}

Shape requested_shape(const ArraySource& source, const Shape& found) {
    Shape shape = source.shape.value_or(found);
    const std::int64_t count = element_count(found);
    if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
        *open = 1;
        *open = count / std::max<std::int64_t>(element_count(shape), 1);
    }
    if (element_count(shape) != count) {
        refuse(to_utf8(source.path), ": holds ", count, " elements, which do not make the shape ",
               shape_text(*source.shape));
    }
    return shape;
}

Shape raw_shape(const InputFile& file, const ArraySource& source) {
    if (!source.dtype) {
        file.refuse("a raw file does not say what it holds; give its \"dtype\" in the job");
    }
    if (file.size() % byte_size(*source.dtype) != 0) {
        file.refuse("its ", file.size(), " bytes are not a whole number of ", *source.dtype,
                    " elements");
    }
    return requested_shape(source, {file.size() / byte_size(*source.dtype)});
}

// A flag or a sweep may have put a file of another format under the job's settings.
Format checked_format(const ArraySource& source) {
    const Format format = format_of(source.path);
    if (format != Format::table && !source.table.columns.empty()) {
        refuse(to_utf8(source.path), ": is not a table, so the job's \"columns\" cannot apply");
    }
    return format;
}

HostArray read_table_file(const ArraySource& source) {
    const std::string name = to_utf8(source.path);
    const std::int64_t size = size_of_file(source.path);
    try {
        const MemoryClaim for_text(size);
        return read_table(read_text_file(source.path, size), source.table, name);
    } catch (const std::bad_alloc&) {
        refuse(name, ": reading its ", size,
               " bytes takes more memory than there is; split it, or save it as .npy");
    }
}

HostArray read_as_stored(const ArraySource& source, const std::string& name) {
    const Format format = checked_format(source);
    if (format == Format::table) {
        return read_table_file(source);
    }
    InputFile file(source.path);
    switch (format) {
        case Format::npy: return read_npy(file);
        case Format::npz: return read_npz(file, source.key, name);
        case Format::png: return read_png(file);
        default: {
            const Shape shape = raw_shape(file, source);
            return file.read_elements(*source.dtype, shape);
        }
    }
}

}  // namespace

Format format_of(const std::filesystem::path& path) {
    static const std::map<std::string, Format> formats = {
        {".npy", Format::npy},   {".npz", Format::npz}, {".csv", Format::table},
        {".tsv", Format::table}, {".png", Format::png}, {".txt", Format::table},
        {".bin", Format::raw}};
    const auto found = formats.find(ending_of(path));
    if (found == formats.end()) {
        refuse(to_utf8(path),
               ": unknown format; the name must end in .npy, .npz, .csv, .tsv, .txt, .png or .bin");
    }
    return found->second;
}

HostArray read_array(const ArraySource& source, const std::string& name) {
    HostArray array = read_as_stored(source, name);
    array.shape = requested_shape(source, array.shape);
    const DType dtype = source.dtype.value_or(array.dtype);
    return converted(std::move(array), dtype, to_utf8(source.path));
}

HostArray describe_array(const ArraySource& source, const std::string& name) {
    const Format format = checked_format(source);
    if (format != Format::npy && format != Format::raw) {
        HostArray array = read_array(source, name);
        array.data = nullptr;
        return array;
    }
    InputFile file(source.path);
    if (format == Format::raw) {
        const Shape shape = raw_shape(file, source);
        return {*source.dtype, shape, nullptr};
    }
    const NpyHeader header = read_npy_header(file);
    file.require_elements(header.half ? DType::uint16 : header.dtype, header.shape);
    return {source.dtype.value_or(header.dtype), requested_shape(source, header.shape), nullptr};
}

void check_fits(const ArrayTarget& target, DType dtype, const Shape& shape) {
    const Format format = format_of(target.path);
    if (format == Format::png) {
        check_picture(dtype, shape, target.picture, to_utf8(target.path));
    } else if (format == Format::table) {
        check_table(dtype, shape, target.header, to_utf8(target.path));
    }
}

void write_arrays(Draft& draft, const ArrayTarget& target, const std::vector<NamedArray>& arrays) {
    const HostArray& array = *arrays.front().array;
    switch (format_of(target.path)) {
        case Format::npy: draft.append(npy_header(array)); [[fallthrough]];
        case Format::raw:
            draft.reserve(array.bytes());
            draft.append(array.elements<const std::byte>());
            break;
        case Format::npz: write_npz(draft, arrays); break;
        case Format::png: write_png(draft, pixels_of(array, target.picture)); break;
        case Format::table:
            write_table(draft, array, delimiter_of(target.path), target.header);
            break;
    }
}

}  // namespace gantry::io
