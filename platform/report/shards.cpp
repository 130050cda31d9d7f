#include "platform/report/shards.hpp"

#include "platform/support/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace coffer::report {
namespace {

using Parts = std::vector<std::pair<std::string, Results>>;

void require_alike(const Parts& parts) {
    const std::string& first_name = parts.front().first;
    const Results& first = parts.front().second;
    for (const auto& [name, part] : parts) {
        if (part.version != first.version)
            throw kit::InputError("{} is of version {}, and {} of {}; run them all with one", first_name, first.version,
                                  name, part.version);
        if (part.shard.has_value() != first.shard.has_value())
            throw kit::InputError("only one of {} and {} is a shard; merge the shards first", first_name, name);
        if (part.shard && std::tie(part.shard->plan, part.shard->count, part.shard->runs) !=
                              std::tie(first.shard->plan, first.shard->count, first.shard->runs))
            throw kit::InputError("{} and {} are not shards of one command; each needs the same options, N, files, "
                                  "firmware and COFFER_ variables",
                                  first_name, name);
    }
}

Results of_shards(Parts& parts) {
    std::map<std::uint64_t, std::string> files;
    for (const auto& [name, part] : parts)
        if (const auto [other, is_new] = files.emplace(part.shard->number, name); !is_new)
            throw kit::InputError("{} and {} are both shard {}; give it once", other->second, name, other->first);
    const Results& first = parts.front().second;
    std::vector<std::uint64_t> missing;
    for (std::uint64_t number = 1; number <= first.shard->count && missing.size() < 20; ++number)
        if (!files.contains(number))
            missing.push_back(number);
    if (!missing.empty())
        throw kit::Failure("only {} of the {} shards are here; run the others ({}), and give their files too",
                           files.size(), first.shard->count, fmt::join(missing, ", "));

    Results whole{.version = first.version, .command = first.command, .runs = std::vector<Result>(first.shard->runs)};
    for (auto& [name, part] : parts)
        for (std::size_t nth = 0; nth < part.runs.size(); ++nth)
            whole.runs[part.shard->place_of(nth)] = std::move(part.runs[nth]);
    return whole;
}

Results of_wholes(Parts& parts) {
    Results whole{parts.front().second.version};
    std::set<std::pair<std::string, kit::Settings>> seen;
    for (auto& [name, part] : parts) {
        whole.command += (whole.command.empty() ? "" : "; ") + part.command;
        for (Result& run : part.runs) {
            if (run.is_check())
                continue;
            if (!seen.emplace(run.command, run.sweep).second)
                throw kit::InputError("{}: {} is there already; give each run once", name, run.label());
            whole.runs.push_back(std::move(run));
        }
    }
    return whole;
}

} // namespace

std::string digest_of_plan(const Runs& runs) {
    std::string plan;
    for (const Result* run : runs) {
        plan += run->command + run->variant() + run->file_hash;
        for (const auto& [name, hash] : run->firmware)
            plan += hash;
    }
    return support::sha256(plan);
}

Results join(Parts parts) {
    require_alike(parts);
    return parts.front().second.shard ? of_shards(parts) : of_wholes(parts);
}

} // namespace coffer::report
