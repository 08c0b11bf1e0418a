#include "runtime/program.hpp"

namespace gantry {

ProgramPtr adopt_program(Device& device, const Program& program) {
    return {new Program(program), [&device](const Program* done) {
                device.plugin().unload(device.handle(), done->handle);
                delete done;
            }};
}

}  // namespace gantry
