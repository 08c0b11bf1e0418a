#include "io/npy.hpp"

#include <algorithm>

namespace {

class Memory final : public gantry::io::ByteStream {
public:
    explicit Memory(std::span<const std::byte> bytes)
        : ByteStream("file", std::ssize(bytes)), bytes_(bytes) {}

private:
    void fill(std::span<std::byte> bytes) override {
        std::ranges::copy(bytes_.last(left()).first(bytes.size()), bytes.begin());
    }

    std::span<const std::byte> bytes_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {  // NOLINT
    Memory stream({data, size});
    try {
        gantry::io::read_npy(stream);
    } catch (const gantry::Error&) {
        return 0;
    }
    return 0;
}
