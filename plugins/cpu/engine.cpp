#include "engine.hpp"

#include "interpreter/interpreter.hpp"
#include "programs/compiled.hpp"
#include "system/processor.hpp"

namespace gantry::cpu {
namespace {

class InterpretingEngine final : public Engine {
    ProgramPtr prepare(const Kernel& kernel, std::string* listing) override {
        if (listing != nullptr) {
            *listing += "; The interpreter generates no code.\n";
        }
        return interpret(kernel);
    }
};

}  // namespace

std::unique_ptr<Engine> make_interpreting_engine() {
    return std::make_unique<InterpretingEngine>();
}

#ifdef GANTRY_HAS_COMPILER

namespace {

// Without the library, or with an old one, compiled code calls the scalar functions.
void* find_vector_function(const gantry_host& host, const char* symbol) {
    void* address = nullptr;
    char no_room = 0;
    gantry_error ignored{&no_room, 1};
    return host.library_symbol(host.context, "mvec", symbol, &address, &ignored) == GANTRY_OK
               ? address
               : nullptr;
}

class CompilingEngine final : public Engine {
public:
    CompilingEngine(const gantry_host& host, int threads)
        : compiler_([&host](const char* symbol) { return find_vector_function(host, symbol); }),
          threads_(threads) {}

    ProgramPtr prepare(const Kernel& kernel, std::string* listing) override {
        return compile_program({compiler_, threads_, listing}, kernel);
    }

private:
    Compiler compiler_;
    int threads_;
};

}  // namespace

bool can_compile() { return instruction_set() >= InstructionSet::avx2; }

std::unique_ptr<Engine> make_compiling_engine(const gantry_host& host, int threads) {
    return std::make_unique<CompilingEngine>(host, threads);
}

#else

bool can_compile() { return false; }

std::unique_ptr<Engine> make_compiling_engine(const gantry_host& /*host*/, int /*threads*/) {
    return make_interpreting_engine();
}

#endif

}  // namespace gantry::cpu
