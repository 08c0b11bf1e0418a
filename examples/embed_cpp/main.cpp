// Prepares a job once and runs it on changing data.
#include <gantry/gantry.hpp>
#include <iostream>
#include <vector>

int main() try {
    const gantry::api::Host host;
    gantry::api::Job job = host.prepare_text(R"json({
        "program": ["length = np.sqrt(np.sum(points * points, axis=1))", "longest = length.max()"],
        "outputs": {"longest": []}
    })json");

    gantry::api::Callbacks callbacks;
    callbacks.log = [](const char* selector, const char* reason) {
        std::cerr << "skipping " << selector << ": " << reason << '\n';
    };
    job.set_callbacks(callbacks);

    std::vector<double> points = {3, 4, 5, 12};
    std::vector<double> length(2);
    job.bind("points", points.data(), {2, 2});
    job.bind("length", length.data(), {2}, GANTRY_OUT);

    for (int round = 0; round < 3; ++round) {
        job.run();
        std::cout << length[0] << ' ' << length[1] << " longest "
                  << *gantry::api::elements_of<double>(job.output("longest")) << '\n';
        for (double& coordinate : points) {
            coordinate *= 2;
        }
    }
} catch (const gantry::api::Failure& failure) {
    std::cerr << failure.what() << '\n';
    return failure.code();
}
