// One entry of a job's "kernels": the user's own source.
#pragma once

#include <array>
#include <filesystem>
#include <map>

#include "custom/formula.hpp"

namespace gantry::custom {

class Kernel {
public:
    // Reads its files, which are relative to `folder`, and refuses whatever is wrong with it.
    Kernel(const JsonNode& node, const std::filesystem::path& folder, bool fast_math, Watch watch);

    [[nodiscard]] const Signature& signature() const { return signature_; }
    // False if the session's device cannot run any of its sources.
    [[nodiscard]] bool launch(const Call& call) const;

private:
    struct Geometry {
        std::array<std::int64_t, 3> block{1, 1, 1};
        std::array<std::int64_t, 3> blocks{1, 1, 1};
        std::int64_t shared_bytes = 0;
    };

    [[nodiscard]] Geometry geometry_of(const Call& call) const;
    ProgramPtr compile(Device& device, const Geometry& geometry) const;

    std::string name_;
    std::string entry_;
    bool fast_math_;
    Watch watch_;
    Signature signature_;
    std::map<std::string, std::string> sources_;  // By language.
    std::vector<Formula> grid_;
    std::vector<Formula> block_;  // Empty for the default.
    std::optional<Formula> shared_bytes_;
};

}  // namespace gantry::custom
