#pragma once

#include "platform/cli/options.hpp"

namespace coffer::cli {

// Each returns the program's exit status.
int list(const Options& options);
int describe(const Options& options);
int run(const Options& options);
int replay(const Options& options);
int merge(const Options& options);
int boot(const Options& options);
int debian(const Options& options);
int import_disk(const Options& options);
int export_disk(const Options& options);
int inspect_state(const Options& options);

} // namespace coffer::cli
