/* Threads on a mapped file and on a persistent memory object. Each stores its number in a page of its own. */
#include "firmware/apps/posix/exercise/exercise.h"
#include "firmware/apps/user/system.h"
#include "firmware/runtime/persist.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THREADS = 4, SIZE = THREADS * PAGE };

static char* pages;
static bool is_direct;

static char* fill_own_page(size_t thread) {
    return memset(pages + thread * PAGE, '0' + (int)thread, PAGE);
}

static void store_to_file(size_t thread) {
    char* page = fill_own_page(thread);
    if (is_direct) {
        cache_clean(page, PAGE);
        persist_fence();
    } else {
        CHECK(msync(page, PAGE, MS_SYNC) == 0);
    }
}

/* It ends with a call that the scenario can cut the power at, before the kernel's close could write anything back. */
void exercise_dax(char** arguments) {
    (void)arguments;
    const int fd = open("/dax", O_RDWR | O_CREAT, 0600);
    CHECK(ftruncate(fd, SIZE) == 0);
    pages = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED_VALIDATE | MAP_SYNC, fd, 0);
    is_direct = pages != MAP_FAILED;
    CHECK(is_direct == sys_is_direct(fd));
    if (!is_direct)
        pages = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    in_threads(THREADS, store_to_file);
    CHECK(fsync(fd) == 0);
}

static void store_to_object(size_t thread) {
    fill_own_page(thread);
    CHECK(sys_psync(pages) == 0);
}

void exercise_object(char** arguments) {
    (void)arguments;
    struct pmo_attachment object;
    CHECK(sys_pmo_create("pages", SIZE, 0600) == 0 && sys_pmo_attach("pages", OPEN_READ | OPEN_WRITE, &object) == 0);
    pages = (char*)object.address;
    in_threads(THREADS, store_to_object);
    REFUSED(munmap(pages, PAGE), EINVAL);
    REFUSED(mprotect(pages, PAGE, PROT_READ), ENOMEM);
    memset(pages, 'x', SIZE); /* The detach discards this. */
    CHECK(sys_pmo_detach(pages) == 0);
}
