#include "plan/plan.hpp"

#include <algorithm>
#include <numeric>

namespace gantry::plan {

Launch launch_of(const BuiltKernel& built, KernelLibrary::Binding binding) {
    binding.scalars.insert(binding.scalars.begin(), built.scalars.size(), gantry_scalar{});
    return {binding.compiled, built.slots, built.scalars, std::move(binding.scalars),
            built.summary.bytes};
}

void rotate_results_to_front(Plan& body, const std::vector<int>& results) {
    // Only slots of one size are ever swapped, so every slot keeps its size.
    body.rotation.resize(body.slot_bytes.size());
    std::iota(body.rotation.begin(), body.rotation.end(), 0);
    for (std::size_t slot = 0; slot < results.size(); ++slot) {
        std::swap(body.rotation[slot], *std::ranges::find(body.rotation, results[slot]));
    }
}

}  // namespace gantry::plan
