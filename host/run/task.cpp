#include "run/task.hpp"

#include <algorithm>

namespace gantry {
namespace {

bool has_launched(const Execution& execution) {
    return std::ranges::any_of(execution.kernels(),
                               [](const KernelSummary& kernel) { return kernel.launches > 0; });
}

bool timed_enough(std::int64_t wanted, std::int64_t runs, double elapsed_ms) {
    if (wanted > 0) {
        return runs >= wanted;
    }
    return runs >= 1000 || (runs >= 7 && elapsed_ms > 1000) || (runs >= 3 && elapsed_ms > 10'000);
}

}  // namespace

Task::Task(const Setup& setup, const Item& item, OutputPaths& paths, Monitor& monitor)
    : setup_(setup), item_(item), paths_(paths), monitor_(monitor), inputs_(item, monitor) {}

Results Task::compute(const std::shared_ptr<Seat>& seat) {
    printed_.clear();
    Results results;
    results.seat = seat;
    results.on_device = setup_.settings.timed_runs ? run_timed(*seat) : run_once(*seat);
    const Monitor::Timer timer(monitor_, Phase::download);
    for (const Output& output : setup_.job.outputs) {
        if (output.printed || (setup_.settings.write_files && !output.files.empty())) {
            results.on_host[output.name] = seat->download(results.on_device.at(output.name));
        }
    }
    return results;
}

std::vector<std::filesystem::path> Task::deliver(const Results& results) {
    std::vector<std::filesystem::path> files;
    if (setup_.settings.write_files) {
        files = write_outputs(setup_.job, item_, results.on_host, paths_, monitor_);
    }
    if (const std::string text = printed_outputs(setup_.job, results.on_host); !text.empty()) {
        print(text);
    }
    return files;
}

DeviceArrays Task::run_once(Seat& seat) {
    BoundArrays bound(setup_.bindings, seat);
    DeviceArrays inputs = upload(seat, inputs_.take());
    bound.add_inputs(inputs, true);

    FrameWriter frames(setup_.job, item_, paths_, monitor_);
    ExecutionCallbacks callbacks = quiet_callbacks();
    callbacks.print = [this](std::string_view text) { print(text); };
    callbacks.save = [this, &frames](const std::string& name, const HostArray& frame) {
        monitor_.call(setup_.callbacks.frame, name, frame);
        if (setup_.settings.write_files) {
            frames.save(name, frame);
        }
    };
    Execution& execution = seat.execution(item_);
    DeviceArrays outputs;
    try {
        const Monitor::Timer timer(monitor_, Phase::run);
        if (setup_.settings.profile) {
            outputs = run_profiled(seat, std::move(inputs), std::move(callbacks));
        } else {
            execution.set_callbacks(std::move(callbacks));
            outputs = execution.run(std::move(inputs));
        }
    } catch (const Error&) {
        changed_callers_memory_ = bound.lent_memory() && has_launched(execution);
        throw;
    }
    frames.finish();
    bound.check(outputs);
    changed_callers_memory_ = std::ranges::any_of(setup_.bindings, [](const auto& entry) {
        return entry.second.read && entry.second.written;
    });
    bound.store(outputs);
    return outputs;
}

// Each run gets inputs of its own that are already on the device, as in a real run. The first one
// compiles the kernels and is not counted.
DeviceArrays Task::run_timed(Seat& seat) {
    const HostArrays originals = inputs_.take();
    Execution& execution = seat.execution(item_);
    execution.set_callbacks(quiet_callbacks());
    std::vector<double> times_ms;
    double began_ms = 0;
    for (bool warm = false;; warm = true) {
        monitor_.check();
        BoundArrays bound(setup_.bindings, seat);
        DeviceArrays inputs = upload(seat, originals);
        bound.add_inputs(inputs, false);
        seat.device().wait();
        const double start_ms = now_ms();
        if (warm &&
            timed_enough(*setup_.settings.timed_runs, std::ssize(times_ms), start_ms - began_ms)) {
            monitor_.update([&](RunRecord& record) { record.timed_runs_ms = times_ms; });
            return run_profiled(seat, std::move(inputs), quiet_callbacks());
        }
        const DeviceArrays outputs = execution.run(std::move(inputs));
        if (warm) {
            times_ms.push_back(now_ms() - start_ms);
        } else {
            began_ms = now_ms();
        }
    }
}

DeviceArrays Task::run_profiled(Seat& seat, DeviceArrays inputs, ExecutionCallbacks callbacks) {
    std::vector<std::tuple<std::size_t, double, double>> launches;
    seat.kernel_ms.clear();
    callbacks.timed_launch = [&](std::size_t kernel, double start_ms, double duration_ms) {
        seat.kernel_ms.resize(std::max(seat.kernel_ms.size(), kernel + 1));
        seat.kernel_ms[kernel] += duration_ms;
        if (setup_.settings.profile && launches.size() < Monitor::max_spans) {
            launches.emplace_back(kernel, start_ms, duration_ms);
        }
    };
    Execution& execution = seat.execution(item_);
    execution.set_callbacks(std::move(callbacks));
    DeviceArrays outputs = execution.run(std::move(inputs));
    const std::vector<KernelSummary> kernels = execution.kernels();
    monitor_.update([&](RunRecord& record) {
        for (const auto& [kernel, start_ms, duration_ms] : launches) {
            if (record.timeline.size() < Monitor::max_spans) {
                record.timeline.push_back({kernels[kernel].kind, seat.device().traits().id,
                                           start_ms, duration_ms, kernels[kernel].lines});
            }
        }
    });
    return outputs;
}

DeviceArrays Task::upload(Seat& seat, HostArrays arrays) {
    const Monitor::Timer timer(monitor_, Phase::upload);
    DeviceArrays uploaded;
    for (auto& [name, array] : arrays) {
        uploaded[name] = seat.device().upload(std::move(array));
    }
    return uploaded;
}

ExecutionCallbacks Task::quiet_callbacks() {
    return {.progress = [this](std::int64_t done, std::int64_t total) {
        if (!setup_.runs_sweep()) {
            monitor_.note_progress(done, total);
        }
        monitor_.check();
    }};
}

void Task::print(std::string_view text) {
    constexpr std::size_t most_kept = 64 << 10;
    if (!setup_.runs_sweep()) {
        monitor_.call(setup_.callbacks.print, text);
        return;
    }
    printed_ += text;
    if (printed_.size() > 2 * most_kept) {
        printed_.replace(0, printed_.size() - most_kept, "...");
    }
}

}  // namespace gantry
