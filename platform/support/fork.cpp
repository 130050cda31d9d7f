#include "platform/support/fork.hpp"

#include <fmt/core.h>

#include <array>
#include <csignal>
#include <cstring>
#include <sys/mman.h>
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

} // namespace

Fork::Fork(Output output) {
    std::array<int, 2> ends{};
    std::fflush(nullptr); // Or both processes would write what is buffered.
    if ((output == Output::held && (output_ = memfd_create("output", 0)) < 0) || pipe(ends.data()) != 0 ||
        (child_ = fork()) < 0)
        throw std::system_error(errno, std::generic_category(), "cannot start a process");
    pipe_ = ends[is_child() ? 1 : 0];
    close(ends[is_child() ? 0 : 1]);
    if (is_child())
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (is_child() && output == Output::held)
        dup2(output_, STDOUT_FILENO);
}

Fork::~Fork() {
    close(pipe_);
    if (output_ >= 0)
        close(output_);
}

void Fork::reply(std::string_view text) const {
    std::FILE* stream = fdopen(pipe_, "w");
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(nullptr);
    _exit(0);
}

Fork::Ending Fork::collect() {
    Ending ending{read_all(pipe_)};
    int status = 0;
    waitpid(child_, &status, 0);
    if (WIFSIGNALED(status))
        ending.crash = strsignal(WTERMSIG(status));
    else if (WEXITSTATUS(status) != 0 || ending.reply.empty())
        ending.crash = fmt::format("exit status {}", WEXITSTATUS(status));
    if (output_ >= 0 && lseek(output_, 0, SEEK_SET) == 0)
        ending.output = read_all(output_);
    return ending;
}

} // namespace coffer::support
