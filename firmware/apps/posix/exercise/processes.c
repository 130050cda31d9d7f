#include "firmware/apps/posix/exercise/exercise.h"

#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

int signal_from(void (*work)(void*), void* argument) {
    const pid_t child = fork();
    if (child == 0) {
        work(argument);
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static void call_abort(void* nothing) {
    (void)nothing;
    abort();
}

void exercise_children(char** arguments) {
    (void)arguments;
    CHECK(mkdir("/home", 0700) == 0 && chdir("/home") == 0);
    const int fd = creat("log", 0600);
    const pid_t parent = getpid(), sleeper = fork();
    if (sleeper == 0)
        _exit((int)sleep(1000));
    const pid_t writer = fork();
    if (writer == 0)
        _exit(getppid() == parent && write(fd, "child", 5) == 5 && access("log", F_OK) == 0 ? 42 : 1);
    int status;
    CHECK(wait(&status) == writer && WIFEXITED(status) && WEXITSTATUS(status) == 42 && lseek(fd, 0, SEEK_CUR) == 5);
    CHECK(waitpid(sleeper, &status, WNOHANG) == 0 && kill(sleeper, SIGTERM) == 0);
    CHECK(wait(&status) == sleeper && WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    REFUSED(wait(&status), ECHILD);
    REFUSED(kill(sleeper, 0), ESRCH);
    CHECK(signal_from(call_abort, NULL) == SIGABRT && raise(SIGCHLD) == 0);
}

void exercise_environment(char** arguments) {
    struct utsname names;
    CHECK(uname(&names) == 0 && getauxval(AT_PAGESZ) == PAGE && sysconf(_SC_PHYS_PAGES) > sysconf(_SC_AVPHYS_PAGES));
    printf("%s %s %d:", program_invocation_name, names.sysname, geteuid());
    for (; *arguments; ++arguments)
        printf(" [%s]", *arguments);
    for (char** variable = environ; *variable; ++variable)
        printf(" {%s}", *variable);
}

static const char* constructed = "";

__attribute__((constructor)) static void construct(void) {
    constructed = "constructed, ";
}

static void say_goodbye(void) {
    printf("at exit");
}

static void* finish_alone(void* nothing) {
    usleep(1000);
    printf("outlived main, ");
    return nothing;
}

static void exit_or_spin(size_t thread) {
    if (thread == 2)
        exit(3);
    for (;;) {
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int descend(volatile const char* above) {
    volatile char frame[64 << 10];
    frame[0] = *above;
    return frame[0] ? descend(frame) + frame[0] : 0;
}

void exercise_ending(char** arguments) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    const char* way = arguments[0];
    pthread_t thread;
    CHECK(atexit(say_goodbye) == 0 && printf("%s", constructed) > 0);
    assert(strcmp(way, "assert") != 0);
    if (strcmp(way, "signal") == 0)
        raise(SIGTERM);
    else if (strcmp(way, "stack") == 0)
        descend(way);
    else if (strcmp(way, "exit") == 0)
        in_threads(3, exit_or_spin);
    else if (strcmp(way, "deadlock") == 0)
        CHECK(pthread_mutex_lock(&mutex) == 0 && usleep(10) == 0 && pthread_mutex_lock(&mutex) == 0);
    else if (strcmp(way, "illegal") == 0)
        __asm__ volatile("fmv.d.x ft0, zero; csrw satp, zero" ::: "ft0");
    else if (strcmp(way, "pthread_exit") == 0 && pthread_create(&thread, NULL, finish_alone, NULL) == 0)
        pthread_exit(NULL);
}
