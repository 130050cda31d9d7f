/* The heap and mappings. */
#include "firmware/host/kernel/files/contents.h"
#include "firmware/host/kernel/files/file.h"
#include "firmware/host/kernel/posix/calls.h"

enum { PROT_READ = 1, PROT_WRITE = 2, PROT_EXEC = 4 };
enum { MAP_SHARED = 1, MAP_PRIVATE, MAP_SHARED_VALIDATE, MAP_TYPE = 0xf, MAP_FIXED = 0x10, MAP_ANONYMOUS = 0x20 };
enum { MAP_NORESERVE = 0x4000, MAP_POPULATE = 0x8000, MAP_SYNC = 0x80000, MAP_FIXED_NOREPLACE = 0x100000 };
enum { MADV_DONTNEED = 4, MADV_FREE = 8, MADV_HUGEPAGE = 14, MADV_NOHUGEPAGE };
enum { READ_AND_WRITE = PAGE_READ | PAGE_WRITE };

static uintptr_t round_up(uintptr_t address) {
    return pages_in(address) * PAGE_SIZE;
}

static bool is_within(uintptr_t start, uint64_t size, uintptr_t first, uintptr_t end) {
    return first <= start && start <= end && size <= end - start;
}

/* Between the image and the stacks lies the kernel's RAM, and persistent memory objects have calls of their own. */
static void require_own_range(uintptr_t start, uint64_t size, enum system_error error) {
    require(start % PAGE_SIZE == 0, ERROR_INVALID);
    require(is_within(start, size, USER_IMAGE, USER_IMAGE_END) || is_within(start, size, USER_STACKS, USER_OBJECTS),
            error);
}

/* Pages are given at their first touch, when it is too late for an error. So a request is refused if it would not fit
 * were it touched now, with its page tables and a little to spare. */
static void require_ram(uint64_t size) {
    enum { PAGES_FOR_A_TABLE = 512, SPARE_PAGES = 64 };
    require(pages_in(size) + pages_in(size) / PAGES_FOR_A_TABLE + SPARE_PAGES <= frames_vacant(), ERROR_NO_MEMORY);
}

static uint32_t rights_for(uint64_t protection) {
    require(protection <= (PROT_READ | PROT_WRITE | PROT_EXEC), ERROR_INVALID);
    require(!(protection & PROT_EXEC), ERRNO(ENOSYS));
    return protection & PROT_WRITE ? READ_AND_WRITE : protection & PROT_READ ? PAGE_READ : 0;
}

static void move_break(void* address) {
    struct process* process = this_process();
    const uintptr_t wanted = (uintptr_t)address, end = round_up(process->posix.heap_end);
    require(process->posix.heap_start <= wanted && wanted <= USER_IMAGE_END, ERROR_NO_MEMORY);
    if (wanted > end) {
        require_ram(wanted - end);
        space_map(&process->space, end, wanted - end, 0, NULL, 0);
        space_protect(&process->space, end, wanted - end, READ_AND_WRITE); /* That joins it to the rest. */
    } else if (round_up(wanted) < end) {
        space_unmap(&process->space, round_up(wanted), end - round_up(wanted));
    }
    process->posix.heap_end = wanted;
}

/* It fails by returning the break as it was. */
int64_t posix_brk(struct process* process, const uint64_t* a) {
    attempt(move_break, (void*)a[0]);
    return process->posix.heap_end;
}

struct mapping {
    uintptr_t start;
    uint64_t size, offset;
    uint32_t flags, rights;
    uint32_t most_rights;
    struct object* shared; /* the file whose pages it has, */
    struct file* copied;   /* or the file of which it begins as a copy */
};

/* A private mapping that cannot be written needs no copy. */
static void choose_file(struct mapping* mapping, const struct description* description) {
    require(description->object->kind->page, ERRNO(ENODEV));
    require(description->flags & OPEN_READ, ERROR_DENIED);
    require(mapping->offset <= INT64_MAX, ERROR_INVALID);
    const bool is_private = (mapping->flags & MAP_TYPE) == MAP_PRIVATE;
    if (is_private && mapping->rights & PAGE_WRITE) {
        mapping->copied = file_of(description->object);
        return;
    }
    mapping->shared = description->object;
    mapping->most_rights = !is_private && description->flags & OPEN_WRITE ? READ_AND_WRITE : PAGE_READ;
    require((mapping->most_rights & mapping->rights) == mapping->rights, ERROR_DENIED);
    if ((mapping->flags & MAP_TYPE) == MAP_SHARED_VALIDATE && mapping->flags & MAP_SYNC)
        require(file_cipher->is_direct, ERRNO(EOPNOTSUPP));
}

static void place(struct space* space, struct mapping* mapping) {
    if (!(mapping->flags & (MAP_FIXED | MAP_FIXED_NOREPLACE))) {
        mapping->start = space_find_room(space, mapping->size);
        return;
    }
    require_own_range(mapping->start, mapping->size, ERROR_NO_MEMORY);
    if (mapping->flags & MAP_FIXED_NOREPLACE)
        require(space_is_vacant(space, mapping->start, mapping->size), ERROR_EXISTS);
    else
        pass_on(space_unmap(space, mapping->start, mapping->size));
}

static void fill(void* new_mapping) {
    const struct mapping* mapping = new_mapping;
    struct space* space = &this_process()->space;
    if (mapping->copied)
        contents_read(mapping->copied, mapping->offset, space, mapping->start, round_up(mapping->size));
    if (mapping->rights != mapping->most_rights)
        space_protect(space, mapping->start, mapping->size, mapping->rights);
}

static void populate(void* new_mapping) {
    const struct mapping* mapping = new_mapping;
    for (uint64_t done = 0; done < mapping->size; done += PAGE_SIZE) {
        show_progress();
        space_reach(&this_process()->space, mapping->start + done, PAGE_READ);
    }
}

int64_t posix_mmap(struct process* process, const uint64_t* a) {
    struct mapping mapping = {.start = a[0],
                              .size = a[1],
                              .rights = rights_for(a[2]),
                              .flags = a[3],
                              .offset = a[5],
                              .most_rights = READ_AND_WRITE};
    const uint32_t type = mapping.flags & MAP_TYPE;
    require(mapping.size > 0 && mapping.offset % PAGE_SIZE == 0 && MAP_SHARED <= type && type <= MAP_SHARED_VALIDATE,
            ERROR_INVALID);
    if (mapping.flags & MAP_ANONYMOUS)
        require(type == MAP_PRIVATE, ERRNO(ENOSYS));
    else
        choose_file(&mapping, descriptor_get(&process->descriptors, a[4], 0));
    if (!mapping.shared && mapping.rights & PAGE_WRITE && !(mapping.flags & MAP_NORESERVE))
        require_ram(mapping.size);

    place(&process->space, &mapping);
    space_map(&process->space, mapping.start, mapping.size, mapping.most_rights, mapping.shared,
              mapping.offset / PAGE_SIZE);
    const int error = attempt(fill, &mapping);
    if (error)
        space_unmap(&process->space, mapping.start, mapping.size);
    pass_on(error);
    if (mapping.flags & MAP_POPULATE)
        attempt(populate, &mapping); /* It is a hint, and stops at the end of a file. */
    return mapping.start;
}

int64_t posix_munmap(struct process* process, const uint64_t* a) {
    require(a[1] > 0, ERROR_INVALID);
    require_own_range(a[0], a[1], ERROR_INVALID);
    pass_on(space_unmap(&process->space, a[0], a[1]));
    return 0;
}

/* glibc grows the heaps of its threads by this call. */
int64_t posix_mprotect(struct process* process, const uint64_t* a) {
    const uint32_t rights = rights_for(a[2]);
    require_own_range(a[0], a[1], ERROR_NO_MEMORY);
    if (rights & PAGE_WRITE && !space_object_at(&process->space, a[0]))
        require_ram(a[1]);
    if (a[1] > 0)
        space_protect(&process->space, a[0], a[1], rights);
    return 0;
}

/* With MS_ASYNC too, it returns when the pages are durable. */
int64_t posix_msync(struct process* process, const uint64_t* a) {
    require(a[0] % PAGE_SIZE == 0, ERROR_INVALID);
    require(a[1] <= USER_END, ERROR_NO_MEMORY);
    this_hart()->may_overlap = true;
    space_sync(&process->space, a[0], round_up(a[1]));
    return 0;
}

/* The advice that is not acted on is about speed alone. */
int64_t posix_madvise(struct process* process, const uint64_t* a) {
    const bool discards = a[2] == MADV_DONTNEED || a[2] == MADV_FREE;
    require(discards || a[2] < MADV_DONTNEED || a[2] == MADV_HUGEPAGE || a[2] == MADV_NOHUGEPAGE, ERRNO(ENOSYS));
    require_own_range(a[0], a[1], ERROR_NO_MEMORY);
    if (discards)
        space_discard(&process->space, a[0], a[1]);
    return 0;
}
