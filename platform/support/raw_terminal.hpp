#pragma once

#include <csignal>
#include <initializer_list>
#include <termios.h>
#include <unistd.h>

namespace coffer::support {

/// While it exists, the terminal on standard input passes each key on as it is, and echoes none.
class RawTerminal {
public:
    RawTerminal() {
        tcgetattr(STDIN_FILENO, &before_);
        termios raw = before_;
        raw.c_lflag &= ~(ICANON | ECHO | ISIG | IEXTEN);
        raw.c_iflag &= ~(IXON | ICRNL);
        raw.c_cc[VMIN] = 1;
        for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
            if (std::signal(signal, restore_and_die) == SIG_IGN)
                std::signal(signal, SIG_IGN);
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    }
    RawTerminal(const RawTerminal&) = delete;
    ~RawTerminal() { restore(); }

private:
    static void restore() { tcsetattr(STDIN_FILENO, TCSANOW, &before_); }
    static void restore_and_die(int signal) {
        restore();
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }

    static inline termios before_;
};

} // namespace coffer::support
