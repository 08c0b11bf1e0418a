#include "run/seat.hpp"

#include <algorithm>
#include <cmath>

namespace gantry {
namespace {

// Unlike ==, tells 0.0 from -0.0.
bool identical(const lang::Param& a, const lang::Param& b) {
    const auto* list = std::get_if<std::vector<lang::Param>>(&a.value);
    if (a.value.index() != b.value.index()) {
        return false;
    }
    if (list != nullptr) {
        return std::ranges::equal(*list, std::get<std::vector<lang::Param>>(b.value), identical);
    }
    const auto is_negative = [](auto value) { return std::signbit(std::real(value)); };
    const Number& left = std::get<Number>(a.value);
    const Number& right = std::get<Number>(b.value);
    return left == right && std::visit(is_negative, left) == std::visit(is_negative, right);
}

}  // namespace

Seat::Seat(const Setup& setup, Match match)
    : setup_(setup), match_(std::move(match)), device_(match_.open()) {}

Execution& Seat::execution(const Item& item) {
    const auto same = [](const auto& a, const auto& b) {
        return a.first == b.first && identical(a.second, b.second);
    };
    if (!execution_) {
        execution_ =
            std::make_unique<Execution>(setup_.module, *device_, setup_.execution_options(item));
        params_ = item.params;
    } else if (!std::ranges::equal(params_, item.params, same)) {
        execution_->set_params(params_ = item.params);
    }
    return *execution_;
}

HostArray Seat::download(const DeviceArray& array) {
    if (device_->traits().has(GANTRY_FEATURE_HOST_MEMORY)) {
        return device_->download(array);
    }
    HostArray copy = HostArray::allocate(array.dtype, array.shape);
    io::prefer_large_pages(copy.elements<std::byte>());
    device_->read(*array.buffer, 0, copy.elements<std::byte>());
    return copy;
}

void Seat::copy(const DeviceArray& array, const Buffer& destination) {
    const DType part = real_type(array.dtype);
    const std::int64_t count = element_count(array.shape) * (is_complex(array.dtype) ? 2 : 1);
    copiers_.try_emplace({part, count}, *device_, abi_type(part), count)
        .first->second.launch(*array.buffer, destination);
}

}  // namespace gantry
