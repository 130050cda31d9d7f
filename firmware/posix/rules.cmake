# How a POSIX program for the kernel is built, here and in a project that uses the installed SDK.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH coffer_firmware)
cmake_path(GET coffer_firmware PARENT_PATH coffer_root)

enable_language(C)
if(NOT CMAKE_BUILD_TYPE)
    add_compile_options(-O2 -g)
endif()
include_directories(${coffer_root})

add_library(user_library OBJECT EXCLUDE_FROM_ALL
    ${coffer_firmware}/apps/user/copy.c ${coffer_firmware}/apps/user/system.c ${coffer_firmware}/posix/library.c)

# add_user_program(NAME source...): NAME.elf, which host.exec runs as a process of the kernel's. It has glibc, libm and
# libstdc++, and the calls of apps/user/system.h.
function(add_user_program name)
    add_executable(${name} $<TARGET_OBJECTS:user_library> ${ARGN})
    set_target_properties(${name} PROPERTIES SUFFIX .elf)
    target_link_options(${name} PRIVATE -Wl,--gc-sections)
    set_property(TARGET ${name} APPEND PROPERTY LINK_LIBRARIES m)
endfunction()
