# GCC would turn loops over words into calls of the C library.
add_compile_options(-fno-tree-loop-distribute-patterns)

add_library(dax_library OBJECT mapped_file.c)
add_user_program(dax-micro ${benchmark} $<TARGET_OBJECTS:dax_library> micro.c)

add_library(dax_store OBJECT ../common/zipfian.c shard.c store.c)
foreach(index btree ctree hashmap)
    add_user_program(dax-${index}
        ${benchmark} $<TARGET_OBJECTS:dax_library> $<TARGET_OBJECTS:dax_store> $<TARGET_OBJECTS:pmem_structures>)
    target_link_options(dax-${index} PRIVATE -Wl,--defsym=this_index=${index}_index)
endforeach()
