# GCC would turn loops over words into calls of the C library, which stores a byte at a time.
add_compile_options(-fno-tree-loop-distribute-patterns)

# Of machine.c the link keeps only wake_hart: the interrupts are the agent's.
add_library(storage_library OBJECT
    ../common/command.c library/program.c library/drive.c library/heap.c library/label.c library/page_cache.c
    library/threads.c ${coffer_firmware}/host/machine.c)

add_program(kv $<TARGET_OBJECTS:storage_library> kv/main.c kv/record.c kv/store.c ../common/zipfian.c)
add_program(graph $<TARGET_OBJECTS:storage_library>
    graph/main.c graph/generate.c graph/graph.c graph/sweep.c
    graph/betweenness.c graph/components.c graph/pagerank.c graph/paths.c graph/search.c)
