/* A process's address space: areas, whose pages are entered in the page table when they are first touched. */
#pragma once

#include "firmware/host/kernel/core/failure.h"
#include "firmware/host/kernel/memory/object.h"
#include "firmware/host/kernel/memory/page_table.h"

struct space {
    uint64_t* root;
    struct area* areas; /* by address */
    uint64_t code_version;
};

/* A space that was cleared can be prepared again. */
void space_prepare(struct space* space);
void space_enter(const struct space* space);
/* Objects are shared, and all else is copied. */
void space_copy(struct space* to, struct space* from);

uintptr_t space_find_room(const struct space* space, uint64_t size);
bool space_is_vacant(const struct space* space, uintptr_t start, uint64_t size);
/* Without an object, the pages are zeros of the process's own. */
void space_map(struct space* space, uintptr_t start, uint64_t size, uint32_t rights, struct object* object,
               uint64_t first_page);
/* A segment of a program, which begins with `size` bytes. */
void space_load(struct space* space, uintptr_t start, uint64_t memory_size, const void* bytes, uint64_t size,
                bool is_code);
/* These two fail unless all of the range is mapped. A mapping of an object gets no rights that it was not made with.
 * Private pages that are discarded read as zeros again. */
void space_protect(struct space* space, uintptr_t start, uint64_t size, uint32_t rights);
void space_discard(struct space* space, uintptr_t start, uint64_t size);
/* Both return the first error that an object met in being released. */
int space_unmap(struct space* space, uintptr_t start, uint64_t size);
int space_clear(struct space* space);
void space_sync(struct space* space, uintptr_t start, uint64_t size);

/* Does what a page fault would, and returns the kernel's address of that byte. It holds until the next such call. */
uint8_t* space_reach(struct space* space, uintptr_t address, uint32_t right);
struct object* space_object_at(const struct space* space, uintptr_t address);
/* The physical address; that of a byte which is not mapped is the address itself. */
uintptr_t space_translate(struct space* space, uintptr_t address);
