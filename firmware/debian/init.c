/* Runs the bench's commands one at a time, and carries their input and output. */
#include "firmware/debian/init.h"

#include "firmware/linux/commands.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static int port;
/* The pipes of output and errors serve every command, so a server that one has left running can go on writing. */
static int output[2], errors[2];

static struct {
    pid_t process; /* zero between commands */
    int terminal;  /* its master side, or negative */
    int input;     /* or negative once it has ended */
    char unwritten[GUEST_LONGEST_FRAME];
    size_t written, length;
} command = {.terminal = -1, .input = -1};

static void send(enum guest_frame_kind kind, const void* data, size_t length) {
    static char frame[sizeof(struct guest_frame) + GUEST_LONGEST_FRAME];
    memcpy(frame, &(struct guest_frame){kind, length}, sizeof(struct guest_frame));
    memcpy(frame + sizeof(struct guest_frame), data, length);
    for (size_t sent = 0, size = sizeof(struct guest_frame) + length; sent < size;)
        sent += must(write(port, frame + sent, size - sent), "the command port");
}

static void receive(void* into, size_t length) {
    for (size_t received = 0; received < length;)
        received += must(read(port, (char*)into + received, length - received), "the command port");
}

/* Returns how much there was to pass on. */
static size_t forward(int from, enum guest_frame_kind kind) {
    static char data[GUEST_LONGEST_FRAME];
    const ssize_t length = read(from, data, sizeof data);
    if (length > 0)
        send(kind, data, length);
    return length > 0 ? length : 0;
}

static void close_once(int* descriptor) {
    close(*descriptor);
    *descriptor = -1;
}

_Noreturn static void become(char* words, size_t length) {
    char** arguments = calloc(length + 1, sizeof *arguments);
    for (size_t at = 0, count = 0; at < length; at += strlen(words + at) + 1)
        arguments[count++] = words + at;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    must(chdir("/share"), "/share");
    execvp(words, arguments);
    err(errno == ENOENT ? 127 : 126, "%s", words);
}

static void start(char* frame, size_t length) {
    struct guest_terminal terminal;
    memcpy(&terminal, frame, sizeof terminal);
    if (terminal.rows > 0) {
        const struct winsize size = {.ws_row = terminal.rows, .ws_col = terminal.columns};
        command.process = (pid_t)must(forkpty(&command.terminal, NULL, NULL, &size), "a terminal");
        command.input = command.process > 0 ? dup(command.terminal) : -1;
        if (command.process == 0)
            setenv("TERM", "xterm", 1);
    } else {
        int input[2];
        must(pipe2(input, O_CLOEXEC), "a pipe");
        if ((command.process = (pid_t)must(fork(), "fork")) == 0) {
            setsid();
            dup2(input[0], STDIN_FILENO);
            dup2(output[1], STDOUT_FILENO);
            dup2(errors[1], STDERR_FILENO);
        }
        close(input[0]);
        command.input = input[1];
    }
    if (command.process == 0)
        become(frame + sizeof terminal, length - sizeof terminal);
    fcntl(command.input, F_SETFL, O_NONBLOCK);
    send(GUEST_WANTS_INPUT, "", 0);
}

/* It leads a group of processes, unless it has only just been forked. */
static void kill_command(void) {
    if (command.process > 0 && kill(-command.process, SIGKILL) != 0)
        kill(command.process, SIGKILL);
}

static void obey(void) {
    static char data[GUEST_LONGEST_FRAME];
    struct guest_frame frame;
    receive(&frame, sizeof frame);
    receive(data, frame.length);
    if (frame.kind == GUEST_RUN)
        start(data, frame.length);
    else if (frame.kind == GUEST_KILL)
        kill_command();
    else if (frame.kind == GUEST_SHUT_DOWN)
        stop_system();
    else if (frame.length == 0)
        close_once(&command.input);
    else if (command.input >= 0)
        memcpy(command.unwritten, data, command.length = frame.length);
}

static void feed(void) {
    const ssize_t written = write(command.input, command.unwritten + command.written, command.length - command.written);
    if (written < 0 && errno != EAGAIN) {
        close_once(&command.input);
    } else if (written > 0 && (command.written += written) == command.length) {
        command.written = command.length = 0;
        send(GUEST_WANTS_INPUT, "", 0);
    }
}

/* Stops after `room` bytes, as a process in the background may print for ever. */
static void drain(int from, enum guest_frame_kind kind, size_t room) {
    for (size_t passed = 0, more = 1; more > 0 && passed < room; passed += more)
        more = forward(from, kind);
}

/* What the command has printed goes first. */
static void finish(int status) {
    drain(output[0], GUEST_OUTPUT, fcntl(output[0], F_GETPIPE_SZ));
    drain(errors[0], GUEST_ERRORS, fcntl(errors[0], F_GETPIPE_SZ));
    drain(command.terminal, GUEST_OUTPUT, GUEST_LONGEST_FRAME);
    close_once(&command.terminal);
    close_once(&command.input);
    command.process = 0;
    command.written = command.length = 0;
    const uint8_t code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    send(GUEST_STATUS, &code, sizeof code);
}

static void reap(int signals) {
    struct signalfd_siginfo signal;
    must(read(signals, &signal, sizeof signal), "a signal");
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
        if (ended == command.process)
            finish(status);
}

int main(void) {
    port = start_system();
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);
    const int signals = (int)must(signalfd(-1, &children, SFD_CLOEXEC), "signalfd");
    must(pipe2(output, O_CLOEXEC) | pipe2(errors, O_CLOEXEC), "a pipe");
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    fcntl(errors[0], F_SETFL, O_NONBLOCK);
    send(GUEST_READY, "", 0);

    for (;;) {
        enum { PORT, OUTPUT, ERRORS, TERMINAL, INPUT, CHILDREN, ALL };
        struct pollfd events[ALL] = {[PORT] = {port, POLLIN, 0},
                                     [OUTPUT] = {output[0], POLLIN, 0},
                                     [ERRORS] = {errors[0], POLLIN, 0},
                                     [TERMINAL] = {command.terminal, POLLIN, 0},
                                     [INPUT] = {command.length > 0 ? command.input : -1, POLLOUT, 0},
                                     [CHILDREN] = {signals, POLLIN, 0}};
        poll(events, ALL, -1);
        if (events[OUTPUT].revents)
            forward(output[0], GUEST_OUTPUT);
        if (events[ERRORS].revents)
            forward(errors[0], GUEST_ERRORS);
        if (events[TERMINAL].revents)
            forward(command.terminal, GUEST_OUTPUT);
        if (events[INPUT].revents)
            feed();
        if (events[CHILDREN].revents)
            reap(signals);
        if (events[PORT].revents)
            obey();
    }
}
