// Folds a loop by watching it. One step runs for real while a Trace looks on. If that step left
// the program as it found it, but for the contents of arrays, numbers on the tape and items
// appended to lists, then the following steps would build the same graph, and a loop node stands
// for them all. If not, nothing has to be undone: the step has simply been run.
#pragma once

#include <optional>
#include <vector>

#include "lang/values/appends.hpp"

namespace gantry::lang {

class Session;

using Variable = std::optional<Value>;

class Trace {
public:
    // `variables` are all those that the step may bind. The session must not work on the host.
    explicit Trace(const std::vector<Variable*>& variables);
    Trace(const Trace&) = delete;
    Trace& operator=(const Trace&) = delete;
    ~Trace();

    // Call when the step is over. Does as many more of it as it can, up to `most_steps` in all,
    // and returns how many are then done: 1 if the loop does not fold.
    std::int64_t fold(std::int64_t most_steps);

    // Ends the watch, and the chance to fold.
    void abandon();
    [[nodiscard]] bool is_abandoned() const { return abandoned_; }

    [[nodiscard]] std::int64_t serial() const { return serial_; }
    Tape& tape() { return tape_; }
    Appends& appends() { return appends_; }
    // Called when the step first touches storage that is older than it.
    void adopt(Storage& storage);
    [[nodiscard]] std::int64_t adopted_bytes() const;
    // The step's path depends on the value of this open node, which may belong to another trace.
    void rest_on(const graph::Node& node);

private:
    // What a variable held as the step began. Arrays are held weakly, so that they die as usual.
    struct Before {
        Variable* variable;
        Variable other;  // Anything but an array.
        std::weak_ptr<Storage> real, imaginary;
        std::optional<graph::Layout> layout;
        Shape storage_shape;
        DType dtype = DType::boolean;
        bool is_scalar = false, is_writable = false;
    };
    struct Adopted {
        std::weak_ptr<Storage> storage;
        graph::NodePtr placeholder;
    };
    // The next step uses `to` where this one used `from`.
    struct Succession {
        std::weak_ptr<Storage> from;
        Storage* to;
        long references = 0;  // From the variables.
    };

    static bool add_succession(std::vector<Succession>& successions,
                               const std::weak_ptr<Storage>& from, Storage* to);
    static bool keeps_its_form(const Before& before, std::vector<Succession>& successions);
    [[nodiscard]] std::optional<std::vector<Succession>> find_successions() const;
    graph::NodePtr placeholder_for(const Succession& succession);
    [[nodiscard]] std::vector<Scalar*> carried_numbers() const;

    Session& session_;
    std::int64_t serial_;
    std::int64_t first_node_serial_;
    bool abandoned_ = false;
    bool can_fold_ = true;
    Tape tape_;
    Appends appends_;
    std::vector<Before> before_;
    std::vector<std::shared_ptr<Scalar>> counters_;
    std::vector<Adopted> adopted_;
    std::vector<const graph::Node*> rested_on_;
};

}  // namespace gantry::lang
