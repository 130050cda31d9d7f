# Part of the firmware project. Each image is the product's, but for one object.
include(../plant.cmake)
add_custom_target(planted)

# add_planted(NAME BASE OBJECTS FILE OLD NEW)
function(add_planted name base objects file old new)
    plant(copy ${name} firmware/${file} "${old}" "${new}")
    cmake_path(GET file FILENAME replaced)
    cmake_path(GET file PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    add_firmware(${name} ${base} ${ARGN} "$<FILTER:$<TARGET_OBJECTS:${objects}>,EXCLUDE,/${folder}/${replaced}>" ${copy})
    if(objects STREQUAL ssd_core)
        target_compile_options(${name} PRIVATE ${whole_program})
        target_link_options(${name} PRIVATE ${whole_program})
    endif()
    add_dependencies(${name} ${objects})
    add_dependencies(planted ${name})
endfunction()

# The data are fetched, but the tag that makes them durable is written only after the completion.
add_planted(early-acknowledgement ${ram} ssd_core ssd/buffer/buffer.c
    "    if (status == NVME_SUCCESS)
        slot_commit(slot, access->page, sectors_of(access));
    else if (!slot->sectors)"
    "    if (status == NVME_SUCCESS) {
        struct late { struct slot* slot; struct page_access access; } late = {slot, *access};
        void commit(void* argument) {
            const struct late* own = argument;
            sleep_briefly();
            slot_commit(own->slot, own->access.page, sectors_of(&own->access));
            mutex_unlock(page_lock(own->access.page));
            semaphore_give(&this_shard()->writers, 1);
            drain_review();
        }
        task_spawn(NULL, commit, &late, sizeof late);
        return NVME_SUCCESS;
    }
    if (!slot->sectors)"
    $<TARGET_OBJECTS:start>)

add_planted(early-free ${ram} ssd_core ssd/buffer/drain.c
    "    if (!buffer_answers())
        status = NVME_ACCESS_DENIED;"
    "    for (struct buffered_page* page = first; page; page = page->next_in_drain)
        for (struct slot* slot = list_first(&page->slots); slot; slot = list_next(slot))
            if (slot->gathered)
                write64(SSD_BUFFER_TAGS + slot->index * SSD_TAG_SIZE, 0);"
    $<TARGET_OBJECTS:start>)

# Each program of a word line is taken for durable by itself, though the next may yet spoil it.
add_planted(unpaired-pages ${ram} ssd_core ssd/ftl/blocks.c
    "word_line_pages[POOL_MAIN] = config.pages_per_word_line;"
    "word_line_pages[POOL_MAIN] = config.pages_per_program;"
    $<TARGET_OBJECTS:start>)

add_planted(idle-flush ${ram} ssd_core ssd/nvme/io.c
    "has_volatile_buffer() ? buffer_drain_all() : NVME_SUCCESS"
    "NVME_SUCCESS"
    $<TARGET_OBJECTS:start>)

# The log may then be retired before the pages that it has copied are durable.
add_planted(unfenced-psync ${kernel_area} kernel host/kernel/pmo/log.c
    "    persist_barrier();
    pmo_set(&pmo->header->logged, 0);"
    "    pmo_set(&pmo->header->logged, 0);"
    $<TARGET_OBJECTS:console> $<TARGET_OBJECTS:crypto>)
target_link_options(unfenced-psync PRIVATE -e kernel_main)

# A range may then change in memory before the log has its old contents.
add_planted(unfenced-undo-log ${program_area} pmem_structures apps/pmem/library/undo_log.c
    "    order_stores(pool);\n" ""
    $<TARGET_OBJECTS:console> $<TARGET_OBJECTS:pmem_workloads>)
target_link_options(unfenced-undo-log PRIVATE -e program_main -Wl,--defsym=this_workload=arrswp_workload)

# The log may then be lost, though the caches have evicted a range that it was to undo.
add_planted(uncleaned-undo-log ${program_area} pmem_structures apps/pmem/library/undo_log.c
    "    write_back(pool, LOG_START + pool->log_used, entry_size(range));\n" ""
    $<TARGET_OBJECTS:console> $<TARGET_OBJECTS:pmem_workloads>)
target_link_options(uncleaned-undo-log PRIVATE -e program_main -Wl,--defsym=this_workload=arrswp_workload)
