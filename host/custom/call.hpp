// One call of a kernel or of a plugin's function, with its arguments checked.
#pragma once

#include "custom/signature.hpp"
#include "devices/watch.hpp"
#include "lang/values/value.hpp"
#include "runtime/program.hpp"

namespace gantry::custom {

class Call {
public:
    // Refuses arguments that do not fit. `signature` must outlive it.
    Call(std::string name, const Signature& signature, const lang::Arguments& arguments);

    // Null if there is none of that name.
    [[nodiscard]] const lang::Value* argument(std::string_view name) const;
    // How many elements each array has.
    [[nodiscard]] std::vector<gantry_scalar> counts() const;

    // Launches `program` on the arrays, with the numbers and then `more` as its scalars.
    void launch(ProgramPtr program, const std::vector<gantry_scalar>& more) const;

private:
    void check(const Parameter& parameter, const lang::Value& value);

    std::string name_;
    const Signature& signature_;
    lang::Values values_;
    std::vector<gantry_scalar> numbers_;
};

// `gantry check` runs a program on a device that is none, where a launch has only to be counted.
inline bool is_dry(const Device& device) { return device.handle() == nullptr; }
inline ProgramPtr stand_in() { return std::make_shared<Program>(); }

using Launch = decltype(Program::host_call);

// Waits for the device on both sides of `launch`, so that a fault or a crash is known to be that
// of `culprit`. That ends the run, where one of the device would move it to the next.
ProgramPtr watched(Device& device, const Watch& watch, const std::string& culprit, Launch launch);

}  // namespace gantry::custom
