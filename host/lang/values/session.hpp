// What the values and functions of a running program share, and their way to the device.
#pragma once

#include <functional>
#include <string_view>
#include <unordered_map>

#include "lang/syntax/source.hpp"
#include "lang/values/array.hpp"
#include "lang/values/checks.hpp"

namespace gantry::lang {

// What a program needs of whoever runs it.
class Backend {
public:
    using Prepare = std::function<ProgramPtr(Device&)>;

    virtual ~Backend() = default;

    virtual Device& device() = 0;
    // False in a forecast, which reads nothing that it can do without, such as what is printed.
    [[nodiscard]] virtual bool has_data() const = 0;
    // Turns each of these into a buffer node whose elements are on the device.
    virtual void compute(const graph::Nodes& roots) = 0;
    // Calls `prepare` once for each distinct key, and keeps the program. Null if `prepare` gives
    // null or the plugin answers GANTRY_UNSUPPORTED.
    virtual ProgramPtr prepared(const std::string& key, const Prepare& prepare) = 0;

    virtual void print(std::string_view text) = 0;
    virtual void save(const std::string& name, const HostArray& frame) = 0;
    virtual void progress(std::int64_t done, std::int64_t total) = 0;
};

class Trace;

// A number that changes as the program runs but lives in no variable, such as how many draws a
// random generator has made. Loops carry it as they do a variable.
using Counter = std::shared_ptr<Scalar>;

class Session {
public:
    // It is this thread's session() for as long as it lives, and must outlive every value.
    Session(Backend& backend, const Source& source, bool fuse);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    [[nodiscard]] Backend& backend() const { return backend_; }
    [[nodiscard]] bool fuses() const { return fuse_; }

    // Use these rather than the backend's: they keep the loops around them from being folded.
    void print(std::string_view text);
    void save(const std::string& name, const HostArray& frame);

    // Makes the run fail with `problem`, at the present place, if any of the bools in `failed` is
    // true. It does not wait for the device: the error comes when something is next read from it.
    void fail_if_any(const graph::NodePtr& failed, const std::string& problem);

    // Until it is called with null, failures of that shape count only where the mask holds.
    void check_only_where(graph::NodePtr mask) { checked_where_ = std::move(mask); }

    // The node behind any placeholders, whose loops then fold only if they leave it unchanged.
    graph::NodePtr settled(const graph::NodePtr& node);
    // The element of a node that has just one.
    gantry_scalar element(const graph::NodePtr& node);
    // The node's elements on the device.
    BufferPtr buffer(const graph::NodePtr& node);
    // Computes `wanted`, and with it every array that is worth keeping.
    void compute(graph::Nodes wanted = {});
    // Ends the program: computes its outputs, once every variable has been let go of.
    void finish(const graph::Nodes& outputs);
    // Bounds the memory of the graph in a long program that never reads from the device.
    void compute_if_backed_up() {
        if (stamp_.next_serial - computed_up_to_ > most_pending_nodes) {
            compute_unless_tracing();
        }
    }

    // A loop over single elements is quicker on the host than as launches. While the session works
    // there, no loop is traced, and a NumPy scalar that is still on the device is fetched when it
    // is read. The next use of a whole array ends that.
    [[nodiscard]] bool works_on_host() const { return works_on_host_; }
    [[nodiscard]] bool may_work_on_host() const { return fuse_ && backend_.has_data(); }
    void start_on_host();
    // Call before reading that many scalars: fetching them is quicker than a kernel for each.
    void expect_scalars(std::size_t count);
    void stop_on_host() {
        works_on_host_ = false;
        element_steps_ = 0;
    }
    void note_array_use() {
        ++array_uses_;
        stop_on_host();
    }
    [[nodiscard]] std::int64_t array_uses() const { return array_uses_; }
    // Steps of loops since the last use of a whole array, with those that are sure to follow.
    [[nodiscard]] std::int64_t element_steps() const { return element_steps_; }
    void add_element_steps(std::int64_t steps) { element_steps_ += steps; }

    Counter make_counter();
    // State of the library that lasts for one run, such as np.random's generator. Made on first
    // use.
    template <typename State>
    State& state() {
        static const char key = 0;
        auto& held = states_[&key];
        if (!held) {
            held = std::make_shared<State>();
        }
        return *static_cast<State*>(held.get());
    }

    // Where the program is.
    [[nodiscard]] Place place() const { return place_; }
    void move_to(Place place) {
        place_ = place;
        stamp_.line = place.line;
    }

    // Gives up folding the loops under way, because this step did what a folded one cannot.
    void abandon_traces();
    // Whether the finished run was one plan that depends only on the inputs' types and shapes.
    [[nodiscard]] bool is_repeatable() const { return is_repeatable_; }
    void forbid_replay() { is_repeatable_ = false; }
    // What a repetition of that plan must check.
    [[nodiscard]] const Checks& checks() const { return checks_; }
    [[nodiscard]] const BufferPtr& final_mark() const { return final_mark_; }
    // The loops being traced, outermost first.
    [[nodiscard]] const std::vector<Trace*>& traces() const { return traces_; }

private:
    friend class Storage;
    friend class Trace;
    friend class List;

    // How many nodes may wait: enough to fuse across many statements, and few enough that planning
    // stays quick. A loop being traced gets more, since computing would end the trace.
    static constexpr std::int64_t most_pending_nodes = 2000;
    static constexpr std::int64_t most_traced_nodes = 12000;

    void end_traces();
    void compute_unless_tracing();
    void raise_failed_check();

    Backend& backend_;
    bool fuse_;
    bool is_repeatable_ = true;
    Session* outer_;
    graph::Stamp& stamp_;
    Place place_;
    std::int64_t computed_up_to_;  // A node serial.

    std::vector<Storage*> pending_;  // Those that may hold a node that is not yet computed.
    bool works_on_host_ = false;
    std::int64_t array_uses_ = 0;
    std::int64_t element_steps_ = 0;
    std::vector<Trace*> traces_;
    std::int64_t last_trace_serial_ = 0;
    std::vector<std::weak_ptr<Scalar>> counters_;
    std::unordered_map<const void*, std::function<void()>> edited_lists_;  // How to empty each.
    std::map<const void*, std::shared_ptr<void>> states_;

    Checks checks_;
    graph::NodePtr checked_where_;
    StoragePtr failed_check_;  // Holds the mark of the first check that failed, or 0.
    BufferPtr final_mark_;     // Where the last plan left that, if it checked anything.
};

Session& session();

}  // namespace gantry::lang
