/* Intrusive, doubly linked lists. All zeros is an empty list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Must be the first member of whatever it links. */
struct link {
    struct link* next;
    struct link* previous;
};

struct list {
    struct link* first;
    struct link* last;
};

static inline bool list_is_empty(const struct list* list) {
    return list->first == NULL;
}

static inline void* list_first(const struct list* list) {
    return list->first;
}

static inline void* list_next(const void* item) {
    return ((const struct link*)item)->next;
}

/* Before NULL is at the end. */
static inline void list_insert_before(struct list* list, void* position, void* item) {
    struct link* link = item;
    struct link* next = position;
    link->next = next;
    link->previous = next ? next->previous : list->last;
    *(link->previous ? &link->previous->next : &list->first) = link;
    *(next ? &next->previous : &list->last) = link;
}

static inline void list_append(struct list* list, void* item) {
    list_insert_before(list, NULL, item);
}

static inline void list_prepend(struct list* list, void* item) {
    struct link* link = item;
    *link = (struct link){.next = list->first};
    *(link->next ? &link->next->previous : &list->last) = link;
    list->first = link;
}

static inline void list_remove(struct list* list, void* item) {
    const struct link* link = item;
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
}

/* Removes and returns the first item, or NULL. */
static inline void* list_pop(struct list* list) {
    struct link* first = list->first;
    if (first) {
        list->first = first->next;
        *(first->next ? &first->next->previous : &list->last) = NULL;
    }
    return first;
}
