#include "platform/support/fork.hpp"

#include <fmt/core.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace coffer::support {
namespace {

std::string read_all(int descriptor) {
    std::string text;
    std::array<char, 4096> piece;
    for (ssize_t length; (length = read(descriptor, piece.data(), piece.size())) > 0;)
        text.append(piece.data(), length);
    return text;
}

/// Less what is mapped from files.
std::uint64_t resident_in(pid_t process) {
    std::uint64_t size = 0, resident = 0, of_files = 0;
    std::ifstream(fmt::format("/proc/{}/statm", process)) >> size >> resident >> of_files;
    return (resident - of_files) * getpagesize();
}

/// Copies share most of their pages, so a sum would say little.
std::uint64_t largest_under(pid_t process) {
    std::uint64_t largest = resident_in(process);
    std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", process));
    for (pid_t child = 0; children >> child;)
        largest = std::max(largest, largest_under(child));
    return largest;
}

} // namespace

Fork::Fork(Output output) {
    if (output == Output::held)
        output_.emplace();
    std::array<int, 2> ends{};
    std::fflush(nullptr); // Or both processes would write what is buffered.
    if (pipe2(ends.data(), O_CLOEXEC) != 0 || (child_ = fork()) < 0)
        throw std::system_error(errno, std::generic_category(), "cannot start a process");
    pipe_ = ends[is_child() ? 1 : 0];
    close(ends[is_child() ? 0 : 1]);
    if (is_child())
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (is_child() && output_)
        dup2(output_->descriptor(), STDOUT_FILENO);
}

Fork::~Fork() {
    close(pipe_);
}

void Fork::set_apart() {
    setpgid(child_, 0);
    if (!is_child()) {
        inherited_ = resident_in(getpid());
        return;
    }
    for (const int signal : {SIGTTIN, SIGTTOU}) // Outside the terminal's own group, using it would stop the process.
        std::signal(signal, SIG_IGN);
    std::ofstream("/proc/self/oom_score_adj") << 1000;
}

void Fork::kill() const {
    killpg(child_, SIGKILL);
}

std::uint64_t Fork::memory() const {
    return std::max(largest_under(child_), inherited_) - inherited_ + (output_ ? output_->size() : 0);
}

void Fork::reply(std::string_view text) const {
    std::FILE* stream = fdopen(pipe_, "w");
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(nullptr);
    _exit(0);
}

Fork::Ending Fork::collect() {
    Ending ending{read_all(pipe_)};
    siginfo_t ended{};
    waitid(P_PID, child_, &ended, WEXITED | WNOWAIT);
    kill(); // Whatever it has left running.
    int status = 0;
    waitpid(child_, &status, 0);
    if (WIFSIGNALED(status))
        ending.crash = strsignal(WTERMSIG(status));
    else if (WEXITSTATUS(status) != 0 || ending.reply.empty())
        ending.crash = fmt::format("exit status {}", WEXITSTATUS(status));
    if (output_)
        ending.output = output_->contents();
    return ending;
}

} // namespace coffer::support
