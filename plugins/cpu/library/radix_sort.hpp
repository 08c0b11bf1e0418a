// A stable sort of items by an unsigned `key`, for as many as fit in the cache.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace gantry::cpu {

// For items that are nearly in order. Moving by one place takes no branch.
template <typename Item>
void insertion_sort(const Item* from, std::span<Item> to) {
    Item largest = from[0];
    for (std::size_t at = 1; at < to.size(); ++at) {
        const Item next = from[at];
        const bool is_late = next.key < largest.key;
        const Item lesser = Item::either(is_late, next, largest);
        largest = Item::either(is_late, largest, next);
        std::size_t place = at - 1;
        for (; place > 0 && lesser.key < to[place - 1].key; --place) {
            to[place] = to[place - 1];
        }
        to[place] = lesser;
    }
    to.back() = largest;
}

// Deals the items by the leading bits of their range into about twice as many bins as items.
// Crowded bins are sorted in the same way, and one pass of insertion finishes the rest.
template <typename Item>
void radix_sort(std::span<Item> items, Item* spare) {
    constexpr std::size_t crowd = 20;
    constexpr int most_bits = 13;
    if (items.size() <= crowd) {
        insertion_sort(items.data(), items);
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
    const int bits = std::min<int>(std::bit_width(items.size()) + 1, most_bits);
    const int shift = std::max<int>(std::bit_width(most - least), bits) - bits;
    std::vector<std::uint32_t> ends(((most - least) >> shift) + 1);
    for (const Item& item : items) {
        ++ends[(item.key - least) >> shift];
    }
    std::uint32_t fullest = 0;
    for (std::uint32_t total = 0; std::uint32_t& end : ends) {
        fullest = std::max(fullest, end);
        total += std::exchange(end, total);
    }
    for (const Item& item : items) {
        spare[ends[(item.key - least) >> shift]++] = item;
    }
    for (std::size_t bin = 0, begin = 0; fullest > crowd && shift > 0 && bin < ends.size(); begin = ends[bin++]) {
        if (ends[bin] - begin > crowd) {
            radix_sort(std::span(spare + begin, spare + ends[bin]), items.data() + begin);
        }
    }
    insertion_sort(spare, items);
}

}  // namespace gantry::cpu
