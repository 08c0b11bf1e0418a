#include "generator/function.hpp"

#include <algorithm>

#include "generator/operations.hpp"

namespace gantry::generator {
namespace {

constexpr int64_t static_shared_limit = 49152;
constexpr int64_t most_registers = 255;

int64_t register_limit(int64_t threads, int64_t blocks_per_unit) {
    if (blocks_per_unit == 0) {
        return 0;
    }
    // Registers are handed out eight at a time, to four warps at a time.
    const int64_t resident =
        round_up(round_up(threads, warp_size) * blocks_per_unit, 4 * warp_size);
    return std::min(registers_per_unit / resident / 8 * 8, most_registers);
}

std::string parameters(const gantry_kernel& kernel, const Program& program, int64_t extra_scalars) {
    std::vector<std::string> list;
    for (std::uint32_t buffer = 0; buffer < kernel.buffer_count; ++buffer) {
        const gantry_buffer_use& use = kernel.buffers[buffer];
        list.push_back(fill("GLOBAL $0$1* RESTRICT b$2", use.stored != 0 ? "" : "const ",
                            stored_type_name(use.type), buffer));
    }
    if (program.workspace_bytes != 0) {
        list.emplace_back("volatile GLOBAL u64* workspace");
    }
    if (program.uses_counters) {
        list.emplace_back("GLOBAL u32* counters");
    }
    for (std::uint64_t scalar = 0; scalar < kernel.scalar_count + extra_scalars; ++scalar) {
        list.push_back(fill("u64 s$0", scalar));
    }
    return join(list, ",\n    ");
}

}  // namespace

Function::Function(const gantry_kernel& kernel, const Target& target, int64_t threads,
                   int64_t blocks_per_unit)
    : kernel(kernel),
      target(target),
      threads(threads),
      blocks_per_unit(blocks_per_unit),
      dialect(dialect_for(target, fast_math(), register_limit(threads, blocks_per_unit))) {
    if (target.overlaps_launches) {
        line("WAIT_FOR_EARLIER_LAUNCH;");
    }
}

gantry_type Function::index_type() const {
    return (kernel.flags & GANTRY_KERNEL_HUGE) != 0 ? GANTRY_UINT64 : GANTRY_UINT32;
}

std::string Function::index(int64_t value) const { return literal(index_type(), {.i = value}); }

std::string Function::extent(std::uint32_t axis) const {
    return number(index_type(), kernel.extents[axis]);
}

std::string Function::point_count(Axes axes) {
    if (const PointCount count(kernel, axes); count.fixed()) {
        return index(count.typical());
    }
    std::vector<std::string> extents;
    for (std::uint32_t axis = axes.begin; axis < axes.end; ++axis) {
        extents.push_back(extent(axis));
    }
    return let(index_type(), join(extents, " * "));
}

std::string Function::block() const { return fill("($0)BLOCK", type_name(index_type())); }

std::string Function::shared_array(gantry_type type, int64_t byte_offset, int64_t count) {
    shared_bytes_ =
        std::max(shared_bytes_, round_up(byte_offset + (count * gantry_type_bytes(type)), 8));
    return fill("((LOCAL $0*)shared + $1)", stored_type_name(type),
                byte_offset / gantry_type_bytes(type));
}

int64_t Function::shared_limit() const {
    // Drivers keep a little for themselves.
    constexpr int64_t reserved = 1024;
    const int64_t share = unit_shared_bytes(target) / std::max<int64_t>(blocks_per_unit, 1);
    return std::min(share, target.shared_bytes) - reserved;
}

int64_t unit_shared_bytes(const Target& target) {
    if (target.language == Language::cuda || target.compute_capability < 80) {
        return target.shared_bytes;
    }
    // NVIDIA's OpenCL reports only what one block may have.
    return target.shared_bytes * (has_quick_float64(target) ? 3 : 2);
}

int64_t block_threads(const Target& target, int64_t wanted) {
    constexpr int64_t enough_for_a_core = 64;
    return power_of_two_down(
        std::min({wanted, target.max_threads, target.cpu ? enough_for_a_core : wanted}));
}

Program assemble(Program program, std::span<const Function> functions, int64_t extra_scalars) {
    const Dialect& dialect = functions.front().dialect;
    std::string source;
    for (const Function& function : functions) {
        Entry entry{.name = fill("kernel$0", program.entries.size()),
                    .threads = function.threads,
                    .waits = function.target.overlaps_launches};
        source += "\n" + fill(dialect.header, entry.threads, entry.name, function.blocks_per_unit);
        source += fill("(\n    $0) {\n", parameters(function.kernel, program, extra_scalars));
        if (function.shared_bytes() > static_shared_limit && dialect.dynamic_shared != nullptr) {
            entry.dynamic_shared_bytes = function.shared_bytes();
            source += fill("  $0\n", dialect.dynamic_shared);
        } else if (function.shared_bytes() != 0) {
            source += fill("  $0\n", fill(dialect.static_shared, function.shared_bytes() / 8));
        }
        source += function.text() + "}\n";
        program.entries.push_back(std::move(entry));
    }
    program.source = prelude(dialect, source) + source;
    program.options = dialect.options;
    return program;
}

Program single_launch(const Function& function, BlockCount blocks) {
    Program program;
    program.launches = [blocks = std::move(blocks),
                        count = function.kernel.scalar_count](const gantry_scalar* scalars) {
        return std::vector<Launch>{{0, blocks(scalars), {scalars, scalars + count}}};
    };
    return assemble(std::move(program), {&function, 1});
}

}  // namespace gantry::generator
