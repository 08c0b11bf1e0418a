// Elements become unsigned keys of the same order. A long row is first dealt, by all threads, into
// buckets of about equal size that fit in the cache.
#include <numeric>
#include <utility>

#include "gantry/plugin.hpp"
#include "library/library.hpp"
#include "library/radix_sort.hpp"

namespace gantry::cpu {
namespace {

constexpr std::int64_t longest_short_row = 1 << 15;
constexpr std::int64_t bucket_length = 1 << 12;
constexpr std::int64_t most_buckets = 1024;
constexpr std::int64_t samples_per_bucket = 16;
constexpr int table_bits = 16;
constexpr double nanoseconds_per_element = 5;

template <typename Bits>
struct Bare {
    Bits key;

    static Bare of(Bits key, std::int64_t /*position*/) { return {key}; }
};

template <typename Bits>
struct Placed {
    Bits key;
    std::uint32_t position;

    static Placed of(Bits key, std::int64_t position) {
        return {key, static_cast<std::uint32_t>(position)};
    }
};

// Both zeros get one key, and so do all NaNs.
template <typename Bits>
class Order {
public:
    explicit Order(gantry_type type)
        : is_float_(gantry_type_is_float(type) != 0),
          flip_(gantry_type_is_signed(type) != 0 ? sign : 0) {}

    [[nodiscard]] Bits key_of(Bits element) const {
        if (!is_float_) {
            return element ^ flip_;
        }
        const Bits size = element & ~sign;
        const Bits is_nan = spread_sign(infinity - size);
        return (nan_key & is_nan) | ((sign + negated_if(element, size)) & ~is_nan);
    }

    [[nodiscard]] Bits element_of(Bits key) const {
        return is_float_ ? negated_if(~key, key - sign) | (~key & sign) : key ^ flip_;
    }

    // Not zero for a NaN and for -0.0, which element_of() may not give back.
    [[nodiscard]] Bits lost_bits(Bits element) const {
        const Bits size = element & ~sign;
        return is_float_ ? ((infinity - size) | (element & (size - 1))) & sign : 0;
    }

    // Puts the row's own zeros and NaNs, in their order, into the sorted one.
    void restore(std::span<const Bits> row, Bits* sorted) const {
        const auto count_below = [&](Bits key) {
            return std::ranges::count_if(row, [&](Bits each) { return key_of(each) < key; });
        };
        for (const Bits key : {sign, nan_key}) {
            std::ranges::copy_if(row, sorted + count_below(key),
                                 [&](Bits each) { return key_of(each) == key; });
        }
    }

private:
    static constexpr Bits sign = Bits{1} << ((8 * sizeof(Bits)) - 1);
    static constexpr Bits infinity =
        static_cast<Bits>(sizeof(Bits) == 4 ? 0x7f800000 : 0x7ff0000000000000);
    static constexpr Bits nan_key = sign + infinity + 1;

    // Masks take the place of branches, which would keep loops from being vectorised.
    static Bits spread_sign(Bits bits) { return Bits{0} - (bits >> ((8 * sizeof(Bits)) - 1)); }

    static Bits negated_if(Bits signed_bits, Bits value) {
        const Bits mask = spread_sign(signed_bits);
        return (value ^ mask) - mask;
    }

    bool is_float_;
    Bits flip_;
};

// Maps keys to buckets in order, by a table over the range of a sample.
template <typename Bits>
class Buckets {
public:
    Buckets(std::span<const Bits> row, const Order<Bits>& order)
        : count(std::min(std::ssize(row) / bucket_length, most_buckets)) {
        std::vector<Bare<Bits>> sample(2 * count * samples_per_bucket);
        const std::span taken(sample.data(), sample.size() / 2);
        for (std::size_t at = 0; at < taken.size(); ++at) {
            // Steps of the golden ratio fall in with no period of the data.
            taken[at].key = order.key_of(row[((at * 0x9e3779b9 & UINT32_MAX) * row.size()) >> 32]);
        }
        radix_sort(taken, taken.data() + taken.size());
        least_ = taken[samples_per_bucket - 1].key;
        most_ = taken[taken.size() - samples_per_bucket].key;
        shift_ = std::max<int>(std::bit_width(most_ - least_), table_bits) - table_bits;
        table_.resize(digit_of(most_) + 1);
        for (std::int64_t bucket = 1; bucket < count; ++bucket) {
            ++table_[digit_of(taken[bucket * samples_per_bucket].key)];
        }
        std::partial_sum(table_.begin(), table_.end(), table_.begin());
    }

    // Small enough to copy into a loop's registers.
    [[nodiscard]] auto finder() const {
        return [least = least_, most = most_, shift = shift_, table = table_.data()](Bits key) {
            return table[(std::min(std::max(key, least), most) - least) >> shift];
        };
    }

    const std::int64_t count;

private:
    [[nodiscard]] std::size_t digit_of(Bits key) const { return (key - least_) >> shift_; }

    Bits least_, most_;
    int shift_;
    std::vector<std::uint16_t> table_;
};

template <typename Bits, typename Item>
class Sort final : public Program {
public:
    explicit Sort(const gantry_sort& shape)
        : rows_(shape.rows), length_(shape.length), order_(shape.type) {
        buffer_count = 2;
        if (length_ > longest_short_row) {
            workspace_bytes = (gives_positions ? 2 : 1) * length_ * sizeof(Item);
        }
    }

    void run(const Launch& launch) override {
        const auto row = [&](std::int64_t at) {
            return Row(reinterpret_cast<const Bits*>(launch.buffers[0]) + (at * length_), length_);
        };
        const auto result = [&](std::int64_t at) {
            return reinterpret_cast<Result*>(launch.buffers[1]) + (at * length_);
        };
        if (length_ > longest_short_row) {
            for (std::int64_t at = 0; at < rows_; ++at) {
                sort_long(launch.pool, row(at), result(at),
                          reinterpret_cast<Item*>(launch.buffers[2]));
            }
            return;
        }
        const std::int64_t group = divide_up(bucket_length, length_);
        launch.pool.run(divide_up(rows_, group),
                        static_cast<double>(rows_ * length_) * nanoseconds_per_element,
                        [&](std::int64_t task, int worker) {
                            auto* const scratch = reinterpret_cast<Item*>(
                                launch.pool.scratch(worker, 2 * length_ * sizeof(Item)));
                            for (std::int64_t at = task * group;
                                 at < std::min((task + 1) * group, rows_); ++at) {
                                sort_short(row(at), result(at), scratch);
                            }
                        });
    }

private:
    static constexpr bool gives_positions = std::is_same_v<Item, Placed<Bits>>;
    using Result = std::conditional_t<gives_positions, std::int64_t, Bits>;
    using Row = std::span<const Bits>;

    void finish(std::span<Item> items, Item* spare, Result* result) const {
        radix_sort(items, spare);
        if constexpr (gives_positions) {
            std::ranges::transform(items, result, &Item::position);
        } else {
            std::ranges::transform(items, result, [order = order_](const Item& item) {
                return order.element_of(item.key);
            });
        }
    }

    void restore(Row row, Result* result) const {
        if constexpr (!gives_positions) {
            order_.restore(row, result);
        }
    }

    void sort_short(Row row, Result* result, Item* scratch) const {
        const Order<Bits> order = order_;  // No store can change this copy.
        Bits lost = 0;
        for (std::int64_t at = 0; at < std::ssize(row); ++at) {
            scratch[at] = Item::of(order.key_of(row[at]), at);
            lost |= order.lost_bits(row[at]);
        }
        finish({scratch, row.size()}, scratch + length_, result);
        if (lost != 0) {
            restore(row, result);
        }
    }

    // Returns where each bucket ends.
    std::vector<std::uint32_t> deal(ThreadPool& pool, Row row, Item* items,
                                    std::atomic<bool>& has_lost) const {
        const Buckets<Bits> buckets(row, order_);
        const std::int64_t parts = std::min<std::int64_t>(4 * pool.threads(), buckets.count);
        const double nanoseconds = static_cast<double>(length_) * nanoseconds_per_element;
        std::vector<std::vector<std::uint32_t>> places(parts,
                                                       std::vector<std::uint32_t>(buckets.count));
        const auto bucket_of = buckets.finder();
        const auto start_of = [&](std::int64_t part) { return length_ * part / parts; };
        pool.run(parts, nanoseconds, [&](std::int64_t part, int /*worker*/) {
            Bits lost = 0;
            const auto find = [&lost, row, order = order_, bucket_of](std::size_t at) {
                lost |= order.lost_bits(row[at]);
                return bucket_of(order.key_of(row[at]));
            };
            in_batches(start_of(part), start_of(part + 1), find,
                       [counts = places[part].data()](std::size_t bucket) { ++counts[bucket]; });
            if (lost != 0) {
                has_lost = true;
            }
        });
        std::uint32_t total = 0;
        for (std::int64_t bucket = 0; bucket < buckets.count; ++bucket) {
            for (std::vector<std::uint32_t>& each : places) {
                total += std::exchange(each[bucket], total);
            }
        }
        const auto item_at = [row, order = order_](std::size_t at) {
            return Item::of(order.key_of(row[at]), at);
        };
        pool.run(parts, nanoseconds, [&](std::int64_t part, int /*worker*/) {
            scatter<true>(
                start_of(part), start_of(part + 1), item_at,
                [=](const Item& item) { return bucket_of(item.key); }, places[part].data(), items);
        });
        return places.back();
    }

    void sort_long(ThreadPool& pool, Row row, Result* result, Item* workspace) const {
        Item* const items = gives_positions ? workspace + length_ : reinterpret_cast<Item*>(result);
        std::atomic<bool> has_lost;
        const std::vector<std::uint32_t> ends = deal(pool, row, items, has_lost);
        pool.run(std::ssize(ends), static_cast<double>(length_) * nanoseconds_per_element,
                 [&](std::int64_t bucket, int worker) {
                     const std::size_t begin = bucket == 0 ? 0 : ends[bucket - 1];
                     const std::span bucket_items(items + begin, items + ends[bucket]);
                     auto* const scratch = reinterpret_cast<Item*>(
                         pool.scratch(worker, longest_short_row * sizeof(Item)));
                     if (!bucket_items.empty()) {
                         finish(bucket_items,
                                std::ssize(bucket_items) <= longest_short_row ? scratch
                                                                              : workspace + begin,
                                result + begin);
                     }
                 });
        if (has_lost) {
            restore(row, result);
        }
    }

    std::int64_t rows_;
    std::int64_t length_;
    Order<Bits> order_;
};

template <typename Bits>
ProgramPtr sort_of(const gantry_sort& sort) {
    if (sort.positions != 0) {
        return std::make_unique<Sort<Bits, Placed<Bits>>>(sort);
    }
    return std::make_unique<Sort<Bits, Bare<Bits>>>(sort);
}

}  // namespace

ProgramPtr prepare_sort(const gantry_sort& sort) {
    if (sort.length > UINT32_MAX) {
        throw plugin::Failure(GANTRY_UNSUPPORTED, "a row to sort has 2^32 elements or more");
    }
    return gantry_type_bytes(static_cast<gantry_type>(sort.type)) == 4
               ? sort_of<std::uint32_t>(sort)
               : sort_of<std::uint64_t>(sort);
}

}  // namespace gantry::cpu
