#pragma once

#include "models/kit/registry.hpp"

namespace coffer::support {

/// Settings in little more memory than their values take. All that have the same names share one list of them.
class PackedSettings {
public:
    PackedSettings() = default;
    explicit PackedSettings(const kit::Settings& settings);

    kit::Settings unpack() const;

private:
    const std::vector<std::string>* names_ = nullptr;
    std::string values_; ///< Each ends with a zero
};

} // namespace coffer::support
