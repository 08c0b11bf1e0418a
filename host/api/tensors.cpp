#include "api/tensors.hpp"

#include "gantry/gantry.hpp"

namespace gantry {
namespace {

constexpr std::string_view cuda_prefix = "cuda:";

DLDataType dlpack_type(DType dtype) {
    const int code = is_complex(dtype)    ? int{kDLComplex}
                     : is_float(dtype)    ? int{kDLFloat}
                     : is_signed(dtype)   ? int{kDLInt}
                     : is_unsigned(dtype) ? int{kDLUInt}
                                          : int{api::dlpack_bool_code};
    return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * byte_size(dtype)), 1};
}

DType dtype_of(DLDataType given, const std::string& name) {
    for (const DType type : all_dtypes) {
        const DLDataType known = dlpack_type(type);
        if (known.code == given.code && known.bits == given.bits && given.lanes == 1) {
            return type;
        }
    }
    refuse(name, ": no dtype has the DLPack code ", +given.code, " with ", +given.bits,
           " bits and ", given.lanes, " lanes; convert the array");
}

void require_c_order(const DLTensor& tensor, const Shape& shape, const std::string& name) {
    if (tensor.strides == nullptr || element_count(shape) == 0) {
        return;
    }
    const Strides expected = c_order_strides(shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] > 1 && tensor.strides[axis] != expected[axis]) {
            refuse(name, ": the tensor is not C-contiguous; bind a contiguous copy");
        }
    }
}

}  // namespace

Binding binding_of(const DLTensor& tensor, const std::string& name) {
    if (tensor.ndim < 0 || tensor.ndim > max_dimensions ||
        (tensor.ndim > 0 && tensor.shape == nullptr)) {
        refuse(name, ": a tensor needs a shape of 0 to ", max_dimensions, " dimensions");
    }
    Binding binding{dtype_of(tensor.dtype, name), Shape(tensor.shape, tensor.shape + tensor.ndim)};
    require_c_order(tensor, binding.shape, name);
    if (tensor.data != nullptr) {
        binding.address = static_cast<std::byte*>(tensor.data) + tensor.byte_offset;
    } else if (binding.bytes() > 0) {
        refuse(name, ": the tensor has no data");
    }
    const DLDeviceType place = tensor.device.device_type;
    if (place == kDLCUDA || place == kDLCUDAManaged) {
        binding.device = std::string(cuda_prefix) + std::to_string(tensor.device.device_id);
        if (reinterpret_cast<std::uintptr_t>(binding.address) % 16 != 0) {
            refuse(name, ": memory on a device must be aligned to 16 bytes; bind a copy");
        }
    } else if (place != kDLCPU && place != kDLCUDAHost) {
        refuse(name, ": only memory on the host or on a CUDA device can be bound");
    }
    return binding;
}

DLTensor tensor_of(const Binding& array) {
    const DLDevice device =
        array.device.empty()
            ? DLDevice{kDLCPU, 0}
            : DLDevice{kDLCUDA, std::stoi(array.device.substr(cuda_prefix.size()))};
    return {array.address,
            device,
            static_cast<int>(array.shape.size()),
            dlpack_type(array.dtype),
            const_cast<std::int64_t*>(array.shape.data()),
            nullptr,
            0};
}

HostArray host_array_of(const DLTensor& tensor) {
    return binding_of(tensor, "an output").on_host();
}

}  // namespace gantry
