// libgantry as a program that embeds it sees it.
#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <future>
#include <gantry/gantry.hpp>

using gantry::api::elements_of;
using gantry::api::Failure;
using gantry::api::Job;
using Four = std::array<double, 4>;

namespace {

const gantry::api::Host& host() {
    static const gantry_settings settings{.size = sizeof settings, .flags = GANTRY_ISOLATED};
    static const gantry::api::Host shared(&settings);
    return shared;
}

// `keys` are any besides the program, each followed by a comma.
Job job_of(const std::string& program, const std::string& keys = "") {
    Job job = host().prepare_text("{" + keys + R"("program": [")" + program + "\"]}");
    job.set_option("device", "cpu");
    return job;
}

template <typename Action>
std::string failure_of(gantry_result code, Action action) {
    try {
        action();
    } catch (const Failure& failure) {
        CHECK(failure.code() == code);
        return failure.what();
    }
    return "no failure";
}

bool mentions(const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("a bound input is read afresh in each run and never changed") {
    alignas(16) Four x{1, 2, 3, 4};
    Job job = job_of(R"(x += 1\ny = x * k)", R"("params": {"k": 2}, "outputs": {"y": []},)");
    job.bind("x", x.data(), {4});
    job.run();
    CHECK(elements_of<double>(job.output("y"))[3] == 10);
    CHECK(x == Four{1, 2, 3, 4});

    x[3] = 9;
    job.set_param("k", "-1");
    job.run();
    CHECK(elements_of<double>(job.output("y"))[3] == -10);
}

TEST_CASE("aligned host memory is not copied, and other memory still works") {
    alignas(16) Four x{1, 2, 3, 4};
    Job job = job_of("y = x", R"("outputs": {"y": []},)");
    job.bind("x", x.data(), {2, 2});
    job.run();
    CHECK(job.output("y", GANTRY_IN_PLACE).data == x.data());

    job.bind("x", x.data() + 1, {3});
    job.run();
    const DLTensor y = job.output("y");
    CHECK(y.ndim == 1);
    CHECK(y.shape[0] == 3);
    CHECK(elements_of<double>(y)[0] == 2);
}

TEST_CASE("inout arrays end with the final values of their names") {
    alignas(16) Four a{1, 2, 3, 4};
    alignas(16) Four b{5, 6, 7, 8};
    const auto run = [&](const char* program) {
        Job job = job_of(program);
        job.bind("a", a.data(), {4}, GANTRY_INOUT);
        job.bind("b", b.data(), {4}, GANTRY_INOUT);
        job.run();
    };
    run("a, b = b, a");
    CHECK(a == Four{5, 6, 7, 8});
    CHECK(b == Four{1, 2, 3, 4});
    run(R"(a += b\nb = b[::-1])");
    CHECK(a == Four{6, 8, 10, 12});
    CHECK(b == Four{4, 3, 2, 1});
    run(R"(c = a * 2\na = b + 1\nb = c)");
    CHECK(a == Four{5, 4, 3, 2});
    CHECK(b == Four{12, 16, 20, 24});
}

TEST_CASE("bool, complex and empty tensors cross both ways") {
    alignas(16) std::array<bool, 2> keep{true, false};
    alignas(16) std::array<std::complex<float>, 2> z{};
    Job job = job_of(R"(z = (keep * 1j).astype(np.complex64)\nn = none.size)",
                     R"("outputs": {"n": []},)");
    job.bind("keep", keep.data(), {2});
    job.bind("none", static_cast<const float*>(nullptr), {3, 0});
    job.bind("z", z.data(), {2}, GANTRY_OUT);
    job.run();
    CHECK(z[0] == std::complex<float>(0, 1));
    CHECK(z[1] == std::complex<float>(0, 0));
    CHECK(*elements_of<std::int64_t>(job.output("n")) == 0);
}

TEST_CASE("bindings that cannot work are refused") {
    alignas(16) Four x{1, 2, 3, 4};
    Job job = job_of("y = x[:2] * 2");
    const auto refusal = [](auto action) { return failure_of(GANTRY_BAD_INPUT, action); };
    std::array<std::int64_t, 2> shape{2, 2};
    std::array<std::int64_t, 2> strides{1, 2};
    DLTensor tensor{x.data(), {kDLCPU, 0}, 2, {kDLFloat, 64, 1}, shape.data(), strides.data(), 0};
    CHECK(mentions(refusal([&] { job.bind("x", tensor); }), "contiguous"));
    tensor.strides = nullptr;
    CHECK(mentions(refusal([&] { job.bind("xx", tensor); }), "did you mean \"x\""));
    tensor.dtype.bits = 16;
    CHECK(mentions(refusal([&] { job.bind("x", tensor); }), "16 bits"));

    job.bind("x", x.data(), {4});
    job.bind("y", x.data() + 2, {2}, GANTRY_OUT);
    CHECK(mentions(refusal([&] { job.run(); }), "overlap"));
    alignas(16) Four y{};
    job.bind("y", y.data(), {4}, GANTRY_OUT);
    CHECK(mentions(refusal([&] { job.run(); }), "float64 (2,)"));
    CHECK(y == Four{});
    CHECK(mentions(refusal([&] { job.output("y"); }), "no outputs"));

    tensor = {x.data(), {kDLCUDA, 0}, 1, {kDLFloat, 64, 1}, shape.data(), nullptr, 0};
    job.bind("x", tensor);
    CHECK(mentions(failure_of(GANTRY_NO_DEVICE, [&] { job.run(); }), "memory on cuda:0"));
}

TEST_CASE("the C functions survive null arguments and short buffers") {
    std::array<char, 8> message{};
    gantry_error error{message.data(), message.size()};
    CHECK(gantry_run(nullptr, &error) == GANTRY_BAD_INPUT);
    CHECK(std::string(message.data()).size() == 7);
    gantry_job* job = nullptr;
    CHECK(gantry_prepare_text(host().handle(), "{", nullptr, &job, nullptr) == GANTRY_BAD_INPUT);
    CHECK(job == nullptr);
    gantry_cancel(nullptr);
    gantry_release(nullptr);
    gantry_close(nullptr);
}

TEST_CASE("callbacks hear of prints, frames and skipped devices") {
    Job job = job_of(R"(for i in range(2):\n    print(i)\n    save('u', np.full(3, i * 2.5)))",
                     R"("frames": {"u": []},)");
    job.set_option("device", "absent,cpu");
    std::string heard;
    job.set_callbacks({.print = [&](std::string_view text) { heard += text; },
                       .log = [&](const char* selector, const char*) { heard += selector; },
                       .frame =
                           [&](const char* name, const DLTensor* frame) {
                               heard += name + std::to_string(elements_of<double>(*frame)[2]);
                           }});
    job.run();
    CHECK(heard == "absent0\nu0.0000001\nu2.500000");
    CHECK(mentions(job.report(), R"("device":"cpu:0")"));
}

TEST_CASE("a run can be ended in three ways, and the job runs again") {
    Job job = job_of(R"(x = np.ones(9)\nwhile long and x[0] > 0:\n    x = np.sort(x))",
                     R"("params": {"long": true},)");
    SUBCASE("by another thread") {
        std::atomic<bool> running = false;
        job.set_callbacks({.progress = [&](std::int64_t, std::int64_t) { running = true; }});
        const auto canceller = std::async(std::launch::async, [&] {
            while (!running) {
                std::this_thread::yield();
            }
            job.cancel();
        });
        CHECK(mentions(failure_of(GANTRY_RUN_FAILED, [&] { job.run(); }), "cancelled"));
        canceller.wait();
    }
    SUBCASE("by an exception in a callback") {
        job.set_callbacks({.progress = [](auto, auto) { throw std::length_error("enough"); }});
        CHECK_THROWS_AS(job.run(), std::length_error);
    }
    SUBCASE("by the timeout") {
        job.set_option("timeout", "0.05");
        CHECK(mentions(failure_of(GANTRY_RUN_FAILED, [&] { job.run(); }), "timeout"));
        job.set_option("timeout", "1000");
    }
    CHECK(mentions(job.report(), R"("code":4)"));
    job.set_callbacks({});
    job.set_param("long", "false");
    CHECK_NOTHROW(job.run());
}

TEST_CASE("jobs of one host run on several threads at once") {
    std::array<std::future<bool>, 4> threads;
    for (auto& thread : threads) {
        thread = std::async(std::launch::async, [] {
            std::vector<std::int64_t> counts(100'000);
            Job job = job_of("counts += 1");
            job.bind("counts", counts.data(), {std::ssize(counts)}, GANTRY_INOUT);
            for (int run = 0; run < 50; ++run) {
                job.run();
            }
            return counts == std::vector<std::int64_t>(counts.size(), 50);
        });
    }
    for (auto& thread : threads) {
        CHECK(thread.get());
    }
}
