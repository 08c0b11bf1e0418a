#include "compiler/compiler.hpp"

#include <cstdio>

#include "compiler/generate.hpp"

namespace gantry::cpu {
namespace {

class ErrorThrower final : public asmjit::ErrorHandler {
public:
    void handleError(asmjit::Error /*error*/, const char* message,
                     asmjit::BaseEmitter* /*origin*/) override {
        throw plugin::Failure(GANTRY_COMPILE_FAILED,
                              std::string("cannot compile a kernel: ") + message);
    }
};

}  // namespace

struct Compiler::Runtime : asmjit::JitRuntime {};

Compiler::Compiler(MathLibrary math)
    : math_(std::move(math)), runtime_(std::make_unique<Runtime>()) {}

Compiler::~Compiler() = default;

Routine Compiler::compile(const Kernel& kernel, const Schedule& schedule, Phase phase,
                          std::string* listing) {
    ErrorThrower thrower;
    asmjit::StringLogger logger;
    asmjit::CodeHolder code;
    code.init(runtime_->environment());
    code.setErrorHandler(&thrower);
    if (listing != nullptr) {
        code.setLogger(&logger);
    }
    x86::Compiler assembler(&code);
    assembler.addDiagnosticOptions(asmjit::DiagnosticOptions::kValidateAssembler);
    asmjit::FuncNode* const function = assembler.addFunc(asmjit::FuncSignatureT<void, Frame*>());
    function->frame().setAvxEnabled();
    function->frame().setAvxCleanup();
    const x86::Gp frame = assembler.newIntPtr();
    function->setArg(0, frame);
    Emitter emitter(assembler, math_);
    emitter.has_byte_lanes = schedule.has_byte_lanes;
    Routine routine = generate(emitter, frame, kernel, schedule, phase);
    assembler.endFunc();
    assembler.finalize();

    void* address = nullptr;
    if (runtime_->add(&address, &code) != asmjit::kErrorOk) {
        throw plugin::Failure(GANTRY_COMPILE_FAILED,
                              "the system gives no executable memory; set the device option "
                              "\"engine\" to \"interpreter\"");
    }
    routine.code = {address, [this](void* done) { runtime_->release(done); }};
    if (listing != nullptr) {
        listing->append(logger.data(), logger.dataSize());
    }
    return routine;
}

}  // namespace gantry::cpu

// Debian compiles AsmJit's static library for programs, so its one use of the C library's data
// cannot be linked into a shared library. The linker is told to send that use to this copy.
extern std::FILE* real_stderr asm("__real_stderr");
std::FILE* wrapped_stderr asm("__wrap_stderr") = real_stderr;
