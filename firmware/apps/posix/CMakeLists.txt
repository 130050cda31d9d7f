# The stock POSIX programs. See firmware/posix/toolchain.cmake.
cmake_minimum_required(VERSION 3.25)
project(CofferPosixPrograms LANGUAGES C CXX)
include(${COFFER_RULES})

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 20)
add_compile_options(-Wall -Wextra -Wshadow -Werror)
add_compile_definitions(_GNU_SOURCE)
# As in the rest of the firmware, an image is the same wherever it is built.
set(prefix_maps -ffile-prefix-map=${coffer_root}=. -ffile-prefix-map=${PROJECT_BINARY_DIR}=.)
add_compile_options(${prefix_maps})
target_compile_options(user_library PRIVATE ${prefix_maps})

add_user_program(pmo-map pmo_map.cpp)
add_user_program(posix-exercise
    exercise/cxx.cpp exercise/files.c exercise/floats.c exercise/hostile.c exercise/main.c exercise/memory.c
    exercise/persistence.c exercise/processes.c exercise/threads.c exercise/time.c)
