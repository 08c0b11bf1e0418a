#include <algorithm>
#include <future>
#include <random>

#include "conformance/checks.hpp"
#include "gantry/ext/capture.h"
#include "gantry/ext/interop.h"
#include "gantry/ext/listing.h"

namespace gantry::conformance {
namespace {

Bytes noise(std::size_t size) {
    std::minstd_rand generator(size);
    Bytes bytes(size);
    std::ranges::generate(bytes, [&] { return static_cast<std::byte>(generator()); });
    return bytes;
}

// A kernel that adds a number to each int32 of its one buffer.
class Adder : public KernelBuilder {
public:
    static constexpr std::int64_t length = 1000;

    Adder(const Device& device, int amount) {
        add_flags(device.traits().has(GANTRY_FEATURE_EXACT_MATH) ? 0 : GANTRY_KERNEL_FAST_MATH);
        set_space({length});
        const int numbers = buffer(GANTRY_INT32);
        const Layout whole{.strides = {1}};
        store(numbers, whole, load(numbers, whole) + amount);
    }
};

ProgramPtr compile_adder(Device& device, int amount) {
    return make_program(device, device.plugin().compile, Adder(device, amount).finish());
}

BufferPtr zeros(Device& device) { return upload(device, Bytes(Adder::length * 4)); }

void require_all(Device& device, const Buffer& buffer, std::int32_t wanted, std::string_view when) {
    std::vector<std::int32_t> numbers(Adder::length);
    device.read(buffer, 0, std::as_writable_bytes(std::span(numbers)));
    for (const std::int32_t number : numbers) {
        require(number == wanted, when, ", an element is ", number, ", not ", wanted);
    }
}

void check_limits(Device& device) {
    const DeviceTraits& traits = device.traits();
    require(traits.max_arguments >= 32, "max_arguments is ", traits.max_arguments,
            ", not 32 or more");
    require(traits.max_buffer_bytes > 0 && traits.max_buffer_bytes <= traits.memory_bytes,
            "max_buffer_bytes must be from 1 to memory_bytes");
}

void check_unknown_extension(Device& device) {
    for (const char* name : {"", "gantry.none/1", "gantry.interop/999"}) {
        require(device.extension<void>(name) == nullptr, "get_extension gave a table for \"", name,
                "\", not null");
    }
}

void check_offsets(Device& device) {
    Bytes wanted = noise(1000);
    const BufferPtr buffer = upload(device, wanted);
    const Bytes patch = noise(101);
    call_plugin(device.plugin().write, device.handle(), buffer->handle, 333, patch.data(),
                patch.size());
    std::ranges::copy(patch, wanted.begin() + 333);
    require(download(device, *buffer) == wanted, "a write at an offset changed the wrong bytes");
    Bytes part(300);
    device.read(*buffer, 299, std::span(part).first(201));
    require(std::equal(part.begin(), part.begin() + 201, wanted.begin() + 299),
            "a read at an offset gave the wrong bytes");
    require(std::ranges::count(std::span(part).subspan(201), std::byte{}) == 99,
            "a read wrote past the end of its destination");
}

void check_write_copies(Device& device) {
    for (const std::size_t size : {17, 1'000'003, 40'000'003}) {
        const Bytes wanted = noise(size);
        Bytes source = wanted;
        const BufferPtr buffer = upload(device, source);
        std::fill(source.rbegin(), source.rend(), std::byte{});
        require(download(device, *buffer) == wanted, "a buffer of ", size,
                " bytes does not hold what its source did when write returned");
    }
}

void check_out_of_memory(Device& device) {
    constexpr std::uint64_t capacity = 4;
    std::string message(256, '#');
    gantry_error error{message.data(), capacity};
    gantry_buffer* buffer = nullptr;
    const gantry_status status =
        device.plugin().allocate(device.handle(), std::uint64_t{1} << 60, &buffer, &error);
    require(status == GANTRY_OUT_OF_MEMORY, "allocating 2^60 bytes gave the status ", status,
            ", not GANTRY_OUT_OF_MEMORY");
    require(message.find_first_not_of('#', capacity) == std::string::npos,
            "an error's message overran its capacity");
    require(message.find('\0') < capacity && message[0] != 0, "a failure came with no message");
    require(download(device, *upload(device, noise(64))) == noise(64),
            "the device does not work after running out of memory");
}

void check_kernel_is_copied(Device& device) {
    Adder adder(device, 3);
    gantry_kernel kernel = adder.finish();
    std::vector code(kernel.instructions, kernel.instructions + kernel.instruction_count);
    kernel.instructions = code.data();
    const ProgramPtr program = make_program(device, device.plugin().compile, kernel);
    Adder other(device, 4);
    std::copy_n(other.finish().instructions, code.size(), code.begin());
    const BufferPtr buffer = zeros(device);
    launch(device, *program, {buffer->handle});
    require_all(device, *buffer, 3, "with the kernel's memory reused after compile");
}

void check_larger_structs(Device& device) {
    Adder adder(device, 3);
    struct {
        gantry_kernel known;
        std::uint64_t later = 0;
    } kernel{adder.finish()};
    struct {
        gantry_program_info known{};
        std::uint64_t later = 0;
    } info;
    kernel.known.size = sizeof kernel;
    info.known.size = sizeof info;
    gantry_program* program = nullptr;
    call_plugin(device.plugin().compile, device.handle(), &kernel.known, &program, &info.known);
    device.plugin().unload(device.handle(), program);
    require(info.later == 0, "compile wrote to a field that it cannot know");
}

void check_concurrent_compiles(Device& device) {
    std::vector<std::future<ProgramPtr>> compiling;
    for (const int amount : {3, 3, 10, 100}) {
        compiling.push_back(
            std::async(std::launch::async, compile_adder, std::ref(device), amount));
    }
    for (const auto& each : compiling) {
        each.wait();
    }
    const BufferPtr buffer = zeros(device);
    for (auto& each : compiling) {
        launch(device, *each.get(), {buffer->handle});
    }
    require_all(device, *buffer, 116, "after four kernels that were compiled at once");
}

void check_order(Device& device) {
    const ProgramPtr program = compile_adder(device, 3);
    const BufferPtr buffer = zeros(device);
    std::async(std::launch::async, [&] {
        for (int count = 0; count < 600; ++count) {
            launch(device, *program, {buffer->handle});
        }
    }).get();
    require_all(device, *buffer, 1800, "after launches from another thread and no wait");
}

void check_early_release(Device& device) {
    const BufferPtr kept = zeros(device);
    gantry_buffer* released = nullptr;
    call_plugin(device.plugin().allocate, device.handle(), kept->bytes, &released);
    ProgramPtr program = compile_adder(device, 3);
    launch(device, *program, {released});
    launch(device, *program, {kept->handle});
    device.plugin().release(device.handle(), released);
    program.reset();
    require_all(device, *kept, 3, "with its program unloaded and no wait");
}

void check_capture(Device& device) {
    const auto& capture = require_extension<gantry_ext_capture>(device, GANTRY_EXT_CAPTURE);
    const ProgramPtr program = compile_adder(device, 3);
    const BufferPtr buffer = zeros(device);
    const BufferPtr workspace =
        device.allocate(static_cast<std::int64_t>(program->info.workspace_bytes));
    gantry_buffer* const buffers[] = {buffer->handle, workspace->handle};
    call_plugin(capture.begin, device.handle());
    for (int count = 0; count < 2; ++count) {
        call_plugin(device.plugin().launch, device.handle(), program->handle, buffers, nullptr);
    }
    Program recorded;
    call_plugin(capture.end, device.handle(), &recorded.handle);
    const ProgramPtr recording = adopt_program(device, recorded);
    require_all(device, *buffer, 0, "after launches that were only recorded");
    launch(device, *recording, {});
    launch(device, *recording, {});
    require_all(device, *buffer, 12, "after a recording was launched twice");
}

void check_interop(Device& device) {
    const auto& interop = require_extension<gantry_ext_interop>(device, GANTRY_EXT_INTEROP);
    const BufferPtr buffer = zeros(device);
    void* const address = interop.address(device.handle(), buffer->handle);
    BufferPtr wrapped = device.wrap(address, buffer->bytes, buffer);
    launch(device, *compile_adder(device, 3), {wrapped->handle});
    wrapped.reset();
    require_all(device, *buffer, 3, "after a launch on a wrapped address");
}

void GANTRY_CALL count_bytes(void* total, const void* /*bytes*/, std::uint64_t size) {
    *static_cast<std::uint64_t*>(total) += size;
}

void check_listing(Device& device) {
    const auto& listing = require_extension<gantry_ext_listing>(device, GANTRY_EXT_LISTING);
    Adder adder(device, 3);
    const gantry_kernel kernel = adder.finish();
    std::uint64_t total = 0;
    const gantry_sink sink{&total, count_bytes};
    call_plugin(listing.list, device.handle(), &kernel, &sink);
    require(total > 0, "the listing is empty");
}

}  // namespace

std::vector<Check> rule_checks() {
    return {{"rules/limits", check_limits},
            {"rules/unknown extensions", check_unknown_extension},
            {"rules/transfers at offsets", check_offsets},
            {"rules/write is done with its source", check_write_copies},
            {"rules/out of memory", check_out_of_memory},
            {"rules/compile keeps no pointer", check_kernel_is_copied},
            {"rules/larger structs", check_larger_structs},
            {"rules/concurrent compiles", check_concurrent_compiles},
            {"rules/order of launches", check_order},
            {"rules/release during a launch", check_early_release},
            {"capture/replay", check_capture},
            {"interop/wrap", check_interop},
            {"listing/text", check_listing}};
}

}  // namespace gantry::conformance
