# A project of its own, because it is built by another compiler. See toolchain.cmake.
cmake_minimum_required(VERSION 3.25)
project(CofferFirmware LANGUAGES C ASM)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-O2 -g -ffunction-sections -fdata-sections -Wall -Wextra -Wshadow -Wstrict-prototypes -Werror)
add_compile_definitions(_DEFAULT_SOURCE)
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)
include_directories(${root})

# add_firmware(NAME BASE source...): NAME.elf, linked to run at BASE.
function(add_firmware name base)
    add_executable(${name} ${ARGN})
    set_target_properties(${name} PROPERTIES SUFFIX .elf LINK_DEPENDS ${root}/firmware/runtime/image.ld)
    target_link_options(${name} PRIVATE
        -Wl,--defsym=image_base=${base} -T ${root}/firmware/runtime/image.ld -Wl,--no-warn-rwx-segments)
endfunction()

set(ram 0x80000000)
set(boot_memory 0x20000000)
set(program_area 0x81000000)
set(kernel_area 0x86000000)

add_library(start OBJECT runtime/start.S)

add_library(ssd_core OBJECT
    ssd/main.c
    ssd/buffer/buffer.c ssd/buffer/drain.c ssd/buffer/janitor.c ssd/buffer/slots.c ssd/buffer/transfer.c
    ssd/ftl/blocks.c ssd/ftl/checkpoint.c ssd/ftl/collect.c ssd/ftl/ftl.c ssd/ftl/lanes.c ssd/ftl/log.c ssd/ftl/map.c
    ssd/ftl/recover.c
    ssd/kernel/hardware.c runtime/switch.S ssd/kernel/task.c
    ssd/nvme/admin.c ssd/nvme/command.c ssd/nvme/controller.c ssd/nvme/events.c ssd/nvme/features.c
    ssd/nvme/identify.c ssd/nvme/io.c ssd/nvme/logs.c ssd/nvme/manage.c ssd/nvme/namespaces.c ssd/nvme/prp.c
    ssd/nvme/queues.c ssd/nvme/record.c ssd/nvme/security.c)
set(ssd $<TARGET_OBJECTS:start> $<TARGET_OBJECTS:ssd_core>)
add_firmware(ssd ${ram} ${ssd})
add_firmware(rogue-ssd ${ram} ${ssd} apps/rogue_ssd.c)

add_library(crypto OBJECT crypto/aes.c crypto/cmac.c crypto/hmac.c crypto/pbkdf2.c crypto/sha256.c crypto/xts.c)
add_library(console OBJECT host/console.c)
add_library(host_core OBJECT host/machine.c host/nvme_driver.c host/pci.c)
set(host $<TARGET_OBJECTS:start> $<TARGET_OBJECTS:console> $<TARGET_OBJECTS:host_core>)
add_firmware(boot-rom ${boot_memory} ${host} host/boot_rom.c host/provision.c)
add_firmware(agent ${ram} ${host} $<TARGET_OBJECTS:crypto> host/agent.c runtime/switch.S
    host/block/block.c host/block/cipher.c host/block/crypt.c host/block/drives.c host/block/integrity.c host/block/io.c
    host/block/journal.c host/block/tag_cache.c host/block/tagged.c host/block/task.c host/block/volume.c
    host/block/write_back.c)
target_link_options(agent PRIVATE ${root}/firmware/host/block/fits.ld)
add_firmware(compute ${ram} ${host} apps/compute.c)

# add_program(NAME source...): a program for host.exec.
function(add_program name)
    add_firmware(${name} ${program_area} $<TARGET_OBJECTS:console> ${ARGN})
    target_link_options(${name} PRIVATE -e program_main)
endfunction()
add_program(copy apps/copy.c)

# add_user_program(NAME source...): a program that host.exec runs as a process of the kernel's.
function(add_user_program name)
    set(script ${root}/firmware/apps/user/user.ld)
    add_executable(${name} $<TARGET_OBJECTS:user_library> ${ARGN})
    set_target_properties(${name} PROPERTIES SUFFIX .elf LINK_DEPENDS ${script})
    target_link_options(${name} PRIVATE -T ${script})
endfunction()
add_subdirectory(host/kernel)
add_subdirectory(apps/user)
add_subdirectory(apps/pmem)
add_subdirectory(apps/storage)
add_library(benchmark OBJECT apps/common/benchmark.c apps/common/command.c)
set(benchmark $<TARGET_OBJECTS:benchmark>)
add_subdirectory(apps/dax)
add_subdirectory(apps/pmo)

# A folder of further images, to be built by these rules. The tests keep theirs out of the product so.
if(MORE_FIRMWARE)
    add_subdirectory(${MORE_FIRMWARE} more)
endif()
