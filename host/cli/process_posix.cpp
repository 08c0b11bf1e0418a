#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "cli/process.hpp"
#include "loader/names.hpp"
#include "loader/os.hpp"

namespace gantry::cli {
namespace {

constexpr std::array interrupts = {SIGINT, SIGTERM, SIGHUP};

char** own_arguments = nullptr;
volatile std::sig_atomic_t caught_signal = 0;

void send_all(int socket, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t sent = write(socket, bytes.data(), bytes.size());
        if (sent < 0 && errno != EINTR) {
            return;  // The other end is gone, which its reader will notice.
        }
        bytes.remove_prefix(std::max<ssize_t>(sent, 0));
    }
}

std::string receive_some(int socket) {
    std::array<char, 16384> bytes;
    for (;;) {
        const ssize_t size = read(socket, bytes.data(), bytes.size());
        if (size >= 0 || errno != EINTR) {
            return {bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
        }
    }
}

// Drivers open libraries by bare name, so the current directory must be out of the search.
std::vector<std::string> worker_environment(int channel) {
    const std::string search = text(os::library_path_variable, '=');
    std::vector<std::string> entries{text(channel_variable, '=', channel)};
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (!std::string_view(*entry).starts_with(search)) {
            entries.emplace_back(*entry);
        }
    }
    const FolderList folders = split_folders(os::environment(os::library_path_variable));
    if (!folders.absolute.empty()) {
        const std::vector<std::string> names(folders.absolute.begin(), folders.absolute.end());
        entries.push_back(search + joined(names, ":"));
    }
    return entries;
}

[[noreturn]] void fail_to_start(int error) {
    fail(Fault::run_failed, "cannot start a worker process: ", std::strerror(error));
}

std::string signal_name(int number) {
    switch (number) {
        case SIGSEGV: return "SIGSEGV";
        case SIGABRT: return "SIGABRT";
        case SIGBUS: return "SIGBUS";
        case SIGFPE: return "SIGFPE";
        case SIGILL: return "SIGILL";
        case SIGKILL: return "SIGKILL, which the system sends when memory runs out";
        default: return text("signal ", number);
    }
}

}  // namespace

std::vector<std::string> start_process(int count, char** arguments) {
    own_arguments = arguments;
    // A closed pipe or a limit on file size is then an error of the write.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGCHLD, SIG_DFL);
    // Each output stays open until all are written.
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = std::clamp<rlim_t>(1 << 16, files.rlim_cur, files.rlim_max);
        setrlimit(RLIMIT_NOFILE, &files);
    }
    return {arguments + std::min(count, 1), arguments + count};
}

void set_default_variable(const char* name, const char* value) { setenv(name, value, 0); }

int terminal_width() {
    constexpr int usual_width = 80;
    winsize size{};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) {
        return 0;
    }
    return size.ws_col == 0 ? usual_width : size.ws_col;
}

void catch_interrupts() {
    for (const int number : interrupts) {
        // nohup and a shell's background jobs ask for some to be ignored.
        if (std::signal(number, [](int caught) { caught_signal = caught; }) == SIG_IGN) {
            std::signal(number, SIG_IGN);
        }
    }
}

bool interrupted() { return caught_signal != 0; }

void end_as_interrupted() {
    std::signal(caught_signal, SIG_DFL);
    std::raise(caught_signal);
    end_at_once(128 + caught_signal);
}

void end_at_once(int code) { _exit(code); }

struct WorkerProcess::State {
    pid_t id = 0;
    int socket = -1;
};

WorkerProcess::WorkerProcess() : state_(std::make_unique<State>()) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        fail_to_start(errno);
    }
    // The copy is inherited, and is clear of the standard streams even if they are closed.
    const int inherited = fcntl(ends[1], F_DUPFD, STDERR_FILENO + 1);
    close(ends[1]);
    std::vector<std::string> entries = worker_environment(inherited);
    std::vector<char*> environment(entries.size() + 1);
    std::ranges::transform(entries, environment.begin(), [](auto& entry) { return entry.data(); });
    const int error = posix_spawn(&state_->id, os::file_at(&own_arguments).c_str(), nullptr,
                                  nullptr, own_arguments, environment.data());
    close(inherited);
    if (error != 0) {
        close(ends[0]);
        fail_to_start(error);
    }
    state_->socket = ends[0];
}

WorkerProcess::~WorkerProcess() {
    if (state_->id != 0) {
        reap();
    }
    close(state_->socket);
}

void WorkerProcess::send(std::string_view bytes) { send_all(state_->socket, bytes); }

std::optional<std::string> WorkerProcess::receive(Clock::time_point deadline) {
    // An interrupt that comes just before the wait is noticed after this long.
    constexpr std::int64_t longest_wait_ms = 200;
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    pollfd wanted{state_->socket, POLLIN, 0};
    if (poll(&wanted, 1, std::clamp<std::int64_t>(left.count(), 0, longest_wait_ms)) <= 0) {
        return "";
    }
    std::string bytes = receive_some(state_->socket);
    return bytes.empty() ? std::nullopt : std::optional(std::move(bytes));
}

void WorkerProcess::hang_up() { shutdown(state_->socket, SHUT_WR); }

std::string WorkerProcess::reap() {
    // A process that is already ending keeps the status that it had.
    const pid_t id = std::exchange(state_->id, 0);
    kill(id, SIGKILL);
    int status = 0;
    while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
    }
    return WIFSIGNALED(status) ? text("crashed (", signal_name(WTERMSIG(status)), ')')
                               : text("crashed (it exited with code ", WEXITSTATUS(status), ')');
}

std::optional<SupervisorChannel> SupervisorChannel::find() {
    const std::string number = os::environment(channel_variable);
    if (number.empty()) {
        return std::nullopt;
    }
    const int socket = std::stoi(number);
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    unsetenv(channel_variable);
    for (const int interrupt : interrupts) {
        std::signal(interrupt, SIG_IGN);
    }
    return SupervisorChannel(socket, socket);
}

void SupervisorChannel::send(std::string_view bytes) const { send_all(out_, bytes); }

std::string SupervisorChannel::receive() const { return receive_some(in_); }

}  // namespace gantry::cli
