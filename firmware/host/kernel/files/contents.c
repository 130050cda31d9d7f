#include "firmware/host/kernel/files/contents.h"

#include "firmware/host/kernel/core/hart.h"
#include "firmware/host/kernel/files/tree.h"
#include "firmware/host/kernel/memory/bytes.h"
#include "firmware/host/kernel/store/blocks.h"
#include "firmware/runtime/cpu.h"

/* Data pause here between a process and a file: reaching either page may evict the other from the page cache. */
static uint8_t in_transit[PAGE_SIZE];

static void clear_in_transit(void* size) {
    zero_bytes(in_transit, least((uintptr_t)size, PAGE_SIZE));
}

static uint8_t* reach(struct file* file, uint64_t offset, uint32_t block) {
    uint8_t* page;
    while (!(page = file_cipher->page(file, offset / PAGE_SIZE, block))) {
    }
    return page + offset % PAGE_SIZE;
}

static void sync_part(struct file* file, uint64_t offset, uint32_t size) {
    while (!file_cipher->sync(file, offset / PAGE_SIZE, offset % PAGE_SIZE, size)) {
    }
}

/* A direct mapping needs no note of what is cleaned at once. */
static void write_through(struct file* file, uint64_t offset, uint32_t size) {
    if (!file_cipher->is_direct)
        file_cipher->dirtied(file, offset / PAGE_SIZE);
    sync_part(file, offset, size);
}

/* Before anything changes. It allows for as many index blocks as the range could need. */
static void require_room(struct file* file, uint64_t first, uint64_t end) {
    const uint64_t for_index = (end - first) / TREE_FANOUT + 2UL * TREE_MOST_HEIGHT;
    for (uint64_t page = first, holes = 0; page < end; ++page)
        if (!tree_find(file->inode, page))
            require(++holes + for_index <= blocks_vacant(), ERROR_NO_SPACE);
}

static void claim(void* file, uint64_t first_page, struct run run) {
    file_cipher->claim(file, first_page, run);
}

__attribute__((noinline)) static void fill_holes(struct file* file, uint64_t first, uint64_t end) {
    tree_fill(file->inode, first, end, claim, file);
}

/* Zeros what lies between the end of the file and `limit`, within the last page. A mapping or a write that was cut
 * short may have left anything there. */
static void clear_tail(struct file* file, uint64_t limit) {
    const uint64_t size = file->inode->size, end = least(limit, pages_in(size) * PAGE_SIZE);
    const uint32_t block = size < end ? tree_find(file->inode, size / PAGE_SIZE) : 0;
    if (!block)
        return;
    zero_bytes(reach(file, size, block), end - size);
    write_through(file, size, end - size);
    persist_barrier();
}

static void give_up_excess(void* nothing) {
    (void)nothing;
    inode_tidy();
}

static void tidy(void* open_file) {
    struct file* file = open_file;
    if (STATE->untidy != file->number)
        return;
    defer(give_up_excess, NULL);
    const uint64_t first = pages_in(file->inode->size);
    object_unmap(&file->object, first, UINT64_MAX);
    file_cipher->forget(file, first, false);
}

/* Gives a range its blocks. Those beyond the size are freed again, after an error or a cut, unless it `grows`. */
static void prepare(struct file* file, uint64_t offset, uint64_t end) {
    require(!volume.is_read_only, ERROR_READ_ONLY);
    require_room(file, offset / PAGE_SIZE, pages_in(end));
    if (pages_in(end) > pages_in(file->inode->size)) {
        defer(tidy, file);
        EDIT(STATE)->untidy = file->number;
        journal_commit();
    }
    fill_holes(file, offset / PAGE_SIZE, pages_in(end));
}

static void grow(struct file* file, uint64_t size) {
    if (size <= file->inode->size)
        return;
    EDIT(file->inode)->size = size;
    EDIT(STATE)->untidy = 0;
    journal_commit();
}

uint64_t contents_read(struct file* file, uint64_t offset, struct space* space, uintptr_t to, uint64_t size) {
    size = least(size, most(file->inode->size, offset) - offset);
    defer(clear_in_transit, (void*)size);
    for (uint64_t done = 0, piece; done < size; done += piece) {
        show_progress();
        piece = least(size - done, PAGE_SIZE - (offset + done) % PAGE_SIZE);
        const uint32_t block = tree_find(file->inode, (offset + done) / PAGE_SIZE);
        if (block)
            copy_bytes(in_transit, reach(file, offset + done, block), piece);
        else
            zero_bytes(in_transit, piece);
        copy_to_user(space, to + done, in_transit, piece);
    }
    return size;
}

void contents_write(struct file* file, uint64_t offset, struct space* space, uintptr_t from, uint64_t size) {
    require(offset <= FILE_MOST_BYTES && size <= FILE_MOST_BYTES - offset, ERROR_TOO_LARGE);
    if (size == 0)
        return;
    prepare(file, offset, offset + size);
    clear_tail(file, offset);
    defer(clear_in_transit, (void*)size);
    for (uint64_t done = 0, piece; done < size; done += piece) {
        show_progress();
        const uint64_t at = offset + done;
        piece = least(size - done, PAGE_SIZE - at % PAGE_SIZE);
        copy_from_user(space, in_transit, from + done, piece);
        copy_bytes(reach(file, at, tree_find(file->inode, at / PAGE_SIZE)), in_transit, piece);
        write_through(file, at, piece);
    }
    persist_barrier();
    grow(file, offset + size);
}

void contents_resize(struct file* file, uint64_t size) {
    require(size <= FILE_MOST_BYTES, ERROR_TOO_LARGE);
    require(!volume.is_read_only, ERROR_READ_ONLY);
    if (size >= file->inode->size) {
        clear_tail(file, size);
        grow(file, size);
        return;
    }
    defer(tidy, file);
    EDIT(file->inode)->size = size;
    EDIT(STATE)->untidy = file->number;
    journal_commit();
    clear_tail(file, UINT64_MAX);
}

void contents_allocate(struct file* file, uint64_t size) {
    require(size <= FILE_MOST_BYTES, ERROR_TOO_LARGE);
    if (size == 0)
        return;
    prepare(file, 0, size);
    clear_tail(file, size);
    grow(file, size);
}

void contents_sync(struct file* file) {
    sync_part(file, 0, PAGE_SIZE); /* Even with no page in the cache, an earlier write-back may have failed. */
    for (uint64_t index = 1; sparse_next(&file->pages, &index); ++index)
        sync_part(file, index * PAGE_SIZE, PAGE_SIZE);
    persist_barrier();
}

uint8_t* contents_page(struct file* file, uint64_t index) {
    require(index < pages_in(file->inode->size), ERROR_BEYOND_END);
    uint32_t block;
    while (!(block = tree_find(file->inode, index)))
        fill_holes(file, index, index + 1);
    return file_cipher->page(file, index, block);
}
