#include "cli/supervisor.hpp"

#include <set>

#include "base/json_output.hpp"
#include "cli/terminal.hpp"
#include "gantry/gantry.h"
#include "run/failure.hpp"

namespace gantry::cli {
namespace {

Clock::time_point after(double seconds) {
    constexpr double century = 3e9;
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(
                              std::chrono::duration<double>(std::min(seconds, century)));
}

class Supervisor {
public:
    explicit Supervisor(const Limits& limits) : limits_(limits) {
        // The worker keeps the timeout too, and gives a fuller report if it is not stuck.
        constexpr double head_start = 0.2;
        if (limits.timeout) {
            deadline_ = after(*limits.timeout + head_start);
        }
    }

    Outcome run() {
        while (!done_) {
            watch_worker();
        }
        // A driver that crashed as it started might have had a device that could run the job.
        if (outcome_.code == GANTRY_NO_DEVICE && crashed_at_start_) {
            outcome_.code = GANTRY_RUN_FAILED;
        }
        return std::move(outcome_);
    }

private:
    using Assignment = std::pair<std::int64_t, std::string>;  // An item and a device.

    void watch_worker() {
        suspect_.clear();
        working_.clear();
        latest_.reset();
        unread_.clear();
        WorkerProcess worker;
        worker.send(history());
        bool alive = true;
        while (alive && !done_ && !interrupted() && Clock::now() < next_deadline()) {
            alive = listen(worker, next_deadline());
        }
        const std::string suspect = suspect_;
        if (alive) {
            dismiss(worker);
        }
        const std::string offence = worker.reap();
        if (done_) {
            return;
        }
        erase_progress(true);
        if (interrupted()) {
            give_up("interrupted");
        } else if (Clock::now() >= deadline_) {
            give_up(timeout_message(*limits_.timeout));
        } else if (alive) {
            exclude(suspect, text("did not start within ", limits_.probe_timeout.count(), " s"));
        } else if (suspect.starts_with(Watch::own_code)) {
            give_up(text(suspect, ' ', offence));
        } else if (!suspect.empty()) {
            crashed_at_start_ = true;
            exclude(suspect, offence);
        } else {
            blame_devices(offence);
        }
    }

    // Gives the worker time to remove its drafts.
    void dismiss(WorkerProcess& worker) {
        const Clock::time_point patience = after(3);
        worker.hang_up();
        while (Clock::now() < patience && listen(worker, patience)) {
        }
    }

    [[nodiscard]] Clock::time_point next_deadline() const {
        const bool is_starting = !suspect_.empty() && !suspect_.starts_with(Watch::own_code);
        return is_starting ? std::min(deadline_, probe_deadline_) : deadline_;
    }

    // False once the worker has ended.
    bool listen(WorkerProcess& worker, Clock::time_point deadline) {
        const std::optional<std::string> bytes = worker.receive(deadline);
        if (!bytes) {
            return false;
        }
        std::size_t from = unread_.size();
        unread_ += *bytes;
        for (std::size_t end = 0; (end = unread_.find('\n', from)) != std::string::npos; from = 0) {
            take(Json::parse(unread_.begin(), unread_.begin() + end));
            unread_.erase(0, end + 1);
        }
        return true;
    }

    void take(const Json& message) {
        const std::string kind = message.at(0);
        if (kind == "starting") {
            suspect_ = message.at(1);
            probe_deadline_ = after(limits_.probe_timeout.count());
        } else if (kind == "working") {
            latest_ = Assignment(message.at(1), message.at(2));
            outcome_.device = latest_->second;
            if (message.at(3)) {
                working_.insert(*latest_);
            } else {
                working_.erase(*latest_);
            }
        } else if (kind == "skipped") {
            outcome_.skipped.push_back({message.at(1), message.at(2)});
        } else if (kind == "item") {
            outcome_.items[message.at(1).at("index")] = json_text(message.at(1));
        } else {
            outcome_.code = message.at(1);
            outcome_.message = message.at(2);
            outcome_.result = message.at(3);
            done_ = true;
        }
    }

    void exclude(const std::string& suspect, const std::string& offence) {
        if (!excluded_.emplace(suspect, offence).second) {
            give_up(text(suspect, ' ', offence));
        }
    }

    // A driver's own threads can crash the process after its device's work is done.
    void blame_devices(const std::string& offence) {
        if (working_.empty() && latest_) {
            working_.insert(*latest_);
        }
        const std::size_t known = crashes_.size();
        for (const Assignment& assignment : working_) {
            crashes_.emplace(assignment, offence);
        }
        if (crashes_.size() == known) {
            give_up("the worker process " + offence);
        }
    }

    void give_up(const std::string& message) {
        outcome_.code = GANTRY_RUN_FAILED;
        outcome_.message = message;
        done_ = true;
    }

    [[nodiscard]] std::string history() const {
        Json history = {{"excluded", excluded_},
                        {"crashes", Json::array()},
                        {"ended", Json::array()},
                        {"skipped", Json::array()}};
        for (const auto& [assignment, offence] : crashes_) {
            history["crashes"].push_back(
                Json::array({assignment.first, assignment.second, offence}));
        }
        for (const auto& item : outcome_.items) {
            history["ended"].push_back(item.first);
        }
        for (const Skip& skip : outcome_.skipped) {
            history["skipped"].push_back(Json::array({skip.selector, skip.reason}));
        }
        return json_text(history) + '\n';
    }

    const Limits& limits_;
    Clock::time_point deadline_ = Clock::time_point::max();
    Outcome outcome_;
    bool done_ = false;
    bool crashed_at_start_ = false;
    std::map<std::string, std::string> excluded_;
    std::map<Assignment, std::string> crashes_;

    // Of the worker under way.
    std::string unread_;
    std::string suspect_;
    Clock::time_point probe_deadline_;
    std::set<Assignment> working_;
    std::optional<Assignment> latest_;
};

}  // namespace

Outcome supervise(const Limits& limits) {
    catch_interrupts();
    return Supervisor(limits).run();
}

}  // namespace gantry::cli
