// The spellings by which the host knows one GPU when two plugins list it.
#pragma once

#include <cstdio>
#include <span>
#include <string>

namespace gantry::backend {

inline std::string uuid_text(std::span<const std::byte, 16> bytes) {
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        char digits[4];
        const bool starts_group = i >= 4 && i <= 10 && i % 2 == 0;
        std::snprintf(digits, sizeof digits, "%s%02x", starts_group ? "-" : "",
                      std::to_integer<unsigned char>(bytes[i]));
        text += digits;
    }
    return text;
}

inline std::string pci_text(unsigned domain, unsigned bus, unsigned device, unsigned function) {
    char text[40];
    std::snprintf(text, sizeof text, "%04x:%02x:%02x.%x", domain, bus, device, function);
    return text;
}

}  // namespace gantry::backend
