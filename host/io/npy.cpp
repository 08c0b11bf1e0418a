#include "io/npy.hpp"

#include <algorithm>
#include <charconv>

#include "io/elements.hpp"

namespace gantry::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

std::string type_code(DType dtype) {
    const char kind = is_complex(dtype)    ? 'c'
                      : is_float(dtype)    ? 'f'
                      : is_signed(dtype)   ? 'i'
                      : is_unsigned(dtype) ? 'u'
                                           : 'b';
    return kind + std::to_string(byte_size(dtype));
}

std::string_view unsupported_kind(char kind) {
    switch (kind) {
        case 'O': return "pickled Python objects";
        case 'S':
        case 'U': return "text";
        case 'M':
        case 'm': return "dates or times";
        case 'f':
        case 'c': return "extended-precision numbers";
        default: return "an unknown type";
    }
}

// Reads the header's Python dictionary.
class HeaderParser {
public:
    HeaderParser(std::string_view text, const ByteStream& stream) : rest_(text), stream_(stream) {}

    NpyHeader parse() {
        unsigned seen = 0;
        expect("{");
        while (!take("}")) {
            const std::string_view key = quoted();
            expect(":");
            if (key == "descr") {
                parse_type();
                seen |= 1;
            } else if (key == "shape") {
                parse_shape();
                seen |= 2;
            } else {
                require(key == "fortran_order");
                header_.fortran_order = take("True");
                require(header_.fortran_order || take("False"));
                seen |= 4;
            }
            take(",");
        }
        require(seen == 7);
        return header_;
    }

private:
    void parse_type() {
        if (take("[")) {
            stream_.refuse("holds a structured array; save each field as an array of its own");
        }
        std::string_view code = quoted();
        header_.big_endian = code.starts_with('>');
        code.remove_prefix(std::min(code.find_first_not_of("<>|="), code.size()));
        require(!code.empty());
        header_.half = code == "f2";
        for (const DType type : all_dtypes) {
            header_.dtype = type;
            if (type_code(header_.dtype) == (header_.half ? "f4" : code)) {
                return;
            }
        }
        stream_.refuse("holds ", unsupported_kind(code[0]),
                       "; save an array of booleans, integers, floats or complex numbers");
    }

    void parse_shape() {
        header_.shape.clear();
        expect("(");
        while (!take(")")) {
            std::int64_t extent = 0;
            const auto [end, error] =
                std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
            require(error == std::errc() && extent >= 0);
            rest_.remove_prefix(end - rest_.data());
            header_.shape.push_back(extent);
            take("L");  // Python 2 marked long integers.
            take(",");
        }
        if (header_.shape.size() > max_dimensions) {
            stream_.refuse("has ", header_.shape.size(), " dimensions, and the limit is ",
                           max_dimensions);
        }
    }

    std::string_view quoted() {
        const char quote = take("'") ? '\'' : '"';
        require(quote == '\'' || take("\""));
        const std::string_view inside = rest_.substr(0, rest_.find(quote));
        require(inside.size() < rest_.size());
        rest_.remove_prefix(inside.size() + 1);
        return inside;
    }

    bool take(std::string_view token) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
        const bool found = rest_.starts_with(token);
        rest_.remove_prefix(found ? token.size() : 0);
        return found;
    }

    void expect(std::string_view token) { require(take(token)); }

    void require(bool sound) const {
        if (!sound) {
            stream_.refuse("the .npy header is damaged; save the array again");
        }
    }

    std::string_view rest_;
    const ByteStream& stream_;
    NpyHeader header_;
};

}  // namespace

NpyHeader read_npy_header(ByteStream& stream) {
    constexpr std::uint32_t longest_header = 1 << 20;
    const std::string start = stream.read_string(std::min<std::int64_t>(stream.left(), 8));
    if (start.size() < 8 || !start.starts_with(magic)) {
        stream.refuse(start.empty()               ? "the file is empty"
                      : start.starts_with("PK")   ? "is a .npz archive; give it that ending"
                      : start.starts_with('\x80') ? "is a pickle; save the array with np.save"
                                                  : "is not a .npy file");
    }
    const int version = static_cast<unsigned char>(start[6]);
    if (version < 1 || version > 3) {
        stream.refuse("is of .npy version ", version, ", and only 1 to 3 are known");
    }
    std::uint32_t length = 0;
    stream.read(std::as_writable_bytes(std::span(&length, 1)).first(version == 1 ? 2 : 4));
    if (length > longest_header) {
        stream.refuse("the .npy header claims ", length, " bytes; the limit is ", longest_header);
    }
    return HeaderParser(stream.read_string(length), stream).parse();
}

HostArray read_npy(ByteStream& stream) {
    NpyHeader header = read_npy_header(stream);
    if (header.fortran_order) {
        std::ranges::reverse(header.shape);
    }
    HostArray array =
        stream.read_elements(header.half ? DType::uint16 : header.dtype, header.shape);
    if (header.big_endian) {
        swap_bytes(array);
    }
    if (header.fortran_order) {
        array = transposed(array, stream.name());
    }
    return header.half ? widened_halves(array, stream.name()) : array;
}

std::string npy_header(const HostArray& array) {
    constexpr std::size_t alignment = 64;
    constexpr std::size_t prefix = magic.size() + 4;
    std::string dictionary =
        text("{'descr': '", byte_size(array.dtype) == 1 ? '|' : '<', type_code(array.dtype),
             "', 'fortran_order': False, 'shape': ", shape_text(array.shape), ", }");
    dictionary.append(alignment - 1 - (prefix + dictionary.size()) % alignment, ' ') += '\n';
    return text(magic, '\1', '\0', static_cast<char>(dictionary.size()),
                static_cast<char>(dictionary.size() >> 8), dictionary);
}

}  // namespace gantry::io
