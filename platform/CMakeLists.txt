add_subdirectory(workload)

# What needs no SystemC.
add_library(coffer_tools STATIC
    bench/guest/boot_request.cpp bench/guest/folder_tree.cpp bench/guest/initramfs.cpp bench/guest/shared_folder.cpp
    bench/scoreboards/write_trail.cpp
    bench/scoreboards/chip_monitor.cpp bench/power/cut_address.cpp bench/power/exploration.cpp bench/attacks/fragments.cpp bench/state/image_file.cpp
    bench/scoreboards/io_monitor.cpp bench/timeline.cpp
    bench/scoreboards/memory_monitor.cpp bench/drivers/nvme_names.cpp bench/scoreboards/scoreboard.cpp bench/state/state_folder.cpp bench/scoreboards/store_ledger.cpp
    bench/drivers/steady_state.cpp
    cli/command.cpp cli/files_in_use.cpp cli/latency_rows.cpp cli/scenario_filter.cpp
    cli/runs/kept_runs.cpp cli/runs/progress_line.cpp cli/runs/slurm.cpp cli/runs/verdicts.cpp
    machines/catalog.cpp machines/papers/dshield.cpp machines/papers/fessd.cpp machines/papers/fsencr.cpp machines/papers/imiv.cpp
    machines/papers/full.cpp machines/papers/loapp.cpp machines/papers/tlc.cpp
    machines/capabilities.cpp machines/composition.cpp machines/platform_json.cpp script/catalog_calls.cpp script/platform_files.cpp
    report/baseline.cpp report/csv.cpp report/html.cpp report/json.cpp report/json_text.cpp report/junit.cpp
    report/job_lines.cpp report/markdown.cpp report/result.cpp report/shards.cpp report/shelf.cpp report/table.cpp
    script/expect_calls.cpp script/interpreter.cpp script/noted_inputs.cpp script/report_calls.cpp script/value.cpp
    support/worker_pool.cpp support/files.cpp support/firmware.cpp support/fork.cpp support/shell.cpp support/lists.cpp
    support/inputs.cpp support/packed_settings.cpp support/spool.cpp support/sweep.cpp)
target_link_libraries(coffer_tools
    PUBLIC coffer_base coffer_iss coffer_workload
    PRIVATE Boost::json PkgConfig::CryptoPP PkgConfig::Lua)
# GCC 12 takes the idle alternatives of a std::variant for uninitialised.
target_compile_options(coffer_tools PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
target_compile_definitions(coffer_tools PRIVATE COFFER_VERSION="${PROJECT_VERSION}")

add_library(coffer_platform STATIC
    bench/drivers/agent.cpp bench/attacks/attacker.cpp bench/bench.cpp bench/drivers/disk.cpp bench/power/explorer.cpp bench/drivers/file_engine.cpp
    bench/drivers/capacity_advice.cpp bench/power/line_outcomes.cpp
    bench/drivers/kernel.cpp bench/measurement.cpp bench/drivers/memory_player.cpp bench/drivers/owner.cpp bench/drivers/player.cpp bench/drivers/prefill.cpp
    bench/drivers/precondition.cpp bench/drivers/dispatcher.cpp bench/drivers/drain.cpp bench/drivers/mesh.cpp bench/drivers/pmem.cpp
    bench/drivers/disk_image.cpp bench/attacks/faults.cpp bench/guest/guest.cpp bench/power/power_control.cpp bench/silence.cpp
    bench/scheme_use.cpp bench/supervisor.cpp bench/guest/terminal.cpp bench/drivers/trace_mapping.cpp
    bench/guest/debian.cpp bench/marks.cpp bench/power/loss_report.cpp bench/scoreboards/nvme_analyser.cpp
    cli/boot.cpp cli/debian.cpp cli/describe.cpp cli/images.cpp cli/inspect.cpp cli/program.cpp cli/register_tables.cpp cli/replay.cpp
    cli/merge.cpp cli/options.cpp cli/room_advice.cpp cli/run.cpp cli/usage.cpp
    cli/platform_choice.cpp
    cli/runs/attended.cpp cli/runs/campaign.cpp cli/runs/evidence.cpp cli/runs/judge.cpp cli/runs/pool.cpp cli/runs/selection.cpp
    cli/runs/simulation.cpp
    instruments/kinds.cpp instruments/ssd_log.cpp
    machines/machine.cpp machines/host/device_tree.cpp machines/host/host.cpp machines/host/interrupts.cpp
    machines/host/system_configuration.cpp
    machines/schemes/dshield.cpp machines/schemes/fessd.cpp machines/schemes/fsencr.cpp
    machines/schemes/policies.cpp
    machines/standalone/dshield.cpp machines/standalone/module.cpp machines/standalone/secure_memory.cpp
    machines/standalone/ssd.cpp
    script/attacker_calls.cpp script/file_calls.cpp script/fsencr_calls.cpp script/host_calls.cpp script/owner_calls.cpp
    script/pmem_calls.cpp script/pmo_calls.cpp script/power_calls.cpp script/script.cpp script/sim_calls.cpp
    script/debian_calls.cpp script/fault_calls.cpp script/guest_calls.cpp script/subject.cpp script/submit_calls.cpp)
target_link_libraries(coffer_platform PUBLIC coffer_models coffer_tools PRIVATE Boost::json Boost::program_options fdt)
# Or each copy at a power cut would look up, for itself, the symbols that only a cut needs.
target_link_options(coffer_platform INTERFACE LINKER:-z,now)
target_precompile_headers(coffer_platform PRIVATE machines/machine.hpp)
add_subdirectory(instruments/debug)

add_subdirectory(inspect)
add_subdirectory(instruments/trace)

add_executable(coffer cli/main.cpp)
target_link_libraries(coffer PRIVATE coffer_platform)
set_target_properties(coffer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# What the program reads beside its firmware: the report's template, and the commit, which is empty outside a checkout.
find_file(COFFER_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED DOC "Chart.js 3, for the report")
add_custom_target(shipped
    COMMAND ${CMAKE_COMMAND} -E copy_directory platform/report/page ${SHIPPED_DIR}/report
    COMMAND ${CMAKE_COMMAND} -E copy ${COFFER_CHART_JS} ${SHIPPED_DIR}/report
    COMMAND sh -c "git --git-dir=.git describe --always --dirty >\"$0\" 2>/dev/null || true" ${SHIPPED_DIR}/commit
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
add_dependencies(coffer firmware shipped)
