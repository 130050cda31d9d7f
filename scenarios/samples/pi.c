/* A program of a user's own, for scenarios/linux/boot.lua: integrates a quarter circle on one thread for each core. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { STRIPS = 400000, MOST_THREADS = 8 };

static long threads;
static double areas[MOST_THREADS];

static void* integrate(void* argument) {
    double* area = argument;
    double sum = 0;
    for (long strip = area - areas; strip < STRIPS; strip += threads)
        sum += sqrt(1 - pow((strip + 0.5) / STRIPS, 2)) / STRIPS;
    *area = sum;
    return NULL;
}

int main(void) {
    pthread_t workers[MOST_THREADS];
    threads = sysconf(_SC_NPROCESSORS_ONLN);
    for (long index = 0; index < threads; ++index)
        pthread_create(&workers[index], NULL, integrate, &areas[index]);
    double quarter = 0;
    for (long index = 0; index < threads; ++index) {
        pthread_join(workers[index], NULL);
        quarter += areas[index];
    }
    printf("pi is %.6f, on %ld threads\n", 4 * quarter, threads);
}
