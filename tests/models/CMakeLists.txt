add_subdirectory(cpu)

coffer_add_tests(logic
    SOURCES crypto/counter_mode_test.cpp crypto/xts_test.cpp
        kit/checksum_test.cpp kit/flat_map_test.cpp kit/lru_cache_test.cpp kit/parameter_test.cpp
        kit/reservation_table_test.cpp kit/sparse_store_test.cpp kit/tag_array_test.cpp
        nvdimm/media_test.cpp
        schemes/dshield/metadata_test.cpp schemes/imiv/protocol_test.cpp
        secure_memory/digest_parity_test.cpp secure_memory/layout_test.cpp secure_memory/metadata_cache_test.cpp
        ssd/generated_data_test.cpp ssd/geometry_test.cpp ssd/nand_cells_test.cpp
    LIBRARIES PkgConfig::CryptoPP)
target_precompile_headers(logic_tests PRIVATE ../support/catch.hpp <fmt/core.h> <chrono> <functional> <map> <span>)

# SystemC elaborates once in a process, so this program runs one case at a time: name it, or use CTest.
coffer_add_tests(models
    SOURCES ../support/sc_main.cpp ../support/simulation.cpp ../support/stand_ins.cpp
        adapters/inbound_test.cpp
        cache/caches_test.cpp cache/coherence_test.cpp cache/unfenced_lines_test.cpp
        cpu/hart_test.cpp cpu/overlap_test.cpp cpu/program.cpp
        dram/dram_test.cpp
        kit/bus_test.cpp kit/contention_test.cpp kit/ports_test.cpp kit/power_test.cpp
        kit/protocol_checker_test.cpp kit/registers_test.cpp kit/scheduler_test.cpp
        pcie/link_test.cpp
        peripherals/aplic_test.cpp peripherals/devices_test.cpp
        schemes/dshield/transfers_test.cpp schemes/fessd/access_control_test.cpp
        schemes/fsencr/file_encryption_test.cpp schemes/imiv/integrity_engine_test.cpp
        secure_memory/controller_test.cpp secure_memory/timed_units_test.cpp secure_memory/tree_walker_test.cpp
        ssd/buffer_test.cpp ssd/dma_test.cpp ssd/flash_test.cpp ssd/multilevel_test.cpp
        virtio/devices_test.cpp
        ../platform/machines/device_tree_test.cpp ../platform/machines/embedding_test.cpp
        ../platform/machines/persistent_memory_test.cpp ../platform/machines/standalone_test.cpp
    LIBRARIES coffer_platform fdt)
target_link_options(models_tests PRIVATE LINKER:--wrap=main)
target_compile_definitions(models_tests PRIVATE COFFER_PREFIX="${PROJECT_BINARY_DIR}")
target_precompile_headers(models_tests PRIVATE ../support/stand_ins.hpp)
add_dependencies(models_tests firmware)
