#pragma once

#include "platform/machines/catalog.hpp"

// The CMake package defines it, as a program that is built outside cannot find the firmware relative to itself.
#ifndef COFFER_PREFIX
#define COFFER_PREFIX ""
#endif

namespace coffer::cli {

/// The whole command line, for `main` to call. `extend` may first add platforms, or replace them.
int run_program(int argc, char* argv[], const std::function<void(machines::Catalog&)>& extend = {},
                const char* prefix = COFFER_PREFIX);

} // namespace coffer::cli
