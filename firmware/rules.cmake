# How firmware is built, here and in a project that uses the installed SDK.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH coffer_root)
set(coffer_firmware ${CMAKE_CURRENT_LIST_DIR})

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-O2 -g -ffunction-sections -fdata-sections -Wall -Wextra -Wshadow -Wstrict-prototypes -Werror)
add_compile_options($<$<COMPILE_LANGUAGE:C>:--picolibc-buildtype=release>)
add_compile_definitions(_DEFAULT_SOURCE)
include_directories(${coffer_root})

# The SSD's DRAM and the host's RAM both start here.
set(ram 0x80000000)
set(program_area 0x81000000)

# add_firmware(NAME BASE source...): NAME.elf, linked to run at BASE.
function(add_firmware name base)
    add_executable(${name} ${ARGN})
    set_target_properties(${name} PROPERTIES SUFFIX .elf LINK_DEPENDS ${coffer_firmware}/runtime/image.ld)
    target_link_options(${name} PRIVATE
        -Wl,--defsym=image_base=${base} -T ${coffer_firmware}/runtime/image.ld -Wl,--no-warn-rwx-segments)
endfunction()

# add_objects(NAME file...): of files in this folder, built only if something uses them.
function(add_objects name)
    list(TRANSFORM ARGN PREPEND ${coffer_firmware}/)
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
endfunction()

add_objects(start runtime/start.S)
add_objects(crypto crypto/aes.c crypto/cmac.c crypto/hmac.c crypto/pbkdf2.c crypto/sha256.c crypto/xts.c)
add_objects(console host/console.c)
add_objects(host_core host/machine.c host/nvme_driver.c host/pci.c)
# What the host's own firmware links: start-up, the console, interrupts and the NVMe driver.
set(host $<TARGET_OBJECTS:start> $<TARGET_OBJECTS:console> $<TARGET_OBJECTS:host_core>)

file(GLOB_RECURSE ssd_sources CONFIGURE_DEPENDS RELATIVE ${coffer_firmware} ${coffer_firmware}/ssd/*.[cS])
list(APPEND ssd_sources crypto/hmac.c crypto/sha256.c)

# For compiling and linking the SSD's firmware. Its variables are reached from shared base addresses, and nothing is
# hoisted out of its loops, most of which run once. One partition keeps the names of its functions as they are.
set(whole_program -flto -flto-partition=one -Werror
    -fno-data-sections -fsection-anchors -msmall-data-limit=0 -fno-move-loop-invariants -fno-tree-loop-im)

# add_ssd_firmware(NAME [WITHOUT file...] [SOURCES source...]): the stock SSD firmware, less some files such as
# ssd/ftl/victim.c, and with others. Its own files are optimised together, when they are linked.
function(add_ssd_firmware name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "WITHOUT;SOURCES")
    foreach(file ${arg_WITHOUT})
        if(NOT file IN_LIST ssd_sources)
            message(FATAL_ERROR "${file} is none of the SSD firmware's files: ${ssd_sources}")
        endif()
        list(REMOVE_ITEM ssd_sources ${file})
    endforeach()
    add_objects(${name}_core ${ssd_sources})
    add_firmware(${name} ${ram} $<TARGET_OBJECTS:start> $<TARGET_OBJECTS:${name}_core> ${arg_SOURCES})
    target_compile_options(${name}_core PRIVATE ${whole_program})
    target_link_options(${name} BEFORE PRIVATE ${whole_program} -Wl,--defsym=stack_area_size=0x400000)
endfunction()

# add_program(NAME source...): a program for host.exec.
function(add_program name)
    add_firmware(${name} ${program_area} $<TARGET_OBJECTS:console> ${ARGN})
    target_link_options(${name} PRIVATE -e program_main)
endfunction()

add_objects(user_library apps/user/console.c apps/user/start.c apps/user/system.c apps/user/threads.c apps/user/copy.c)

# add_user_program(NAME source...): a minimal program, which host.exec runs as a process of the kernel's. In a project
# that is configured with posix/toolchain.cmake, the function of that name builds a POSIX program.
function(add_user_program name)
    set(script ${coffer_firmware}/apps/user/user.ld)
    add_executable(${name} $<TARGET_OBJECTS:user_library> ${ARGN})
    set_target_properties(${name} PROPERTIES SUFFIX .elf LINK_DEPENDS ${script})
    target_link_options(${name} PRIVATE -T ${script})
endfunction()
