#include "firmware/apps/posix/exercise/exercise.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_THREADS = 64, WORKERS = 6, TURNS = 40 };

struct worker {
    pthread_t thread;
    size_t index;
    void (*work)(size_t);
};

static void* run_worker(void* own) {
    const struct worker* worker = own;
    worker->work(worker->index);
    return own;
}

void in_threads(size_t count, void (*work)(size_t index)) {
    struct worker workers[MOST_THREADS];
    CHECK(count < MOST_THREADS);
    for (size_t index = 0; index < count; ++index) {
        workers[index] = (struct worker){.index = index, .work = work};
        CHECK(pthread_create(&workers[index].thread, NULL, run_worker, &workers[index]) == 0);
    }
    for (size_t index = 0; index < count; ++index) {
        void* result;
        CHECK(pthread_join(workers[index].thread, &result) == 0 && result == &workers[index]);
    }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_barrier_t barrier;
static pthread_key_t key;
static atomic_uint keys_made, values_destroyed, serial_threads, arrivals, harts_seen;
static volatile size_t counter, turn, table[2];
static _Thread_local size_t own_count = 7;

static void destroy_value(void* value) {
    values_destroyed += value == &own_count;
}

static void make_key(void) {
    sched_yield();
    keys_made += pthread_key_create(&key, destroy_value) == 0;
}

/* Each yield gives a thread that should be locked out its chance. */
static void take_locks(bool writes) {
    CHECK(pthread_mutex_lock(&mutex) == 0);
    const size_t seen = counter;
    sched_yield();
    counter = seen + 1;
    CHECK(pthread_mutex_unlock(&mutex) == 0);

    CHECK((writes ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&table_lock) == 0 && table[0] == table[1]);
    if (writes) {
        ++table[0];
        sched_yield();
        ++table[1];
    }
    CHECK(pthread_rwlock_unlock(&table_lock) == 0);
}

/* The threads print their lines in order. */
static void cooperate(size_t thread) {
    CHECK(pthread_once(&once, make_key) == 0 && pthread_setspecific(key, &own_count) == 0);
    errno = (int)thread;
    ++arrivals;
    serial_threads += pthread_barrier_wait(&barrier) != 0;
    CHECK(arrivals == WORKERS && errno == (int)thread && gettid() != getpid());
    for (size_t step = 0; step < TURNS; ++step, ++own_count) {
        take_locks(step % 4 == 0);
        harts_seen |= 1U << sched_getcpu();
    }
    CHECK(own_count == 7 + TURNS && pthread_getspecific(key) == &own_count && pthread_mutex_lock(&mutex) == 0);
    while (turn != thread)
        CHECK(pthread_cond_wait(&turn_changed, &mutex) == 0);
    printf("%zu ", turn++);
    CHECK(pthread_cond_broadcast(&turn_changed) == 0 && pthread_mutex_unlock(&mutex) == 0);
}

static void* post_and_exit(void* semaphore) {
    sem_post(semaphore);
    pthread_exit(NULL);
}

void exercise_threads(char** arguments) {
    (void)arguments;
    CHECK(pthread_barrier_init(&barrier, NULL, WORKERS) == 0);
    in_threads(WORKERS, cooperate);
    CHECK(counter == (size_t)WORKERS * TURNS && table[1] == WORKERS * TURNS / 4 && own_count == 7);
    CHECK(keys_made == 1 && values_destroyed == WORKERS && serial_threads == 1);
    printf("on %d of %ld harts\n", __builtin_popcount(harts_seen), sysconf(_SC_NPROCESSORS_ONLN));

    static sem_t done;
    CHECK(sem_init(&done, 0, 0) == 0);
    for (int count = 0; count < 2 * MOST_THREADS; ++count) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, post_and_exit, &done) == 0 && pthread_detach(thread) == 0);
        CHECK(sem_wait(&done) == 0 && usleep(20) == 0);
    }
}

static void* pass_mutex(void* nothing) {
    CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
    return nothing;
}

/* As many threads as there may be, which wait for a mutex for a tenth of a second. */
void exercise_crowd(char** arguments) {
    (void)arguments;
    pthread_t threads[MOST_THREADS];
    size_t count = 0;
    int error = pthread_mutex_lock(&mutex);
    while (count < MOST_THREADS && !(error = pthread_create(&threads[count], NULL, pass_mutex, NULL)))
        ++count;
    CHECK(error == EAGAIN && count == MOST_THREADS - 1 && usleep(10000) == 0);
    const clock_t used = clock();
    CHECK(usleep(100000) == 0 && clock() - used < CLOCKS_PER_SEC / 10000 && pthread_mutex_unlock(&mutex) == 0);
    while (count > 0)
        CHECK(pthread_join(threads[--count], NULL) == 0);
}
