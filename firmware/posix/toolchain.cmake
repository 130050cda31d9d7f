# For ordinary C and C++ programs on Coffer's kernel. Any CMake project can be configured with this file. One that calls
# add_user_program begins with include(${COFFER_RULES}).
set(COFFER_RULES ${CMAKE_CURRENT_LIST_DIR}/rules.cmake)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR riscv64)
set(CMAKE_C_COMPILER riscv64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER riscv64-linux-gnu-g++)

foreach(language C CXX ASM)
    set(CMAKE_${language}_FLAGS_INIT "-march=rv64imafdc_zicbom_zicsr_zifencei_zba_zbb_zknd_zkne_zknh")
    # GCC 12 calls this library for atomics of less than a word.
    set(CMAKE_${language}_STANDARD_LIBRARIES_INIT -latomic)
endforeach()
# The address is USER_IMAGE.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -Wl,-Ttext-segment=0x40000000")
set(CMAKE_USER_MAKE_RULES_OVERRIDE ${CMAKE_CURRENT_LIST_DIR}/static.cmake)

# The host's libraries are of no use here.
list(APPEND CMAKE_FIND_ROOT_PATH /usr/riscv64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
