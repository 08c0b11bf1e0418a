#pragma once

#include <array>

#include "base/number.hpp"
#include "graph/node.hpp"

namespace gantry::lang {

enum class NumberKind { boolean, integer, real, complex };

inline NumberKind kind_of(const Number& number) {
    constexpr std::array kinds = {NumberKind::boolean, NumberKind::integer, NumberKind::integer,
                                  NumberKind::real, NumberKind::complex};
    return kinds[number.index()];
}

// A pure function of Python numbers, which refuses what Python would. One that takes a single
// number ignores the second.
using NumberFunction = Number (*)(const Number&, const Number&);

// A Python number in a running program. While a loop is traced, a number that changes from step
// to step also has a place on that loop's tape, so the loop can be folded without being run.
class Scalar {
public:
    Scalar() = default;
    explicit Scalar(Number number) : number_(number) {}

    // Quicker than assigning a whole new one.
    template <typename Alternative>
    void set(Alternative number) {
        number_ = number;
        tape_ = 0;
    }

    // The result stays on the tape if an operand is.
    static Scalar compute(NumberFunction function, const Scalar& a, const Scalar& b);
    static Scalar compute(NumberFunction function, const Scalar& a) {
        return compute(function, a, a);
    }

    [[nodiscard]] NumberKind kind() const { return kind_of(number_); }
    [[nodiscard]] bool exceeds_int64() const {
        return std::holds_alternative<std::uint64_t>(number_);
    }
    // Whether it may be another number in the next step of a loop.
    [[nodiscard]] bool varies() const { return tape_ != 0 && is_on_open_tape(); }

    // Reading a number that varies folds the loop only over the steps in which it stays the same.
    // So prefer `compute` and `node`, and do not read a number just to find a shortcut.
    [[nodiscard]] const Number& read() const {
        if (tape_ != 0) {
            pin();
        }
        return number_;
    }

    // As a 0-d node of a real type; of a complex number, the real part. Converts as assigning to
    // an array does, and so refuses an integer that the type cannot hold.
    [[nodiscard]] graph::NodePtr node(DType type) const;
    [[nodiscard]] Scalar imaginary_part() const;

private:
    friend class Tape;

    [[nodiscard]] bool is_on_open_tape() const;
    void pin() const;

    Number number_;
    std::int64_t tape_ = 0;  // Its serial; 0 for none.
    int entry_ = 0;
};

// start + count * step, for positions and offsets that are known to fit in int64.
Scalar advance(const Scalar& start, const Scalar& count, std::int64_t step = 1);

}  // namespace gantry::lang
