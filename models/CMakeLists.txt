# Logic that needs no SystemC.
add_library(coffer_base STATIC
    crypto/xts.cpp
    kit/calendar.cpp kit/checksum.cpp kit/parameter.cpp kit/sparse_store.cpp kit/task.cpp kit/units.cpp
    nvdimm/media.cpp
    ssd/geometry.cpp ssd/nand_array.cpp)
target_link_libraries(coffer_base PUBLIC fmt::fmt PRIVATE PkgConfig::CryptoPP)

add_subdirectory(cpu)

add_library(coffer_models STATIC
    board/clint.cpp board/device_tree.cpp board/host.cpp board/mailbox.cpp board/plic.cpp board/uart.cpp board/vault.cpp
    cpu/hart.cpp
    kit/bus.cpp kit/initiator_port.cpp kit/payload.cpp kit/power.cpp kit/protocol_checker.cpp kit/registers.cpp
    kit/scheduler.cpp kit/target_port.cpp
    memory/ram.cpp
    pcie/endpoint.cpp pcie/link.cpp pcie/root_complex.cpp
    ssd/access_control_memory.cpp ssd/aes_engine.cpp ssd/dma_engine.cpp ssd/drive.cpp ssd/flash.cpp
    ssd/nvme_registers.cpp ssd/nvme_rings.cpp ssd/system_control.cpp ssd/write_buffer.cpp)
target_link_libraries(coffer_models PUBLIC coffer_base coffer_iss PkgConfig::SystemC PRIVATE ${FDT_LIBRARY})
target_precompile_headers(coffer_models PRIVATE <systemc> <tlm> <coroutine> <deque> <filesystem> <functional> <fmt/core.h>)
