#pragma once

#include "models/kit/units.hpp"
#include "platform/bench/boot_request.hpp"
#include "platform/bench/setup.hpp"
#include "platform/inspect/query.hpp"
#include "platform/instruments/instrument.hpp"

#include <optional>

namespace coffer::cli {

struct Options {
    std::string command;
    std::vector<std::string> inputs;
    std::vector<std::string> platforms;
    bench::Setup setup; ///< All but the platform; its settings are those of --set
    unsigned jobs = 1;
    std::filesystem::path json;
    instruments::Instruments instruments;

    std::string scenario;
    std::filesystem::path keep;

    std::string format, unit;
    std::optional<Hertz> clock;
    std::uint64_t warmup = 0;
    std::filesystem::path latencies;

    bench::BootRequest boot;
    std::optional<Bytes> size;

    inspect::Query query;

    bool markdown = false;
    bool registers = false;
};

/// Throws InputError for bad usage. Returns nothing if the arguments asked only for help or the version.
std::optional<Options> parse_options(const std::vector<std::string>& arguments);

} // namespace coffer::cli
