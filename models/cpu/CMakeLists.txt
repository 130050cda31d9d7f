add_library(coffer_iss STATIC
    block_cache.cpp compressed.cpp core.cpp core_debug.cpp core_execute.cpp csr_file.cpp decoder.cpp elf_image.cpp
    isa.cpp memory_port.cpp mmu.cpp pmp.cpp tlb.cpp trap.cpp)
target_link_libraries(coffer_iss PUBLIC coffer_base PRIVATE PkgConfig::Elf)

# The handlers pass control by tail calls, which become jumps only under optimisation: so every build type has it.
set_source_files_properties(isa.cpp PROPERTIES COMPILE_OPTIONS "-O2;-foptimize-sibling-calls")
