# A project of its own, because it is built by another compiler. `./dev fuzz` builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(CofferFuzzer LANGUAGES CXX)

file(REAL_PATH ../../.. root)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(sanitizers address,undefined,float-cast-overflow)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
include_directories(${root})

include(${root}/platform/package/dependencies.cmake)
add_subdirectory(${root}/models models EXCLUDE_FROM_ALL)
add_subdirectory(${root}/platform/workload workload)

include(../sources.cmake)
# Of coffer_tools, only what is fuzzed.
set(sources
    platform/bench/guest/boot_request.cpp platform/bench/power/cut_address.cpp platform/bench/state/image_file.cpp
    platform/bench/guest/initramfs.cpp platform/bench/state/state_folder.cpp
    platform/instruments/debug/gdb/packets.cpp platform/instruments/debug/gdb/registers.cpp
    platform/instruments/debug/gdb/session.cpp
    platform/machines/capabilities.cpp platform/machines/catalog.cpp platform/machines/composition.cpp
    platform/machines/platform_json.cpp
    platform/report/baseline.cpp platform/report/csv.cpp platform/report/json.cpp platform/report/json_text.cpp
    platform/report/job_lines.cpp platform/report/junit.cpp platform/report/result.cpp platform/report/table.cpp
    platform/support/files.cpp platform/support/firmware.cpp platform/support/lists.cpp platform/support/sweep.cpp
    tests/fuzz/libfuzzer.cpp tests/support/scratch.cpp tests/support/shell.cpp)
list(TRANSFORM sources PREPEND ${root}/)
file(GLOB papers ${root}/platform/machines/papers/*.cpp)
add_executable(fuzzer ${sources} ${papers} ${fuzz_sources})
target_compile_definitions(fuzzer PRIVATE COFFER_SOURCE="${root}" COFFER_VERSION="fuzzer")
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer,${sanitizers})
target_link_libraries(fuzzer PRIVATE coffer_iss coffer_workload Boost::iostreams Boost::json)
