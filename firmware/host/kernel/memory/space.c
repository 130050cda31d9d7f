#include "firmware/host/kernel/memory/space.h"

#include "firmware/host/kernel/core/hart.h"
#include "firmware/host/kernel/memory/tlb.h"
#include "firmware/host/kernel/store/volume.h"
#include "firmware/runtime/copy.h"

struct area {
    struct area* next;
    struct area* sibling; /* of the same object */
    struct space* space;
    uintptr_t start, end;
    uint32_t rights, most_rights;
    struct object* object;
    uint64_t first_page;
};

static struct pool area_pool = {.size = sizeof(struct area)};
static uint64_t latest_code_version;

static uint64_t index_of(const struct area* area, uintptr_t address) {
    return area->first_page + (address - area->start) / PAGE_SIZE;
}

/* Of the nearest end, if the area does not have that page. */
static uintptr_t address_of(const struct area* area, uint64_t index) {
    return area->start +
           least(most(index, area->first_page) - area->first_page, pages_in(area->end - area->start)) * PAGE_SIZE;
}

/* An entry with no rights would point to a table, so a page that the process may not touch is the kernel's to read. */
static uint32_t entry_rights(const struct area* area) {
    return area->rights ? area->rights | PAGE_USER : PAGE_READ;
}

static struct area* area_at(const struct space* space, uintptr_t address) {
    struct area* area = space->areas;
    while (area && area->end <= address)
        area = area->next;
    return area && area->start <= address ? area : NULL;
}

void space_prepare(struct space* space) {
    if (!space->root)
        space->root = page_table_create();
    space->code_version = ++latest_code_version;
}

void space_enter(const struct space* space) {
    struct hart* hart = this_hart();
    if (hart->space != space)
        page_table_enter(space->root);
    hart->space = space;
    if (hart->code_version < space->code_version) {
        __asm__ volatile("fence.i" ::: "memory");
        hart->code_version = space->code_version;
    }
}

/* With an unmapped page after each, to catch overruns. */
uintptr_t space_find_room(const struct space* space, uint64_t size) {
    uintptr_t start = USER_MAPPINGS;
    require(size <= USER_OBJECTS - start, ERROR_NO_MEMORY);
    for (const struct area* area = space->areas; area && area->start < start + size + PAGE_SIZE; area = area->next)
        start = most(start, area->end + PAGE_SIZE);
    require(start + size <= USER_OBJECTS, ERROR_NO_MEMORY);
    return start;
}

bool space_is_vacant(const struct space* space, uintptr_t start, uint64_t size) {
    const struct area* area = space->areas;
    while (area && area->end <= start)
        area = area->next;
    return !area || start + size <= area->start;
}

static void insert(struct area** place, struct area* area) {
    area->next = *place;
    *place = area;
    if (area->object) {
        ++area->object->references;
        area->sibling = area->object->areas;
        area->object->areas = area;
    }
}

void space_map(struct space* space, uintptr_t start, uint64_t size, uint32_t rights, struct object* object,
               uint64_t first_page) {
    const uintptr_t end = start + pages_in(size) * PAGE_SIZE;
    struct area** place = &space->areas;
    while (*place && (*place)->end <= start)
        place = &(*place)->next;
    require(!*place || end <= (*place)->start, ERROR_BAD_ADDRESS);
    struct area* area = pool_take(&area_pool);
    *area = (struct area){
        .space = space, .start = start, .end = end, .rights = rights, .object = object, .first_page = first_page};
    area->most_rights = object ? rights : PAGE_READ | PAGE_WRITE;
    insert(place, area);
}

void space_load(struct space* space, uintptr_t start, uint64_t memory_size, const void* bytes, uint64_t size,
                bool is_code) {
    if (memory_size == 0)
        return;
    space_map(space, start - start % PAGE_SIZE, memory_size + start % PAGE_SIZE,
              PAGE_READ | (is_code ? PAGE_EXECUTE : PAGE_WRITE), NULL, 0);
    for (uint64_t done = 0, piece; done < size; done += piece) {
        piece = least(size - done, PAGE_SIZE - (start + done) % PAGE_SIZE);
        copy_bytes(space_reach(space, start + done, PAGE_READ), (const uint8_t*)bytes + done, piece);
    }
}

void space_copy(struct space* to, struct space* from) {
    struct area** place = &to->areas;
    for (const struct area* area = from->areas; area; area = area->next) {
        struct area* twin = pool_take(&area_pool);
        *twin = *area;
        twin->space = to;
        insert(place, twin);
        place = &twin->next;
        const uint64_t* entry;
        for (uintptr_t at = area->start; !area->object && (entry = page_table_next(from->root, &at, area->end));
             at += PAGE_SIZE) {
            uint64_t* copy = page_table_reach(to->root, at);
            *copy = entry_for(frame_take_as_is(), entry_rights(area));
            copy_bytes(page_in(*copy), page_in(*entry), PAGE_SIZE);
        }
    }
}

/* Of those that have all the `marks`; it returns how many. Until the TLBs are flushed, other harts may still write the
 * pages. So that comes before any is given up. */
static uint64_t drop_pages(const struct area* area, uintptr_t start, uintptr_t end, uint64_t marks) {
    uint64_t* entry;
    uint64_t count = 0;
    uintptr_t first = end;
    for (uintptr_t at = start; (entry = page_table_next(area->space->root, &at, end)); at += PAGE_SIZE) {
        if ((*entry & marks) != marks)
            continue;
        __atomic_fetch_and(entry, ~(uint64_t)PAGE_VALID, __ATOMIC_RELAXED);
        first = least(first, at);
        ++count;
    }
    if (count > 0)
        tlb_shoot_down(area->space, count == 1 ? first : ALL_PAGES);
    for (uintptr_t at = first, left = count; left > 0 && (entry = page_table_next(area->space->root, &at, end));
         at += PAGE_SIZE) {
        if (*entry & PAGE_VALID)
            continue;
        if (!area->object)
            frame_give(page_in(*entry));
        else if (*entry & PAGE_DIRTY && area->object->kind->dirtied)
            area->object->kind->dirtied(area->object, index_of(area, at));
        *entry = 0;
        --left;
    }
    return count;
}

static void split_at(struct space* space, uintptr_t address) {
    struct area* area = area_at(space, address);
    if (!area || area->start == address)
        return;
    struct area* rest = pool_take(&area_pool);
    *rest = *area;
    rest->first_page = index_of(area, address);
    rest->start = area->end = address;
    insert(&area->next, rest);
}

static int remove_area(struct area** place) {
    struct area* area = *place;
    struct object* object = area->object;
    drop_pages(area, area->start, area->end, 0);
    *place = area->next;
    if (object) {
        struct area** link = &object->areas;
        while (*link != area)
            link = &(*link)->sibling;
        *link = area->sibling;
    }
    pool_give(&area_pool, area);
    return object ? object_put(object) : 0;
}

int space_unmap(struct space* space, uintptr_t start, uint64_t size) {
    const uintptr_t end = start + pages_in(size) * PAGE_SIZE;
    split_at(space, start);
    split_at(space, end);
    struct area** place = &space->areas;
    while (*place && (*place)->start < start)
        place = &(*place)->next;
    int error = 0;
    while (*place && (*place)->start < end)
        error = first_error(error, remove_area(place));
    return error;
}

/* Returns the area in which the range begins. */
static struct area* require_mapped(const struct space* space, uintptr_t start, uintptr_t end, uint32_t rights) {
    struct area* first = area_at(space, start);
    for (const struct area* area = first; start < end; start = area->end, area = area->next) {
        require(area && area->start <= start, ERROR_BAD_ADDRESS);
        require((area->most_rights & rights) == rights, ERROR_DENIED);
    }
    return first;
}

static void set_rights(struct area* area, uint32_t rights) {
    if (area->rights == rights)
        return;
    area->rights = rights;
    if (area->object) {
        drop_pages(area, area->start, area->end, 0);
        return;
    }
    bool has_pages = false;
    uint64_t* entry;
    for (uintptr_t at = area->start; (entry = page_table_next(area->space->root, &at, area->end)); at += PAGE_SIZE) {
        const uint64_t changed = entry_for(page_in(*entry), entry_rights(area) | PAGE_ACCESSED | PAGE_DIRTY);
        __atomic_store_n(entry, changed, __ATOMIC_RELAXED);
        has_pages = true;
    }
    if (has_pages)
        tlb_shoot_down(area->space, ALL_PAGES);
}

/* A heap grows in small steps, and would otherwise leave an area for each. */
static void merge_private_areas(struct space* space) {
    for (struct area *area = space->areas, *next; area && (next = area->next);) {
        if (area->end == next->start && !area->object && !next->object && area->rights == next->rights) {
            area->end = next->end;
            area->next = next->next;
            pool_give(&area_pool, next);
        } else {
            area = next;
        }
    }
}

void space_protect(struct space* space, uintptr_t start, uint64_t size, uint32_t rights) {
    const uintptr_t end = start + pages_in(size) * PAGE_SIZE;
    require_mapped(space, start, end, rights);
    split_at(space, start);
    split_at(space, end);
    for (struct area* area = area_at(space, start); area && area->start < end; area = area->next)
        set_rights(area, rights);
    merge_private_areas(space);
}

void space_discard(struct space* space, uintptr_t start, uint64_t size) {
    const uintptr_t end = start + pages_in(size) * PAGE_SIZE;
    for (const struct area* area = require_mapped(space, start, end, 0); area && area->start < end; area = area->next)
        drop_pages(area, most(start, area->start), least(end, area->end), 0);
}

int space_clear(struct space* space) {
    if (!space->root)
        return 0;
    const int error = space_unmap(space, 0, USER_END);
    page_table_clear(space->root);
    tlb_shoot_down(space, ALL_PAGES);
    return error;
}

void space_sync(struct space* space, uintptr_t start, uint64_t size) {
    while (size > 0) {
        const struct area* area = area_at(space, start);
        require(area, ERROR_BAD_ADDRESS);
        struct object* object = area->object;
        const uint32_t piece = least(size, PAGE_SIZE - start % PAGE_SIZE);
        if (!object || !object->kind->sync ||
            object->kind->sync(object, index_of(area, start), start % PAGE_SIZE, piece)) {
            start += piece;
            size -= piece;
        }
    }
    persist_barrier();
}

uint8_t* space_reach(struct space* space, uintptr_t address, uint32_t right) {
    const uint32_t marks = PAGE_ACCESSED | (right == PAGE_WRITE ? PAGE_DIRTY : 0);
    for (;;) {
        const struct area* area = area_at(space, address);
        require(area && area->rights & right, ERROR_BAD_ADDRESS);
        uint64_t* entry = page_table_reach(space->root, address);
        if (!*entry) {
            struct object* object = area->object;
            const void* page = object ? object->kind->page(object, index_of(area, address)) : frame_take();
            if (!page)
                continue;
            __atomic_store_n(entry, entry_for(page, entry_rights(area) | marks), __ATOMIC_RELEASE);
        } else if ((*entry & marks) != marks) {
            __atomic_fetch_or(entry, marks, __ATOMIC_RELAXED);
        }
        return (uint8_t*)page_in(*entry) + address % PAGE_SIZE;
    }
}

struct object* space_object_at(const struct space* space, uintptr_t address) {
    const struct area* area = area_at(space, address);
    return area ? area->object : NULL;
}

uintptr_t space_translate(struct space* space, uintptr_t address) {
    uintptr_t at = address;
    const uint64_t* entry = area_at(space, address) ? page_table_next(space->root, &at, address + 1) : NULL;
    return entry ? physical_of(page_in(*entry)) + address % PAGE_SIZE : address;
}

bool object_unmap_marked(struct object* object, uint64_t first, uint64_t end, uint32_t marks) {
    uint64_t count = 0;
    for (const struct area* area = object->areas; area; area = area->sibling)
        count += drop_pages(area, address_of(area, first), address_of(area, end), marks);
    return count > 0;
}

bool object_take_mark(struct object* object, uint64_t index, uint32_t mark) {
    bool found = false;
    for (const struct area* area = object->areas; area; area = area->sibling) {
        uintptr_t at = address_of(area, index);
        uint64_t* entry = page_table_next(area->space->root, &at, address_of(area, index + 1));
        if (!entry || !(*entry & mark))
            continue;
        __atomic_fetch_and(entry, ~(uint64_t)mark, __ATOMIC_RELAXED);
        if (mark == PAGE_DIRTY)
            tlb_shoot_down(area->space, at);
        found = true;
    }
    return found;
}
