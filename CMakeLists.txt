cmake_minimum_required(VERSION 3.25)
project(Coffer VERSION 0.1.0 LANGUAGES CXX)

option(COFFER_TESTS "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers)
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

add_subdirectory(models)
add_subdirectory(platform)
include(platform/package/install.cmake)

if(COFFER_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
