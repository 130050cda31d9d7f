# GCC would turn a loop that shifts words into the C library's memmove, which stores a byte at a time.
add_compile_options(-fno-tree-loop-distribute-patterns)

# The pool library and its structures, which need nothing of the agent's.
add_library(pmem_structures OBJECT
    library/audit.c library/pool.c library/transaction.c library/undo_log.c
    structures/binary_tree.c structures/bst.c structures/btree.c structures/ctree.c structures/dictionary.c
    structures/hash_table.c structures/hashmap.c structures/map.c structures/queue.c structures/rbtree.c)

add_library(pmem_workloads OBJECT
    call_on_stack.S commands.c main.c
    workloads/arrays.c workloads/fifo.c workloads/maps.c workloads/redis_like.c workloads/scratch.c)

# Each program is linked from all of it, and keeps what its workload reaches.
foreach(name arrswp queue bst btree ctree hmap redis-like rbtree randrw seqrw)
    add_program(${name} $<TARGET_OBJECTS:pmem_workloads> $<TARGET_OBJECTS:pmem_structures>)
    string(MAKE_C_IDENTIFIER ${name} identifier)
    target_link_options(${name} PRIVATE -Wl,--defsym=this_workload=${identifier}_workload)
endforeach()
