# Logic that needs no SystemC.
add_library(coffer_base STATIC
    crypto/counter_mode.cpp crypto/mac.cpp crypto/signature.cpp crypto/xts.cpp
    kit/arena.cpp kit/checksum.cpp kit/parameter.cpp kit/replacement.cpp kit/reservation_table.cpp kit/sparse_store.cpp
    kit/spelling.cpp kit/store.cpp kit/units.cpp
    nvdimm/media.cpp
    schemes/dshield/sector_metadata.cpp schemes/dshield/version_table.cpp schemes/imiv/protocol.cpp
    secure_memory/digest_parity.cpp secure_memory/metadata_cache.cpp
    ssd/generated_data.cpp ssd/geometry.cpp ssd/nand_array.cpp ssd/nand_cells.cpp ssd/nand_page.cpp ssd/nand_times.cpp
    ssd/recipes.cpp)
target_link_libraries(coffer_base PUBLIC fmt::fmt PRIVATE PkgConfig::CryptoPP PkgConfig::IsaL)

add_subdirectory(cpu)

add_library(coffer_models STATIC
    adapters/external_memory.cpp adapters/inbound.cpp adapters/line_adapter.cpp adapters/sender.cpp adapters/signals.cpp
    cache/cache_levels.cpp cache/caches.cpp cache/caches_debug.cpp cache/caches_overlap.cpp cache/caches_power.cpp
    cache/unfenced_lines.cpp cache/write_back_buffer.cpp
    cpu/hart.cpp cpu/hart_debug.cpp
    dram/bank_scheduler.cpp dram/bank_spec.cpp dram/banks.cpp dram/dram.cpp dram/external_dram.cpp dram/ram.cpp
    dram/rank.cpp dram/volatile_cells.cpp
    kit/bus.cpp kit/clock.cpp kit/context.cpp kit/initiator_port.cpp kit/payload.cpp kit/power.cpp kit/probe.cpp
    kit/protocol_checker.cpp kit/registers.cpp kit/scheduler.cpp kit/target_port.cpp kit/thread.cpp
    nvdimm/media_probe.cpp nvdimm/module.cpp nvdimm/persistent_memory.cpp nvdimm/secure_erase.cpp nvdimm/storage.cpp
    nvme/registers.cpp nvme/rings.cpp
    pcie/endpoint.cpp pcie/link.cpp pcie/root_complex.cpp
    peripherals/aplic.cpp peripherals/clint.cpp peripherals/mailbox.cpp peripherals/plic.cpp peripherals/rtc.cpp
    peripherals/uart.cpp peripherals/vault.cpp
    schemes/bmt/merkle_tree.cpp schemes/bmt/rebuild.cpp
    schemes/dshield/channel.cpp schemes/dshield/channel_admin.cpp schemes/dshield/chip.cpp
    schemes/dshield/drive_queues.cpp schemes/dshield/engine.cpp schemes/dshield/fused_cache.cpp
    schemes/dshield/host_buffer.cpp schemes/dshield/hybrid_domain.cpp schemes/dshield/metadata_store.cpp
    schemes/dshield/transfers.cpp schemes/dshield/volume.cpp schemes/dshield/volume_io.cpp
    schemes/dshield/volume_trim.cpp
    schemes/fessd/access_control_memory.cpp
    schemes/fsencr/control.cpp schemes/fsencr/file_domain.cpp schemes/fsencr/open_tunnel_table.cpp
    schemes/imiv/integrity_engine.cpp schemes/imiv/paired_link.cpp schemes/imiv/queue_dump.cpp
    schemes/osiris/counter_search.cpp schemes/osiris/osiris.cpp
    schemes/promt/hot_tree.cpp
    secure_memory/controller.cpp secure_memory/counter_store.cpp secure_memory/encryption_engine.cpp
    secure_memory/integrity_policy.cpp secure_memory/link.cpp secure_memory/protection.cpp secure_memory/timed_units.cpp
    secure_memory/tree_walker.cpp secure_memory/write_queue.cpp secure_memory/write_transport.cpp
    ssd/aes_engine.cpp ssd/boot_flash.cpp ssd/dma_engine.cpp ssd/drive.cpp ssd/flash.cpp ssd/flash_dies.cpp
    ssd/nand_ageing.cpp ssd/nvme_front_end.cpp ssd/system_control.cpp ssd/write_buffer.cpp
    virtio/block.cpp virtio/console.cpp virtio/device.cpp virtio/file_system.cpp)
target_link_libraries(coffer_models PUBLIC coffer_base coffer_iss PkgConfig::SystemC PRIVATE Boost::context)
# A test links a faulty copy of this in its place.
set_source_files_properties(secure_memory/tree_walker.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_precompile_headers(coffer_models PRIVATE <systemc> <tlm> <coroutine> <deque> <filesystem> <functional> <fmt/core.h>
    <boost/unordered/unordered_flat_map.hpp>)
