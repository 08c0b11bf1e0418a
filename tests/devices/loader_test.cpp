#include <doctest/doctest.h>

#include "loader/binary_file.hpp"
#include "loader/names.hpp"
#include "loader/plugin_loader.hpp"

using namespace gantry;

namespace {

const std::filesystem::path cpu_plugin =
    std::filesystem::path(GANTRY_PLUGIN_DIR) / (std::string("gantry_cpu") + os::library_suffix);

Manifest manifest_with(const std::string& members) {
    return parse_manifest(R"({"abi": "1.0", "name": "mine", )" + members + "}");
}

}  // namespace

TEST_CASE("a star stands for any text") {
    CHECK(name_matches("libnvrtc-builtins.so.13.*", "libnvrtc-builtins.so.13.0"));
    CHECK(name_matches("a*b*c", "abc"));
    CHECK(name_matches("a*b*c", "a-c-b-c"));
    CHECK_FALSE(name_matches("a*b*c", "a-c-b"));
    CHECK_FALSE(name_matches("ab*bc", "abc"));
    CHECK_FALSE(name_matches("libcudart.so.13", "libcudart.so.130"));
}

TEST_CASE("a real plugin is read from its file") {
    CHECK(inspect_plugin(cpu_plugin).name == "cpu");
    CHECK_FALSE(BinaryFile(cpu_plugin).binary().dependencies.empty());
}

TEST_CASE("a library is refused wherever its loaded parts are cut") {
    const os::Mapping file = os::map_file(cpu_plugin);
    std::size_t needed = 0;
    for (const std::string_view part : read_binary(file.bytes).contents) {
        needed = std::max<std::size_t>(needed, part.data() + part.size() - file.bytes.data());
    }
    for (std::size_t size = 0; size < needed; size += 1 + size / 16) {
        CHECK_THROWS_AS(read_binary(file.bytes.substr(0, size)), Error);
    }
    CHECK_THROWS_AS(read_binary(file.bytes.substr(0, needed - 1)), Error);
}

TEST_CASE("a manifest cannot send the search elsewhere or in circles") {
    CHECK_THROWS_WITH(manifest_with(R"("libraries": [{"name": "a", "file": "../a.so"}])"),
                      doctest::Contains("no folder"));
    CHECK_THROWS_WITH(manifest_with(R"("libraries": [{"name": "a", "file": "a", "needs": ["a"]}])"),
                      doctest::Contains("not listed before it"));
    CHECK_THROWS_WITH(manifest_with(R"("functions": )" + std::string(100'000, '[')),
                      doctest::Contains("nested too deeply"));
}
