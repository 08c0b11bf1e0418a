// Sorts long rows with CUB. Every type is sorted as unsigned codes that keep its order, since each
// instantiation of CUB's sort costs seconds of build time.
//
// A radix sort takes a pass for each byte, so it is given as few as will do. Bits in which no two
// codes differ are skipped. Of wide codes only the leading bits are sorted, which leaves short runs
// of ties that the last kernel orders as it decodes; if a run proves too long, all bits are sorted.
#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "backend/programs.hpp"
#include "extensions.hpp"

namespace gantry::cuda {
namespace {

using Place = std::uint32_t;

constexpr int threads = 256;
constexpr std::int64_t shortest_row = 1 << 17;  // Below it, the merge sort's fewer launches win.
constexpr int longest_run = 32;
constexpr int spare_bits = 15;  // Sorted beyond those that would tell evenly spread codes apart.

struct Findings {
    unsigned long long differing_bits;
    int has_aliases;  // -0.0 or NaN: values that their codes do not restore.
    int has_long_runs;
};

template <typename Code>
struct Coding {
    static constexpr Code sign = Code{1} << (8 * sizeof(Code) - 1);
    static constexpr Code infinity = sizeof(Code) == 4 ? 0x7f800000 : Code(0x7ff0000000000000);

    bool is_float;
    bool is_signed;

    __device__ bool is_alias(Code bits) const {
        return is_float && (bits == sign || (bits & ~sign) > infinity);
    }

    __device__ Code encode(Code bits) const {
        if (is_alias(bits)) {
            return bits == sign ? sign : ~Code{0};
        }
        return is_float && (bits & sign) != 0 ? ~bits : bits ^ (is_signed ? sign : 0);
    }

    __device__ Code decode(Code code) const {
        return is_float && (code & sign) == 0 ? ~code : code ^ (is_signed ? sign : 0);
    }
};

template <typename Code>
__global__ void encode(const Code* __restrict__ keys, Code* __restrict__ codes, int length,
                       Coding<Code> coding, Findings* findings) {
    const Code first = coding.encode(keys[0]);
    unsigned long long differing = 0;
    bool has_aliases = false;
#pragma unroll 4
    for (unsigned i = blockIdx.x * threads + threadIdx.x; i < length; i += gridDim.x * threads) {
        const Code bits = keys[i];
        const Code code = coding.encode(bits);
        codes[i] = code;
        differing |= code ^ first;
        has_aliases |= coding.is_alias(bits);
    }
    for (int lanes = 16; lanes > 0; lanes /= 2) {
        differing |= __shfl_xor_sync(~0U, differing, lanes);
    }
    if (threadIdx.x % 32 == 0 && (differing & ~findings->differing_bits) != 0) {
        atomicOr(&findings->differing_bits, differing);
    }
    if (has_aliases) {
        findings->has_aliases = 1;
    }
}

__global__ void number(Place* places, int length) {
    if (const unsigned i = blockIdx.x * threads + threadIdx.x; i < length) {
        places[i] = i;
    }
}

// Where codes[i] belongs, given that all but the `low_bits` are sorted. Long runs stay as they are.
template <typename Code>
__device__ int final_place(const Code* __restrict__ codes, int i, int length, int low_bits,
                           Findings* findings) {
    const Code code = codes[i];
    const auto ties = [&](int j) {
        return j >= 0 && j < length && ((codes[j] ^ code) >> low_bits) == 0;
    };
    int place = i;
    int run = 1;
    for (int j = i - 1; run <= longest_run && ties(j); --j, ++run) {
        place -= codes[j] > code;
    }
    for (int j = i + 1; run <= longest_run && ties(j); ++j, ++run) {
        place += codes[j] < code;
    }
    if (run <= longest_run) {
        return place;
    }
    if (i > 0 && codes[i - 1] > code) {
        findings->has_long_runs = 1;
    }
    return i;
}

// Writes `positions` if given, else `sorted`: from `keys` by their `places`, or else decoded.
template <typename Code>
__global__ void finish(const Code* __restrict__ codes, const Place* __restrict__ places,
                       const Code* __restrict__ keys, Code* sorted, std::int64_t* positions,
                       int length, int low_bits, Coding<Code> coding, Findings* findings) {
    const unsigned i = blockIdx.x * threads + threadIdx.x;
    if (i >= length) {
        return;
    }
    const int place = low_bits > 0 ? final_place(codes, i, length, low_bits, findings) : i;
    if (positions != nullptr) {
        positions[place] = places[i];
    } else {
        sorted[place] = places != nullptr ? keys[places[i]] : coding.decode(codes[i]);
    }
}

template <typename Code>
class RadixSort final : public gantry_program {
public:
    RadixSort(Device& device, const gantry_sort& sort)
        : device_(device),
          sort_(sort),
          length_(static_cast<int>(sort.length)),
          coding_{gantry_type_is_float(sort.type) != 0,
                  gantry_type_is_float(sort.type) != 0 || gantry_type_is_signed(sort.type) != 0} {
        Workspace sizing{};
        for (const bool with_places : {false, true}) {
            std::size_t bytes = 0;
            run_cub(sizing, bytes, with_places, 0, 8 * sizeof(Code));
            cub_bytes_ = std::max(cub_bytes_, bytes);
        }
        workspace_bytes = carve(nullptr).bytes;
    }

    void launch(gantry_buffer* const* buffers, const gantry_scalar* /*scalars*/) override {
        for (std::int64_t row = 0; row < sort_.rows; ++row) {
            const std::int64_t first = row * length_;
            void* result = buffers[1]->memory;
            const bool positions = sort_.positions != 0;
            sort_row(static_cast<const Code*>(buffers[0]->memory) + first,
                     positions ? nullptr : static_cast<Code*>(result) + first,
                     positions ? static_cast<std::int64_t*>(result) + first : nullptr,
                     carve(buffers[2]->memory));
        }
    }

private:
    struct Workspace {
        Findings* findings;
        cub::DoubleBuffer<Code> codes;
        cub::DoubleBuffer<Place> places;
        void* cub;
        std::size_t bytes;
    };

    [[nodiscard]] Workspace carve(void* memory) const {
        Workspace parts{};
        const auto take = [&]<typename Element>(Element*& part, std::size_t bytes) {
            part =
                reinterpret_cast<Element*>(reinterpret_cast<std::uintptr_t>(memory) + parts.bytes);
            parts.bytes += backend::divide_up(bytes, 256) * 256;
        };
        const bool may_need_places = sort_.positions != 0 || coding_.is_float;
        take(parts.findings, sizeof(Findings));
        take(parts.cub, cub_bytes_);
        for (const int side : {0, 1}) {
            take(parts.codes.d_buffers[side], length_ * sizeof(Code));
            take(parts.places.d_buffers[side], may_need_places ? length_ * sizeof(Place) : 0);
        }
        return parts;
    }

    void run_cub(Workspace& work, std::size_t& bytes, bool with_places, int low, int high) const {
        using cub::DeviceRadixSort;
        check(with_places ? DeviceRadixSort::SortPairs(work.cub, bytes, work.codes, work.places,
                                                       length_, low, high, device_.stream())
                          : DeviceRadixSort::SortKeys(work.cub, bytes, work.codes, length_, low,
                                                      high, device_.stream()),
              "sort");
    }

    [[nodiscard]] Findings read(const Findings* on_device) const {
        Findings findings{};
        check(cudaGetLastError(), "sort");
        check(cudaMemcpyAsync(&findings, on_device, sizeof findings, cudaMemcpyDeviceToHost,
                              device_.stream()),
              "sort");
        device_.wait();
        return findings;
    }

    void sort_row(const Code* keys, Code* sorted, std::int64_t* positions, Workspace work) const {
        cudaStream_t stream = device_.stream();
        const auto blocks = static_cast<int>(backend::divide_up(length_, threads));
        check(cudaMemsetAsync(work.findings, 0, sizeof(Findings), stream), "sort");
        encode<<<std::min<int>(blocks, device_.target.units * 32), threads, 0, stream>>>(
            keys, work.codes.Current(), length_, coding_, work.findings);
        const Findings found = read(work.findings);
        const bool with_places = positions != nullptr || found.has_aliases != 0;
        if (with_places) {
            number<<<blocks, threads, 0, stream>>>(work.places.Current(), length_);
        }

        const std::uint64_t differing = found.differing_bits != 0 ? found.differing_bits : 1;
        const int lowest = std::countr_zero(differing);
        const int highest = std::bit_width(differing);
        const auto sort_from = [&](int low) {
            std::size_t bytes = cub_bytes_;
            run_cub(work, bytes, with_places, low, highest);
            finish<<<blocks, threads, 0, stream>>>(
                work.codes.Current(), with_places ? work.places.Current() : nullptr, keys, sorted,
                positions, length_, low > lowest ? low : 0, coding_, work.findings);
            check(cudaGetLastError(), "sort");
        };
        const int enough = (std::bit_width(unsigned(length_ - 1)) + spare_bits + 7) / 8 * 8;
        const int low = std::max(lowest, highest - enough);
        sort_from(low);
        if (low > lowest && read(work.findings).has_long_runs != 0) {
            sort_from(lowest);
        }
    }

    Device& device_;
    gantry_sort sort_;
    int length_;
    Coding<Code> coding_;
    std::size_t cub_bytes_ = 0;
};

bool has_code_for_this_gpu() {
    cudaFuncAttributes attributes{};
    cudaFuncGetAttributes(&attributes, number);
    return cudaGetLastError() == cudaSuccess;
}

}  // namespace

ProgramPtr prepare_sort(gantry_device& device, const gantry_sort& sort) {
    // Rows are sorted one after another, so many of them must each fill the GPU.
    const bool suits = sort.length >= shortest_row * std::min<std::int64_t>(sort.rows, 32) &&
                       sort.length <= INT32_MAX - longest_run;
    if (!suits || !has_code_for_this_gpu()) {
        return backend::prepare_merge_sort(device, sort);
    }
    if (gantry_type_bytes(sort.type) == 4) {
        return std::make_unique<RadixSort<std::uint32_t>>(Device::of(device), sort);
    }
    return std::make_unique<RadixSort<std::uint64_t>>(Device::of(device), sort);
}

}  // namespace gantry::cuda
