// Portable vector types, and a way to compile one function for several instruction sets.
#pragma once

#include <cstring>

#include "system/processor.hpp"

namespace gantry::cpu {

template <typename Element, int Bytes>
struct VectorOf {
    using Type [[gnu::vector_size(Bytes)]] = Element;
};
template <typename Element, int Bytes>
using Simd = typename VectorOf<Element, Bytes>::Type;

// Everything that `body` calls is compiled into these, so nothing else needs the instruction set.
template <typename Body>
[[gnu::flatten]] void with_sse2(const Body& body) {
    body();
}

template <typename Body>
[[gnu::flatten, gnu::target("avx2,fma")]] void with_avx2(const Body& body) {
    body();
}

template <typename Body>
[[gnu::flatten, gnu::target("avx512f,fma")]] void with_avx512(const Body& body) {
    body();
}

template <typename Vector>
void load_vector(Vector& vector, const void* source) {
    std::memcpy(&vector, source, sizeof vector);
}

template <typename Vector>
void store_vector(void* target, const Vector& vector) {
    std::memcpy(target, &vector, sizeof vector);
}

}  // namespace gantry::cpu
