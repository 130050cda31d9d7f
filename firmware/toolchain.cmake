# A project that is configured with this file begins with include(${COFFER_RULES}).
set(COFFER_RULES ${CMAKE_CURRENT_LIST_DIR}/rules.cmake)

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR riscv64)
set(CMAKE_C_COMPILER riscv64-unknown-elf-gcc)
set(CMAKE_ASM_COMPILER riscv64-unknown-elf-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(target "-march=rv64imac_zicbom_zicsr_zifencei_zba_zbb_zknd_zkne_zknh -mabi=lp64 -mcmodel=medany")
set(CMAKE_C_FLAGS "${target} --specs=picolibc.specs")
set(CMAKE_ASM_FLAGS "${target}")

# The driver finds its libraries only for the architecture strings that they were built with, so it is told where they
# are. The link must keep the whole string, since it compiles what was left for link-time optimisation.
execute_process(COMMAND ${CMAKE_C_COMPILER} -march=rv64imac -mabi=lp64 -print-libgcc-file-name
    OUTPUT_VARIABLE libgcc OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET libgcc PARENT_PATH libgcc_folder)
set(CMAKE_EXE_LINKER_FLAGS
    "-L${libgcc_folder} --picolibc-buildtype=release/rv64imac/lp64 -nostartfiles -DPICOLIBC_INTEGER_PRINTF_SCANF")
