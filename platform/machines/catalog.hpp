#pragma once

#include "models/kit/registry.hpp"

namespace coffer::machines {

/// A named way to set the machine up: one scheme from one paper.
struct Platform {
    std::string name;
    std::string summary;
    kit::Settings settings;
};

class Catalog {
public:
    void add(std::string name, std::string summary, kit::Settings settings);

    const std::vector<Platform>& platforms() const { return platforms_; }
    /// Throws InputError, with the nearest match, if there is none of that name.
    const Platform& find(std::string_view name) const;

private:
    std::vector<Platform> platforms_;
};

const Catalog& catalog();

// One for each paper.
void add_fessd(Catalog& catalog);

} // namespace coffer::machines
