#include "runtime/kernel_library.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <future>
#include <thread>
#include <utility>

#include "base/key.hpp"

namespace gantry {
namespace {

// How many kernels of one form get their numbers fixed. Large ones repay a compilation sooner.
constexpr std::size_t most_fixed_small = 2;
constexpr std::size_t most_fixed_large = 6;
constexpr std::int64_t large_kernel_bytes = 8 << 20;

// The numbers that may become arguments. A stencil's schedule depends on all but its constants,
// and any kernel's on which strides are 0 or 1.
std::vector<gantry_number*> loose_numbers(Kernel& kernel) {
    const bool is_stencil = kernel.is_stencil();
    std::vector<gantry_number*> numbers;
    for (gantry_instruction& instruction : kernel.instructions) {
        if (instruction.op == GANTRY_OP_CONSTANT) {
            numbers.push_back(&instruction.first);
        } else if (instruction.op == GANTRY_OP_INSIDE && !is_stencil) {
            numbers.insert(numbers.end(), {&instruction.first, &instruction.second});
        }
    }
    if (is_stencil) {
        return numbers;
    }
    if (kernel.is_repeated()) {
        numbers.push_back(&kernel.repeats);
    }
    for (gantry_number& extent : kernel.extents) {
        numbers.push_back(&extent);
    }
    for (gantry_view& view : kernel.views) {
        numbers.push_back(&view.offset);
        for (std::size_t axis = 0; axis < kernel.extents.size(); ++axis) {
            if (view.strides[axis].value.u > 1) {
                numbers.push_back(&view.strides[axis]);
            }
            if (view.rolls[axis].value.i != 0) {
                numbers.push_back(&view.rolls[axis]);
            }
        }
    }
    return numbers;
}

std::string family_of(Kernel kernel) {
    Key key;
    // A schedule is chosen from typical extents, so it serves only those of a like size.
    for (const gantry_number& extent : kernel.extents) {
        key.add(std::bit_width(extent.value.u) / 4);
    }
    for (gantry_number* number : loose_numbers(kernel)) {
        number->value.i = -1;
    }
    const auto add = [&](const gantry_number& number) { key.add(number.value.u, number.argument); };
    key.add(kernel.flags & ~GANTRY_KERNEL_FAST_MATH, kernel.grid_rank, kernel.extents.size(),
            kernel.buffers.size(), kernel.views.size());
    add(kernel.repeats);
    std::ranges::for_each(kernel.extents, add);
    for (const gantry_buffer_use& use : kernel.buffers) {
        key.add(use.type, use.loaded, use.stored, use.huge);
    }
    for (const gantry_view& view : kernel.views) {
        key.add(view.buffer);
        add(view.offset);
        std::for_each_n(view.strides, kernel.extents.size(), add);
        std::for_each_n(view.rolls, kernel.extents.size(), add);
    }
    for (const gantry_instruction& each : kernel.instructions) {
        key.add(each.op, each.type, each.combine, each.varies, each.a, each.b, each.c, each.target);
        add(each.first);
        add(each.second);
    }
    return key.take();
}

// The further scalars with which `compiled` does the work of `wanted`; nothing if it cannot.
std::optional<std::vector<gantry_scalar>> scalars_for(Kernel& compiled, Kernel& wanted) {
    const auto had = loose_numbers(compiled);
    const auto needed = loose_numbers(wanted);
    std::vector<gantry_scalar> scalars;
    for (std::size_t position = 0; position < had.size(); ++position) {
        if (needed[position]->argument != GANTRY_NONE) {
            continue;
        }
        if (had[position]->argument != GANTRY_NONE) {
            scalars.push_back(needed[position]->value);
        } else if (had[position]->value.u != needed[position]->value.u) {
            return std::nullopt;
        }
    }
    return scalars;
}

}  // namespace

CompiledKernel& KernelLibrary::add(KernelSummary summary) {
    return all_.emplace_back(CompiledKernel{all_.size(), std::move(summary)});
}

void KernelLibrary::generalise(Kernel& kernel, const Family& family) const {
    const auto numbers = loose_numbers(kernel);
    std::vector<bool> differs(numbers.size());
    for (CompiledKernel* member : family) {
        const auto theirs = loose_numbers(*member->kernel);
        for (std::size_t position = 0; position < numbers.size(); ++position) {
            if (numbers[position]->argument == GANTRY_NONE &&
                theirs[position]->value.u != numbers[position]->value.u) {
                differs[position] = true;
            }
        }
    }
    const std::uint64_t arguments =
        kernel.buffers.size() + kernel.scalar_count + std::ranges::count(differs, true);
    if (arguments >= traits().max_arguments) {
        return;
    }
    for (std::size_t position = 0; position < numbers.size(); ++position) {
        if (differs[position]) {
            numbers[position]->argument = static_cast<std::int64_t>(kernel.scalar_count++);
        }
    }
}

KernelLibrary::Binding KernelLibrary::request(Kernel kernel, KernelSummary summary) {
    if (fast_math_) {
        kernel.flags |= GANTRY_KERNEL_FAST_MATH;
    }
    if (!traits().has(GANTRY_FEATURE_FLOAT64) &&
        std::ranges::count(kernel.instructions, GANTRY_FLOAT64, &gantry_instruction::type) != 0) {
        fail(Fault::device_unfit, traits().id, " has no float64, which line ",
             joined(summary.lines), " of the program needs; use float32 there to run on it");
    }
    Family& family = families_[family_of(kernel)];
    for (CompiledKernel* member : family) {
        if (auto scalars = scalars_for(*member->kernel, kernel)) {
            std::vector<int>& lines = member->summary.lines;
            std::vector<int> all_lines;
            std::ranges::set_union(lines, summary.lines, std::back_inserter(all_lines));
            lines = std::move(all_lines);
            return {member, std::move(*scalars)};
        }
    }
    const std::size_t most_fixed =
        summary.bytes >= large_kernel_bytes ? most_fixed_large : most_fixed_small;
    CompiledKernel& compiled = add(std::move(summary));
    compiled.kernel = kernel;
    if (family.size() >= most_fixed) {
        generalise(*compiled.kernel, family);
    }
    family.push_back(&compiled);
    requested_.push_back(&compiled);
    return {&compiled, *scalars_for(*compiled.kernel, kernel)};
}

std::optional<KernelLibrary::Binding> KernelLibrary::offer(Kernel kernel, KernelSummary summary) {
    std::string family = family_of(kernel);
    if (declined_.contains(family)) {
        return std::nullopt;
    }
    Binding binding = request(std::move(kernel), std::move(summary));
    try {
        if (std::erase(requested_, binding.compiled) != 0) {
            compile(*binding.compiled);
        }
    } catch (const DeviceError& error) {
        if (error.status() != GANTRY_UNSUPPORTED) {
            throw;
        }
        families_[family].pop_back();
        all_.pop_back();
        declined_.insert(std::move(family));
        return std::nullopt;
    }
    return binding;
}

void KernelLibrary::compile(CompiledKernel& compiled) {
    const auto start = std::chrono::steady_clock::now();
    compiled.program = make_program(device_, device_.plugin().compile, compiled.kernel->abi());
    compiled.summary.workspace_bytes =
        static_cast<std::int64_t>(compiled.program->info.workspace_bytes);
    compiled.summary.compile_ms =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void KernelLibrary::compile_requested() {
    // Threads are started only once a kernel has shown that this device's compiler is slow.
    constexpr std::chrono::milliseconds slow{2};
    constexpr std::size_t most_threads = 8;
    std::erase_if(requested_,
                  [](const CompiledKernel* compiled) { return compiled->program != nullptr; });
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t mine = next++; mine < requested_.size(); mine = next++) {
            compile(*requested_[mine]);
        }
    };
    if (requested_.size() < 2) {
        work();
        return;
    }
    std::vector<std::future<void>> workers;
    workers.push_back(std::async(std::launch::async, work));
    if (workers.front().wait_for(slow) == std::future_status::timeout) {
        const std::size_t threads = std::min<std::size_t>(
            {most_threads, requested_.size(), std::thread::hardware_concurrency()});
        while (workers.size() < threads) {
            workers.push_back(std::async(std::launch::async, work));
        }
    }
    for (auto& worker : workers) {
        worker.get();
    }
}

std::vector<KernelSummary> KernelLibrary::summaries() const {
    std::vector<KernelSummary> summaries;
    std::ranges::transform(all_, std::back_inserter(summaries), &CompiledKernel::summary);
    return summaries;
}

CompiledKernel& KernelLibrary::adopt(const ProgramPtr& program, KernelSummary summary) {
    CompiledKernel*& compiled = adopted_[program.get()];
    if (compiled == nullptr) {
        summary.workspace_bytes = static_cast<std::int64_t>(program->info.workspace_bytes);
        compiled = &add(std::move(summary));
        compiled->program = program;
    }
    return *compiled;
}

void KernelLibrary::release_adopted() {
    for (const auto& entry : std::exchange(adopted_, {})) {
        entry.second->program.reset();
    }
}

}  // namespace gantry
