// The system calls that the executable needs. One source file for each platform implements them.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gantry::cli {

using Clock = std::chrono::steady_clock;

// Readies the process and its terminal. Returns the arguments after the program's name, in UTF-8.
std::vector<std::string> start_process(int count, char** arguments);

// Leaves one that is set already. Call it before any thread starts.
void set_default_variable(const char* name, const char* value);

// The columns of the terminal that standard error goes to; 0 if it goes elsewhere.
int terminal_width();

// From now on, Ctrl-C and requests to end only set interrupted().
void catch_interrupts();
bool interrupted();
// Ends this process as the interrupt would have.
[[noreturn]] void end_as_interrupted();

// This program started again with the same arguments, and a channel to it.
class WorkerProcess {
public:
    WorkerProcess();
    WorkerProcess(const WorkerProcess&) = delete;
    WorkerProcess& operator=(const WorkerProcess&) = delete;
    ~WorkerProcess();

    void send(std::string_view bytes);
    // Empty if nothing comes by the deadline or an interrupt does; none once the worker has ended.
    std::optional<std::string> receive(Clock::time_point deadline);

    // Closes the channel, which asks the worker to end.
    void hang_up();
    // Kills it if it is still there. Returns how it ended, such as "crashed (SIGSEGV)".
    std::string reap();

private:
    struct State;
    std::unique_ptr<State> state_;
};

// A worker's end of that channel. Sending and receiving may be on different threads.
class SupervisorChannel {
public:
    // None unless this process is a worker, which from then on leaves interrupts to its supervisor.
    static std::optional<SupervisorChannel> find();

    void send(std::string_view bytes) const;
    // Waits. Empty once the supervisor has hung up or died.
    [[nodiscard]] std::string receive() const;

private:
    SupervisorChannel(std::intptr_t in, std::intptr_t out) : in_(in), out_(out) {}

    std::intptr_t in_;
    std::intptr_t out_;
};

// Runs no destructor or exit handler, since a driver's may crash or hang.
[[noreturn]] void end_at_once(int code);

constexpr const char* channel_variable = "GANTRY_WORKER_CHANNEL";

}  // namespace gantry::cli
