#pragma once

#include "platform/report/results.hpp"

namespace coffer::report {

/// What is known of a command's runs before they are made. Each is worked out when it is asked for.
struct Plan {
    std::size_t runs = 0;
    std::function<Result(std::size_t)> at;
};

/// Of what is known before the runs, so that shards can tell that they belong together.
std::string digest_of_plan(const Plan& plan);

/// The runs of all the shards of one command, as that would have had them, or of whole results one after another. What
/// each `compare` had added is left out. Each part comes with its file's name. Throws InputError if they do not fit
/// together, and Failure if a shard is missing.
Results join(std::vector<std::pair<std::string, Results>> parts);

} // namespace coffer::report
