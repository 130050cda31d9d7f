#include "models/kit/probe.hpp"

#include "models/kit/device.hpp"

namespace coffer::kit {

Probe::Probe(const Device& owner, std::string_view name, Shape shape)
    : Probe(owner.context().tracing, owner.qualified(name), shape) {}

Probe::Probe(Tracing& tracing, std::string full_name, Shape shape)
    : name_(std::move(full_name)), shape_(shape), number_(tracing.probes.size()) {
    tracing.probes.push_back(this);
}

} // namespace coffer::kit
