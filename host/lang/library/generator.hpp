// Random numbers. Each element is a function of the seed, the number of the call and its own
// position, so that a draw fuses with its users and is the same on every device.
#pragma once

#include "lang/library/term.hpp"
#include "lang/values/session.hpp"
#include "lang/values/value.hpp"

namespace gantry::lang::library {

class Generator : public Object, public std::enable_shared_from_this<Generator> {
public:
    Generator();

    [[nodiscard]] std::string description() const override { return "a random generator"; }
    Value attribute(const std::string& name) override;

    // With None, from the system's entropy.
    void seed(const Value& seed);

    // Without dimensions, these two give a constant, and keep the loops around them from folding.
    Term uniform(const Shape& shape, DType type);
    Term normal(const Shape& shape, DType type);
    // From 0 to `greatest`, as uint64.
    Term up_to(const Shape& shape, const Term& greatest);

private:
    using Words = std::array<Term, 4>;

    Scalar next_call();
    Words next_words(const Shape& shape);
    std::array<std::uint32_t, 4> next_words_on_host();
    Term next_floats(const Shape& shape, DType type, Term (*make)(const Words&, DType));
    [[nodiscard]] Term key_for(std::int64_t count) const;

    Counter seed_ = session().make_counter();
    Counter calls_ = session().make_counter();
    bool has_entropy_ = false;
};

}  // namespace gantry::lang::library
