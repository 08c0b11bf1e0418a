#include "run/prepared_job.hpp"

#include "base/nearest.hpp"
#include "gantry/ext/interop.h"
#include "run/report.hpp"

namespace gantry {

Setup& PreparedJob::change(Change change) {
    if (change >= Change::arguments) {
        results_.reset();
        item_.reset();
    }
    if (change >= Change::program) {
        program_is_valid_ = false;
        paths_.reset();
        for (Lane& lane : lanes_) {
            lane.forget_programs();
        }
    }
    if (change >= Change::devices) {
        lanes_.clear();
    }
    return setup_;
}

void PreparedJob::set_param(const std::string& name, std::string_view value) {
    const bool known = setup_.job.arguments.params.contains(name);
    change(known ? Change::arguments : Change::program).set_param(name, value);
    if (setup_.job.is_sweep || setup_.job.has_field(name)) {
        paths_.reset();
    }
}

void PreparedJob::set_input(const std::string& name, const std::filesystem::path& path) {
    const bool known = setup_.job.arguments.inputs.contains(name);
    change(known ? Change::arguments : Change::program).set_input(name, path);
    paths_.reset();
}

void PreparedJob::bind(const std::string& name, const Binding& binding) {
    const auto old = setup_.bindings.find(name);
    const bool same_role = old != setup_.bindings.end() && old->second.read == binding.read &&
                           old->second.written == binding.written;
    results_.reset();
    change(same_role ? Change::nothing : Change::program).bind(name, binding);
}

void PreparedJob::prepare() {
    if (!item_) {
        item_ = setup_.job.item(setup_.settings.item.value_or(0));
    }
    if (!program_is_valid_) {
        setup_.validate_program(*item_);
        program_is_valid_ = true;
    }
    setup_.check_bindings();
    if (!paths_) {
        paths_.emplace(setup_.job, setup_.settings.write_files);
    }
    if (!lanes_.empty()) {
        return;
    }
    if (setup_.runs_sweep()) {
        add_sweep_lanes(lanes_, setup_, monitor_);
    } else {
        lanes_.emplace_back(setup_, monitor_);
    }
}

void PreparedJob::run() {
    results_.reset();
    monitor_.begin();
    try {
        prepare();
        if (setup_.runs_sweep()) {
            run_sweep(setup_, lanes_, *paths_, monitor_);
        } else {
            Task task(setup_, *item_, *paths_, monitor_);
            Results results = lanes_.front().run(task);
            std::vector<std::filesystem::path> files = task.deliver(results);
            monitor_.update([&](RunRecord& record) { record.files = std::move(files); });
            results_.emplace(std::move(results));
        }
    } catch (...) {
        monitor_.end(current_error());
        throw;
    }
    monitor_.end(std::nullopt);
}

std::string PreparedJob::report() const {
    return report_json(setup_, monitor_, lanes_.empty() ? nullptr : lanes_.front().latest().get());
}

const Binding& PreparedJob::output(const std::string& name, bool in_place) {
    if (!results_) {
        refuse(
            "there are no outputs: they last from a successful run of one item until the job "
            "is changed or run again");
    }
    const auto found = results_->on_device.find(name);
    if (found == results_->on_device.end()) {
        const std::vector<std::string> names = setup_.output_names();
        refuse("the job has no output \"", name, "\"; ",
               suggestion(name, {names.begin(), names.end()}));
    }
    const DeviceArray& array = found->second;
    Seat& seat = *results_->seat;
    Device& device = seat.device();
    const bool on_host = device.traits().has(GANTRY_FEATURE_HOST_MEMORY);
    const bool on_cuda = seat.match().device.plugin == "cuda";
    const auto* interop = device.extension<gantry_ext_interop>(GANTRY_EXT_INTEROP);
    Binding& view = views_[{name, in_place}];
    view.dtype = array.dtype;
    view.shape = array.shape;
    if (interop != nullptr && (on_host || (in_place && on_cuda))) {
        view.address = interop->address(device.handle(), array.buffer->handle);
        view.device = on_host ? "" : device.traits().id;
        return view;
    }
    if (!results_->on_host.contains(name)) {
        results_->on_host[name] = seat.download(array);
    }
    view.address = results_->on_host[name].data.get();
    view.device.clear();
    return view;
}

}  // namespace gantry
