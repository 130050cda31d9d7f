/* Attaches an object again and again, touches some of its pages, and changes them between psyncs. See
 * docs/pmo-programs.md. */
#include "firmware/apps/pmo/objects.h"

enum { PAGE_WORDS = SYSTEM_PAGE_SIZE / sizeof(uint64_t), MOST_PAGES = PMO_MOST_BYTES / SYSTEM_PAGE_SIZE };

static struct parameter pages = {"PAGES", true, 1, MOST_PAGES, 0};
static struct parameter sessions = {"SESSIONS", true, 0, UINT32_MAX, 0};
static struct parameter psyncs = {"psyncs", false, 0, UINT32_MAX, 0};

static void change(volatile uint64_t* object, uint64_t value) {
    for (uint64_t page = 0; page < pages.value; ++page)
        for (uint64_t word = 0; word < PAGE_WORDS; ++word)
            object[page * PAGE_WORDS + word] = page | value << 32;
    object_psync((void*)object);
}

static void create(void) {
    object_replace(benchmark_name, pages.value * SYSTEM_PAGE_SIZE);
    uint64_t* object = object_attach(benchmark_name, FOR_WRITING);
    change(object, 0);
    object_detach(object);
}

static void run(void) {
    measure_begin();
    for (uint64_t session = 0; session < sessions.value; ++session) {
        uint64_t* object = object_attach(benchmark_name, psyncs.value > 0 ? FOR_WRITING : FOR_READING);
        for (uint64_t page = 0; page < pages.value; ++page)
            if ((uint32_t)object[page * PAGE_WORDS] != page)
                benchmark_fail("page %lu is not what was put there", page);
        for (uint64_t round = 0; round < psyncs.value; ++round)
            change(object, session + round);
        object_detach(object);
    }
    measure_end();
}

int main(int argc, char** argv) {
    static const struct command commands[] = {
        {"create", create, {&pages}}, {"run", run, {&pages, &sessions, &psyncs}}, {NULL, NULL, {NULL}}};
    return benchmark_main(commands, argc, argv);
}
