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

/// While it exists, Ctrl-C interrupts even at a raw terminal. It is for when nothing reads the keys.
class SignalKeys {
public:
    SignalKeys() : was_raw_(tcgetattr(STDIN_FILENO, &settings_) == 0 && (settings_.c_lflag & ISIG) == 0) { toggle(); }
    SignalKeys(const SignalKeys&) = delete;
    ~SignalKeys() { toggle(); }

private:
    void toggle() {
        settings_.c_lflag ^= ISIG;
        if (was_raw_)
            tcsetattr(STDIN_FILENO, TCSANOW, &settings_);
    }

    termios settings_{};
    bool was_raw_;
};

} // namespace coffer::support
