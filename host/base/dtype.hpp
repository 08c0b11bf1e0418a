#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string_view>

#include "gantry/base.h"

namespace gantry {

// The real types have the values of gantry_type.
enum class DType : std::uint8_t {
    boolean = GANTRY_BOOL,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
    float32,
    float64,
    complex64,
    complex128,
};

inline constexpr std::array all_dtypes = {
    DType::boolean, DType::int8,      DType::int16,     DType::int32,  DType::int64,
    DType::uint8,   DType::uint16,    DType::uint32,    DType::uint64, DType::float32,
    DType::float64, DType::complex64, DType::complex128};

constexpr bool is_signed(DType type) { return type >= DType::int8 && type <= DType::int64; }
constexpr bool is_unsigned(DType type) { return type >= DType::uint8 && type <= DType::uint64; }
constexpr bool is_integer(DType type) { return is_signed(type) || is_unsigned(type); }
constexpr bool is_float(DType type) { return type == DType::float32 || type == DType::float64; }
constexpr bool is_complex(DType type) { return type >= DType::complex64; }

// The type of a complex number's parts; any other type is its own.
constexpr DType real_type(DType type) {
    if (is_complex(type)) {
        return type == DType::complex64 ? DType::float32 : DType::float64;
    }
    return type;
}

constexpr gantry_type abi_type(DType real) { return static_cast<gantry_type>(real); }

inline std::int64_t byte_size(DType type) {
    return std::int64_t{gantry_type_bytes(abi_type(real_type(type)))} * (is_complex(type) ? 2 : 1);
}

// NumPy's names, such as "bool" and "float32".
std::string_view name_of(DType type);
std::optional<DType> dtype_named(std::string_view name);
std::ostream& operator<<(std::ostream& stream, DType type);

}  // namespace gantry
