/* A linked list of plain pointers in an object, with no log of its own: psync is all that keeps it whole. It is the
 * example of a program that uses one, and tries out sharing and dying. See docs/pmo-programs.md. */
#include "firmware/apps/pmo/objects.h"

#include <stdio.h>

enum { MOST_NODES = 4096, MOST_READERS = 16 };

/* Three to a page, so that a change spans pages. */
struct node {
    struct node* next;
    uint64_t number;
    char text[1344];
};

struct list {
    struct node* first;
    uint64_t capacity;
    struct node nodes[];
};

static struct parameter count = {"COUNT", true, 0, MOST_NODES, 0};
static struct parameter readers = {"READERS", true, 1, MOST_READERS, 0};

static uint64_t length_of(const struct list* list) {
    return list->first ? list->first->number : 0;
}

static void push(struct list* list) {
    const uint64_t length = length_of(list);
    if (length == list->capacity)
        benchmark_fail("the list has room for %lu nodes", length);
    struct node* node = &list->nodes[length];
    node->next = list->first;
    node->number = length + 1;
    snprintf(node->text, sizeof node->text, "This is node number %lu.", node->number);
    __atomic_store_n(&list->first, node, __ATOMIC_RELEASE);
}

static void walk(const struct list* list) {
    uint64_t expected = length_of(list);
    for (const struct node* node = list->first; node; node = node->next)
        if (expected == 0 || node->number != expected-- || node->text[0] != 'T')
            benchmark_fail("the list is broken at %p", (const void*)node);
    if (expected != 0)
        benchmark_fail("the list ends %lu nodes early", expected);
}

static void create(void) {
    object_replace(benchmark_name, sizeof(struct list) + count.value * sizeof(struct node));
    struct list* list = object_attach(benchmark_name, FOR_WRITING);
    list->capacity = count.value;
    object_psync(list);
    object_detach(list);
}

static struct list* attach_and_push(void) {
    struct list* list = object_attach(benchmark_name, FOR_WRITING);
    for (uint64_t done = 0; done < count.value; ++done) {
        push(list);
        object_psync(list);
    }
    return list;
}

static void add(void) {
    object_detach(attach_and_push());
}

static void add_and_die(void) {
    push(attach_and_push());
    __builtin_trap();
}

static void check(void) {
    const struct list* list = object_attach(benchmark_name, FOR_READING);
    walk(list);
    printf("%lu\n", length_of(list));
    object_detach(list);
}

static struct list* raced;

static void push_or_psync(unsigned thread) {
    for (uint64_t done = 0; thread == 1 && done < count.value; ++done)
        push(raced);
    while (thread == 0 && length_of(raced) < count.value / 2)
        object_psync(raced);
}

/* What stays is the list as it stood in the midst of the pushes. */
static void race(void) {
    raced = object_attach(benchmark_name, FOR_WRITING);
    benchmark_threads(2, push_or_psync);
    object_detach(raced);
}

/* The child has the first page mapped clean when the parent changes it and psyncs, and then stores to it throughout. */
static void race_with_child(void) {
    struct list* list = object_attach(benchmark_name, FOR_WRITING);
    volatile char *const has_read = list->nodes[list->capacity - 1].text, *const scribbled = list->nodes[0].text + 64;
    const int child = benchmark_require("fork", sys_fork(ORDINARY_USER, ORDINARY_USER));
    if (child == 0) {
        *has_read = 1 + length_of(list);
        while (!*(struct node* volatile*)&list->first) {
        }
        for (volatile uint64_t delay = 0; delay < 100 * count.value; ++delay) {
        }
        for (unsigned round = 0; round < 10000; ++round)
            ++*scribbled;
        sys_exit(0);
    }
    while (!*has_read) {
    }
    push(list);
    object_psync(list);
    sys_wait(child, &(int){0});
    object_detach(list);
}

static void require_refusal(int flags) {
    const int error = sys_pmo_attach(benchmark_name, flags, &(struct pmo_attachment){0});
    if (error != -ERROR_ATTACHED)
        benchmark_fail("an attach beside another gave '%s'", sys_error_text(error));
}

/* A child inherits the attachment, and gives it up to make its own. */
static void in_children(const void* inherited, bool may_read) {
    int children[MOST_READERS], status = 0;
    for (uint64_t child = 0; child < readers.value; ++child) {
        if ((children[child] = benchmark_require("fork", sys_fork(ORDINARY_USER, ORDINARY_USER))) != 0)
            continue;
        object_detach(inherited);
        require_refusal(FOR_WRITING);
        if (may_read)
            walk(object_attach(benchmark_name, FOR_READING));
        else
            require_refusal(FOR_READING);
        sys_exit(0);
    }
    for (uint64_t child = 0; child < readers.value; ++child)
        if (sys_wait(children[child], &status) != 0 || status != 0)
            benchmark_fail("a child ended with status %d", status);
    object_detach(inherited);
}

static void share(void) {
    in_children(object_attach(benchmark_name, FOR_READING), true);
    in_children(object_attach(benchmark_name, FOR_WRITING), false);
}

int main(int argc, char** argv) {
    static const struct command commands[] = {{"create", create, {&count}},
                                              {"add", add, {&count}},
                                              {"check", check, {NULL}},
                                              {"add-and-die", add_and_die, {&count}},
                                              {"race", race, {&count}},
                                              {"share", share, {&readers}},
                                              {"race-with-child", race_with_child, {&count}},
                                              {NULL, NULL, {NULL}}};
    return benchmark_main(commands, argc, argv);
}
