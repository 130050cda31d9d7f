#include "firmware/apps/user/exercise/exercise.h"
#include "firmware/runtime/cpu.h"

enum { ROUNDS = 3, TURNS = 50 };

static uint64_t thread_count, page_count;
static volatile uint64_t* pages;
static uint64_t arrived;

static void run_threads(uint64_t count, void (*work)(void*), void (*meanwhile)(void)) {
    int threads[SYSTEM_MOST_THREADS];
    thread_count = count;
    for (uint64_t index = 0; index < count; ++index)
        threads[index] = SUCCEED(thread_start(work, (void*)index));
    if (meanwhile)
        meanwhile();
    for (uint64_t index = 0; index < count; ++index)
        SUCCEED(thread_join(threads[index]));
}

/* It spins, so with fewer harts than threads only time slices get them past it. */
static void await_all(void) {
    while (__atomic_load_n(&arrived, __ATOMIC_ACQUIRE) < thread_count) {
    }
}

static struct mutex mutex;
static volatile uint64_t turns;

/* Each thread counts in a word of its own in every page, and all count their turns in one word, under the mutex. */
static void count(void* argument) {
    const uint64_t own = (uintptr_t)argument;
    __atomic_fetch_add(&arrived, 1, __ATOMIC_RELEASE);
    await_all();
    for (uint64_t step = 0; step < ROUNDS * page_count; ++step) {
        volatile uint64_t* word = &pages[(step + own * own) % page_count * PAGE_WORDS + own];
        ++*word;
        if (step % 7 == own % 7)
            SUCCEED(sys_msync((const void*)word, sizeof *word));
    }
    for (uint32_t turn = 0; turn < TURNS; ++turn) {
        mutex_lock(&mutex);
        const uint64_t before = turns;
        sys_needs_flush();
        turns = before + 1;
        mutex_unlock(&mutex);
    }
}

void share_a_file(uint64_t threads, uint64_t size) {
    pages = map_file("/shared", (page_count = size) * PAGE, MAP_READ | MAP_WRITE);
    run_threads(threads, count, NULL);
    printf("%lu turns\n", turns);
}

static _Thread_local bool is_writer;
static volatile bool is_unmapped;

static void report_fault(int error, uintptr_t address) {
    EXPECT(is_writer, true);
    EXPECT(address, (uintptr_t)&pages[PAGE_WORDS]);
    puts(sys_error_text(error));
    sys_exit(0);
}

/* The first writes to the middle page, and the others to the pages around it. */
static void write_for_ever(void* argument) {
    is_writer = !argument;
    volatile uint64_t* word = &pages[is_writer ? PAGE_WORDS : (uintptr_t)argument % 2 * 2 * PAGE_WORDS];
    *word = 1;
    __atomic_fetch_add(&arrived, 1, __ATOMIC_RELEASE);
    for (;;) {
        const bool must_fault = is_writer && is_unmapped;
        *word = 1;
        EXPECT(must_fault, false);
    }
}

static void unmap_middle(void) {
    await_all();
    sys_catch(report_fault);
    SUCCEED(sys_munmap((void*)&pages[PAGE_WORDS], PAGE));
    is_unmapped = true;
}

void unmap_under_threads(uint64_t threads, uint64_t unused) {
    (void)unused;
    pages = map_file("/unmapped", 3UL * PAGE, MAP_READ | MAP_WRITE);
    run_threads(threads, write_for_ever, unmap_middle);
}

static void load_own_pages(void* argument) {
    for (uint64_t page = (uintptr_t)argument; page < page_count; page += thread_count)
        (void)pages[page * PAGE_WORDS];
}

/* Measures the first touch of each page, and prints for how many ticks of the timer. */
void measure_pages(uint64_t size, uint64_t threads) {
    const int fd = SUCCEED(sys_open("/measured", BOTH | OPEN_CREATE, 0600));
    SUCCEED(sys_allocate(fd, (page_count = size) * PAGE));
    pages = map_file("/measured", size * PAGE, MAP_READ);
    measure_begin();
    const uint64_t start = read_time();
    run_threads(threads, load_own_pages, NULL);
    const uint64_t ticks = read_time() - start;
    measure_end();
    SUCCEED(sys_unlink("/measured"));
    printf("%lu\n", ticks);
}
