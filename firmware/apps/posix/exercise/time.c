#include "firmware/apps/posix/exercise/exercise.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND 1000000L
#define SECOND 1000000000L

static int64_t now(clockid_t clock) {
    struct timespec time;
    CHECK(clock_gettime(clock, &time) == 0);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static struct timespec at(int64_t nanoseconds) {
    return (struct timespec){nanoseconds / SECOND, nanoseconds % SECOND};
}

static bool has_just_passed(int64_t deadline) {
    const int64_t late = now(CLOCK_MONOTONIC) - deadline;
    return 0 <= late && late < MILLISECOND / 2;
}

static void sleep_own_time(size_t thread) {
    const int64_t length = (int64_t)(5 - thread) * 2 * MILLISECOND, start = now(CLOCK_MONOTONIC);
    const struct timespec time = at(length);
    CHECK(nanosleep(&time, NULL) == 0 && has_just_passed(start + length));
}

/* Even on one hart, the spinner must not keep the sleeper from waking. */
static void spin_or_sleep(size_t thread) {
    static atomic_bool has_woken;
    if (thread == 0)
        has_woken = usleep(300) == 0;
    while (!has_woken) {
    }
}

void exercise_clocks(char** arguments) {
    (void)arguments;
    struct timespec time;
    struct timeval day;
    CHECK(clock_getres(CLOCK_MONOTONIC, &time) == 0 && time.tv_sec == 0 && time.tv_nsec == 100);
    CHECK(gettimeofday(&day, NULL) == 0 && has_just_passed(day.tv_sec * SECOND + day.tv_usec * 1000));
    REFUSED(nanosleep(&(struct timespec){0, SECOND}, NULL), EINVAL);

    const int64_t used = now(CLOCK_PROCESS_CPUTIME_ID), deadline = now(CLOCK_REALTIME) + 20 * MILLISECOND;
    time = at(deadline);
    CHECK(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &time, NULL) == 0 && has_just_passed(deadline));
    CHECK(now(CLOCK_PROCESS_CPUTIME_ID) > used && now(CLOCK_PROCESS_CPUTIME_ID) < used + MILLISECOND);
    in_threads(5, sleep_own_time);
    in_threads(2, spin_or_sleep);
}

/* For that many seconds, or with 0 for ever. */
void exercise_doze(char** arguments) {
    const unsigned seconds = strtoul(arguments[0], NULL, 10);
    for (;;) {
        CHECK(sleep(seconds ? seconds : 1) == 0);
        if (seconds > 0)
            return;
    }
}

static sem_t semaphore;

static void post_or_wait(size_t thread) {
    const int64_t start = now(CLOCK_REALTIME);
    const struct timespec limit = at(start + 3600 * SECOND);
    CHECK(thread == 0 ? sem_timedwait(&semaphore, &limit) == 0 : usleep(2000) == 0 && sem_post(&semaphore) == 0);
    CHECK(now(CLOCK_REALTIME) < start + 10 * MILLISECOND);
}

void exercise_waits(char** arguments) {
    (void)arguments;
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    const int64_t deadline = now(CLOCK_REALTIME) + 3 * MILLISECOND;
    const struct timespec limit = at(deadline);
    CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_cond_timedwait(&never, &mutex, &limit) == ETIMEDOUT);
    CHECK(has_just_passed(deadline) && pthread_mutex_timedlock(&mutex, &limit) == ETIMEDOUT);
    CHECK(sem_init(&semaphore, 0, 0) == 0);
    in_threads(2, post_or_wait);
}
