#include <windows.h>
// It needs windows.h first.
#include <shellapi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>

#include "base/error.hpp"
#include "base/path.hpp"
#include "cli/process.hpp"
#include "loader/os.hpp"

namespace gantry::cli {
namespace {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

std::atomic<bool> caught_interrupt = false;

void check(bool succeeded) {
    if (!succeeded) {
        fail(Fault::run_failed, "cannot start a worker process: ",
             std::system_category().message(static_cast<int>(GetLastError())));
    }
}

void send_all(HANDLE pipe, std::string_view bytes) {
    DWORD sent = 0;
    while (!bytes.empty() &&
           WriteFile(pipe, bytes.data(), static_cast<DWORD>(bytes.size()), &sent, nullptr)) {
        bytes.remove_prefix(sent);
    }
}

std::string receive_some(HANDLE pipe) {
    std::array<char, 16384> bytes;
    DWORD size = 0;
    return {bytes.data(), ReadFile(pipe, bytes.data(), bytes.size(), &size, nullptr) ? size : 0};
}

std::intptr_t inheritable(const Handle& handle) {
    check(SetHandleInformation(handle.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT));
    return reinterpret_cast<std::intptr_t>(handle.get());
}

BOOL WINAPI note_interrupt(DWORD /*event*/) {
    caught_interrupt = true;
    return TRUE;
}

// Spares the supervisor the wait for a crash dialog or a debugger.
LONG WINAPI end_on_crash(EXCEPTION_POINTERS* crash) {
    end_at_once(static_cast<int>(crash->ExceptionRecord->ExceptionCode));
}

}  // namespace

std::vector<std::string> start_process(int /*count*/, char** /*arguments*/) {
    SetConsoleOutputCP(CP_UTF8);
    const HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    if (DWORD mode = 0; GetConsoleMode(errors, &mode)) {
        SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    int count = 0;
    wchar_t** const wide = CommandLineToArgvW(GetCommandLineW(), &count);
    std::vector<std::string> arguments;
    for (int i = 1; i < count; ++i) {
        arguments.push_back(to_utf8(wide[i]));
    }
    LocalFree(wide);
    return arguments;
}

void set_default_variable(const char* name, const char* value) {
    if (os::environment(name).empty()) {
        _putenv_s(name, value);
    }
}

int terminal_width() {
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen)) {
        return 0;
    }
    return screen.srWindow.Right - screen.srWindow.Left + 1;
}

void catch_interrupts() { SetConsoleCtrlHandler(note_interrupt, TRUE); }

bool interrupted() { return caught_interrupt; }

void end_as_interrupted() { end_at_once(static_cast<int>(STATUS_CONTROL_C_EXIT)); }

void end_at_once(int code) {
    TerminateProcess(GetCurrentProcess(), static_cast<UINT>(code));
    std::abort();
}

struct WorkerProcess::State {
    struct Pipe {
        Pipe() {
            HANDLE ends[2];
            check(CreatePipe(&ends[0], &ends[1], nullptr, 0));
            reader.reset(ends[0]);
            writer.reset(ends[1]);
        }

        Handle reader{nullptr, CloseHandle};
        Handle writer{nullptr, CloseHandle};
    };

    Pipe to_worker;
    Pipe from_worker;
    Handle process{nullptr, CloseHandle};
    std::future<std::string> reading;  // An anonymous pipe cannot be read with a timeout.
};

WorkerProcess::WorkerProcess() : state_(std::make_unique<State>()) {
    const std::string ends =
        text(inheritable(state_->to_worker.reader), ' ', inheritable(state_->from_worker.writer));
    check(SetEnvironmentVariableA(channel_variable, ends.c_str()));
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    startup.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
    startup.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    PROCESS_INFORMATION started{};
    std::wstring command = GetCommandLineW();
    check(CreateProcessW(os::file_at(&caught_interrupt).c_str(), command.data(), nullptr, nullptr,
                         TRUE, 0, nullptr, nullptr, &startup, &started));
    CloseHandle(started.hThread);
    state_->process.reset(started.hProcess);
    state_->to_worker.reader.reset();
    state_->from_worker.writer.reset();
}

WorkerProcess::~WorkerProcess() { reap(); }

void WorkerProcess::send(std::string_view bytes) {
    send_all(state_->to_worker.writer.get(), bytes);
}

std::optional<std::string> WorkerProcess::receive(Clock::time_point deadline) {
    constexpr std::chrono::milliseconds longest_wait{50};
    if (!state_->reading.valid()) {
        state_->reading =
            std::async(std::launch::async, receive_some, state_->from_worker.reader.get());
    }
    if (state_->reading.wait_until(std::min(deadline, Clock::now() + longest_wait)) ==
        std::future_status::timeout) {
        return "";
    }
    std::string bytes = state_->reading.get();
    return bytes.empty() ? std::nullopt : std::optional(std::move(bytes));
}

void WorkerProcess::hang_up() { state_->to_worker.writer.reset(); }

std::string WorkerProcess::reap() {
    // A worker's pipe closes a moment before it has an exit code.
    constexpr DWORD grace_ms = 200;
    const HANDLE process = state_->process.get();
    if (WaitForSingleObject(process, grace_ms) == WAIT_TIMEOUT) {
        TerminateProcess(process, 1);
        WaitForSingleObject(process, INFINITE);
    }
    DWORD code = 0;
    GetExitCodeProcess(process, &code);
    return text("crashed (", code == STATUS_ACCESS_VIOLATION ? "access violation, " : "",
                "exit code 0x", std::hex, std::uppercase, code, ')');
}

std::optional<SupervisorChannel> SupervisorChannel::find() {
    std::istringstream ends(os::environment(channel_variable));
    std::intptr_t in = 0;
    std::intptr_t out = 0;
    if (!(ends >> in >> out)) {
        return std::nullopt;
    }
    for (const std::intptr_t end : {in, out}) {
        SetHandleInformation(reinterpret_cast<HANDLE>(end), HANDLE_FLAG_INHERIT, 0);
    }
    SetEnvironmentVariableA(channel_variable, nullptr);
    catch_interrupts();
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetUnhandledExceptionFilter(end_on_crash);
    // Drivers open libraries by bare name, so the current directory must be out of the search.
    SetDllDirectoryW(L"");
    return SupervisorChannel(in, out);
}

void SupervisorChannel::send(std::string_view bytes) const {
    send_all(reinterpret_cast<HANDLE>(out_), bytes);
}

std::string SupervisorChannel::receive() const {
    return receive_some(reinterpret_cast<HANDLE>(in_));
}

}  // namespace gantry::cli
