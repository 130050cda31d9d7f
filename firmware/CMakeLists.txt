# A project of its own, because it is built by another compiler. See toolchain.cmake.
cmake_minimum_required(VERSION 3.25)
project(CofferFirmware LANGUAGES C ASM)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Sources are named from the checkout's root, which the installed SDK mirrors, so an image is the same wherever it is
# built.
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)
set(prefix_maps -ffile-prefix-map=${root}=. -ffile-prefix-map=${PROJECT_BINARY_DIR}=.)
add_compile_options(${prefix_maps} -Wa,--debug-prefix-map,${root}=. -Wa,--debug-prefix-map,${PROJECT_BINARY_DIR}=.)
add_link_options(${prefix_maps})
include(${COFFER_RULES})

set(boot_memory 0x20000000)
set(kernel_area 0x86000000)

add_ssd_firmware(ssd)
add_firmware(rogue-ssd ${ram} $<TARGET_OBJECTS:start> $<TARGET_OBJECTS:ssd_core> apps/rogue_ssd.c)
target_link_options(rogue-ssd PRIVATE ${whole_program})
# Without debug information it is quick to download.
add_ssd_firmware(ssd-update WITHOUT ssd/security/revision.c SOURCES apps/ssd_update.c)
target_link_options(ssd-update PRIVATE -Wl,--strip-debug)

add_firmware(boot-rom ${boot_memory} ${host} host/boot_rom.c host/provision.c)
# The path of a plain request is optimised as a whole.
add_objects(agent_core host/agent.c host/block/block.c host/machine.c host/nvme_driver.c host/pci.c)
target_compile_options(agent_core PRIVATE -flto)
add_firmware(agent ${ram} $<TARGET_OBJECTS:start> $<TARGET_OBJECTS:console> $<TARGET_OBJECTS:agent_core>
    $<TARGET_OBJECTS:crypto> runtime/copy.c runtime/switch.S
    host/block/cipher.c host/block/crypt.c host/block/drives.c host/block/filter.c host/block/integrity.c
    host/block/io.c host/block/journal.c host/block/tag_cache.c host/block/tagged.c host/block/task.c
    host/block/volume.c host/block/write_back.c)
target_link_options(agent PRIVATE -flto-partition=one -Werror ${coffer_firmware}/host/block/fits.ld)

add_objects(compute_boot apps/common/compute.c)
foreach(name compute compute_compress compute_float compute_interpret compute_search)
    add_firmware(${name} ${ram} ${host} $<TARGET_OBJECTS:compute_boot> apps/${name}.c)
endforeach()
# It keeps the integer calling convention, and so the same C library as the others.
target_compile_options(compute_float PRIVATE -march=rv64imafdc_zicsr_zba_zbb -fno-math-errno -ffp-contract=fast)

add_program(copy apps/copy.c)
add_subdirectory(host/kernel)
add_subdirectory(apps/user)
add_subdirectory(apps/pmem)
add_subdirectory(apps/storage)
add_library(benchmark OBJECT apps/common/benchmark.c apps/common/command.c)
set(benchmark $<TARGET_OBJECTS:benchmark>)
add_subdirectory(apps/dax)
add_subdirectory(apps/pmo)

# The POSIX programs have a third compiler, and so are a project of their own again.
find_program(POSIX_COMPILER riscv64-linux-gnu-g++)
if(POSIX_COMPILER)
    include(ExternalProject)
    ExternalProject_Add(posix_programs
        SOURCE_DIR ${PROJECT_SOURCE_DIR}/apps/posix
        BINARY_DIR ${PROJECT_BINARY_DIR}/apps/posix
        CMAKE_ARGS --toolchain ${PROJECT_SOURCE_DIR}/posix/toolchain.cmake
                   -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$<TARGET_FILE_DIR:kernel>
        INSTALL_COMMAND ""
        BUILD_ALWAYS ON)
else()
    message(STATUS "Without riscv64-linux-gnu-g++, the programs of scenarios/posix are not built")
endif()

# A folder of further images, to be built by these rules. The tests keep theirs out of the product so.
if(MORE_FIRMWARE)
    add_subdirectory(${MORE_FIRMWARE} more)
endif()
