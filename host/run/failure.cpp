#include "run/failure.hpp"

namespace gantry {

std::string timeout_message(double seconds) {
    return text("the run reached its timeout of ", seconds, " s; allow more with --timeout");
}

Error current_error() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        return {Fault::run_failed, "this machine has run out of memory"};
    } catch (const std::exception& error) {
        return {Fault::run_failed, error.what()};
    } catch (...) {
        return {Fault::run_failed, "a plugin threw an exception of an unknown type"};
    }
}

int exit_code(Fault fault) {
    switch (fault) {
        case Fault::check_failed: return 1;
        case Fault::bad_input: return 2;
        case Fault::device_unfit: return 3;
        default: return 4;
    }
}

}  // namespace gantry
