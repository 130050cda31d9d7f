# A project that is configured with this file begins with include(${COFFER_RULES}).
set(COFFER_RULES ${CMAKE_CURRENT_LIST_DIR}/rules.cmake)

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR riscv64)
set(CMAKE_C_COMPILER riscv64-unknown-elf-gcc)
set(CMAKE_ASM_COMPILER riscv64-unknown-elf-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(target "-march=rv64imac_zicbom_zicsr_zifencei_zba_zbb_zknd_zkne_zknh -mabi=lp64 -mcmodel=medany")
set(CMAKE_C_FLAGS "${target} --specs=picolibc.specs --picolibc-buildtype=release")
set(CMAKE_ASM_FLAGS "${target}")
# The driver finds a C library only for the architecture strings that it was built with.
set(CMAKE_EXE_LINKER_FLAGS "-march=rv64imac -nostartfiles -DPICOLIBC_INTEGER_PRINTF_SCANF")
