// Runs the user's own kernels.
#include "backend/programs.hpp"

namespace gantry::backend {
namespace {

class SourceProgram final : public gantry_program {
public:
    SourceProgram(gantry_device& device, const gantry_source& source)
        : function_(device.build(source)),
          block_{source.block[0], source.block[1], source.block[2]} {
        const std::int64_t threads = block_[0] * block_[1] * block_[2];
        if (threads > function_->max_threads()) {
            throw Failure(GANTRY_COMPILE_FAILED,
                          "its \"block\" has " + std::to_string(threads) +
                              " threads, and this device runs it with at most " +
                              std::to_string(function_->max_threads()));
        }
        for (const gantry_parameter& parameter :
             std::span(source.parameters, source.parameter_count)) {
            scalar_bytes_.push_back(parameter.is_array != 0 ? 0
                                                            : gantry_type_bytes(parameter.type));
        }
    }

    void launch(gantry_buffer* const* buffers, const gantry_scalar* scalars) override {
        std::vector<Argument> arguments;
        arguments.reserve(scalar_bytes_.size());
        for (const std::size_t bytes : scalar_bytes_) {
            arguments.push_back(bytes == 0 ? Argument(*buffers++) : Argument(*scalars++, bytes));
        }
        function_->launch({scalars[0].i, scalars[1].i, scalars[2].i}, block_, arguments);
    }

private:
    FunctionPtr function_;
    Grid block_;
    std::vector<std::size_t> scalar_bytes_;  // For each parameter; 0 for an array.
};

}  // namespace

ProgramPtr compile_source(gantry_device& device, const gantry_source& source) {
    device.require_rounding(source.flags);
    if (source.shared_bytes > device.target.shared_bytes) {
        throw Failure(GANTRY_COMPILE_FAILED, "its \"shared_bytes\" are more than this device's " +
                                                 std::to_string(device.target.shared_bytes));
    }
    return std::make_unique<SourceProgram>(device, source);
}

}  // namespace gantry::backend
