// A stable sort of items by an unsigned `key`, for as many as fit in the cache.
#pragma once

#include <xmmintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

namespace gantry::cpu {

// Virtual machines often forbid a load to pass a store whose address is not yet known. Finding
// the addresses of several items first keeps them from being handled one at a time.
constexpr std::size_t sort_batch = 8;

// Calls use(make(at)) for each position.
template <typename Make, typename Use>
void in_batches(std::size_t first, std::size_t end, const Make& make, const Use& use) {
    for (; first + sort_batch <= end; first += sort_batch) {
        std::array<decltype(make(first)), sort_batch> made;
#pragma GCC unroll 8
        for (std::size_t at = 0; at < sort_batch; ++at) {
            made[at] = make(first + at);
        }
#pragma GCC unroll 8
        for (std::size_t at = 0; at < sort_batch; ++at) {
            use(made[at]);
        }
    }
    for (; first < end; ++first) {
        use(make(first));
    }
}

// Puts each item at the next place of its bin.
template <bool Prefetches, typename ItemAt, typename BinOf, typename Item>
void scatter(std::size_t first, std::size_t end, const ItemAt item_at, const BinOf bin_of,
             std::uint32_t* next, Item* target) {
    for (; first + sort_batch <= end; first += sort_batch) {
        std::array<Item, sort_batch> items;
        std::array<std::uint32_t, sort_batch> places;
#pragma GCC unroll 8
        for (std::size_t at = 0; at < sort_batch; ++at) {
            items[at] = item_at(first + at);
            places[at] = bin_of(items[at]);
        }
#pragma GCC unroll 8
        for (std::uint32_t& place : places) {
            place = next[place]++;
        }
#pragma GCC unroll 8
        for (std::size_t at = 0; at < sort_batch; ++at) {
            target[places[at]] = items[at];
            if constexpr (Prefetches) {
                _mm_prefetch(reinterpret_cast<const char*>(target + places[at]) + 64, _MM_HINT_T0);
            }
        }
    }
    for (; first < end; ++first) {
        const Item item = item_at(first);
        target[next[bin_of(item)]++] = item;
    }
}

// Moves item `at` back among those before it, which are in order. Returns how far it went.
template <typename Item>
std::size_t insert_item(Item* items, std::size_t at) {
    const Item item = items[at];
    std::size_t place = at;
    for (; place > 0 && item.key < items[place - 1].key; --place) {
        items[place] = items[place - 1];
    }
    items[place] = item;
    return at - place;
}

constexpr int most_digit_bits = 11;

// Sorts by two digits of `bits` bits, of which `prefix_of` gives both.
template <typename Item, typename PrefixOf>
void sort_by_two_digits(std::span<Item> items, Item* spare, int bits, const PrefixOf& prefix_of) {
    const std::uint32_t bins = 1U << bits;
    std::array<std::uint32_t, 1 << most_digit_bits> low;
    std::array<std::uint32_t, 1 << most_digit_bits> high;
    std::fill_n(low.begin(), bins, 0);
    std::fill_n(high.begin(), bins, 0);
    in_batches(
        0, items.size(), [&](std::size_t at) { return prefix_of(items[at]); },
        [&](std::uint32_t prefix) {
            ++low[prefix & (bins - 1)];
            ++high[prefix >> bits];
        });
    // In one loop, the two chains of additions overlap.
    for (std::uint32_t bin = 0, lows = 0, highs = 0; bin < bins; ++bin) {
        lows += std::exchange(low[bin], lows);
        highs += std::exchange(high[bin], highs);
    }
    scatter<false>(
        0, items.size(), [=](std::size_t at) { return items[at]; },
        [=](const Item& item) { return prefix_of(item) & (bins - 1); }, low.data(), spare);
    scatter<false>(
        0, items.size(), [=](std::size_t at) { return spare[at]; },
        [=](const Item& item) { return prefix_of(item) >> bits; }, high.data(), items.data());
}

// Sorts by enough leading bits of the keys' range that few items share them. Insertion orders
// those few, and a crowd that shares them is sorted afresh, by its own range.
template <typename Item>
void radix_sort(std::span<Item> items, Item* spare) {
    constexpr std::size_t crowd = 16;
    if (items.size() <= crowd) {
        for (std::size_t at = 1; at < items.size(); ++at) {
            insert_item(items.data(), at);
        }
        return;
    }
    auto least = items[0].key;
    auto most = least;
    for (const Item& item : items) {
        least = std::min(least, item.key);
        most = std::max(most, item.key);
    }
    if (least == most) {
        return;
    }
    const int bits = std::min<int>((std::bit_width(items.size()) * 3 / 4) + 2, most_digit_bits);
    const int shift = std::max<int>(std::bit_width(most - least), 2 * bits) - (2 * bits);
    const auto prefix_of = [=](const Item& item) {
        return static_cast<std::uint32_t>((item.key - least) >> shift);
    };
    sort_by_two_digits(items, spare, bits, prefix_of);
    for (std::size_t at = 1; at < items.size(); ++at) {
        if (items[at].key < items[at - 1].key && insert_item(items.data(), at) > crowd) {
            const auto shared =
                std::ranges::equal_range(items, prefix_of(items[at]), {}, prefix_of);
            radix_sort(std::span(shared.begin(), shared.end()), spare);
            at = shared.end() - items.begin() - 1;
        }
    }
}

}  // namespace gantry::cpu
