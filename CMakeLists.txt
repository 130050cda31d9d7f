cmake_minimum_required(VERSION 3.25)
project(Coffer VERSION 0.1.0 LANGUAGES CXX)

option(COFFER_TESTS "Build the tests" ON)
option(COFFER_UNITY_BUILD "Compile the sources of each folder together" ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # GCC would copy and clear structures by `rep` instructions, which take longer to start than libc takes in all.
    add_compile_options($<$<CXX_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)
endif()
include_directories(${PROJECT_SOURCE_DIR})

include(platform/package/dependencies.cmake)

# The program looks for its firmware at this place relative to itself.
set(SHIPPED_DIR ${PROJECT_BINARY_DIR}/share/coffer)
set(FIRMWARE_DIR ${SHIPPED_DIR}/firmware)
include(ExternalProject)
ExternalProject_Add(firmware
    SOURCE_DIR ${PROJECT_SOURCE_DIR}/firmware
    BINARY_DIR ${PROJECT_BINARY_DIR}/firmware
    CMAKE_ARGS --toolchain <SOURCE_DIR>/toolchain.cmake -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=${FIRMWARE_DIR}
    INSTALL_COMMAND ""
    BUILD_ALWAYS ON)

set(COFFER_LIBRARIES base iss models workload tools platform)
add_subdirectory(models)
add_subdirectory(platform)

# Most of the time of a first build goes to what every source instantiates from the libraries' headers. A library's
# sources in one folder of models/ or platform/ are therefore compiled as one, which also lets them inline each other.
foreach(library ${COFFER_LIBRARIES})
    set(target coffer_${library})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${COFFER_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
    # GCC takes an included source for a header, in which a coroutine's frame may not hold a local type.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    get_target_property(sources ${target} SOURCES)
    get_target_property(home ${target} SOURCE_DIR)
    foreach(source ${sources})
        cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${home})
        file(RELATIVE_PATH relative ${PROJECT_SOURCE_DIR} ${source})
        string(REGEX REPLACE "^[^/]+/([^/]+)/.*" "\\1" folder ${relative})
        set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${folder})
    endforeach()
endforeach()

include(platform/package/install.cmake)

if(COFFER_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
