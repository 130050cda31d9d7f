#include "platform/cli/progress_line.hpp"

#include <fmt/core.h>

#include <memory>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

namespace coffer::cli {
namespace {

std::string describe(const bench::Progress& progress) {
    const std::uint64_t done = progress.done, total = progress.total;
    switch (progress.stage) {
    case bench::Progress::Stage::prefilling:
        return fmt::format("prefilling {}%", 100 * done / std::max<std::uint64_t>(total, 1));
    case bench::Progress::Stage::replaying:
        return total > 0 ? fmt::format("request {} of {}", done, total) : fmt::format("request {}", done);
    case bench::Progress::Stage::exploring:
        return fmt::format("cut point {}", done);
    case bench::Progress::Stage::running:
        break;
    }
    return fmt::format("{} commands", progress.commands.load());
}

} // namespace

ProgressLine::ProgressLine(std::size_t runs) : runs_(runs) {
    void* memory = mmap(nullptr, runs * sizeof *shared_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        throw std::bad_alloc();
    shared_ = static_cast<bench::Progress*>(memory);
    std::uninitialized_value_construct_n(shared_, runs);
}

ProgressLine::~ProgressLine() {
    clear();
    munmap(shared_, runs_ * sizeof *shared_);
}

bench::Progress& ProgressLine::begin(std::size_t run, std::string label) {
    active_[run] = std::move(label);
    return shared_[run];
}

void ProgressLine::end(std::size_t run) {
    active_.erase(run);
    ++finished_;
}

void ProgressLine::show() {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now() - start_).count();
    winsize window{};
    if (seconds < 1 || ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0)
        return;
    std::string line = fmt::format("{} s, {} of {} runs done", seconds, finished_, runs_);
    for (const auto& [run, label] : active_)
        line += fmt::format("; {}: {}", label, describe(shared_[run]));
    fmt::print(stderr, "\r{}\x1b[K", line.substr(0, window.ws_col > 1 ? window.ws_col - 1 : 79));
    visible_ = true;
}

void ProgressLine::clear() {
    if (std::exchange(visible_, false))
        fmt::print(stderr, "\r\x1b[K");
}

} // namespace coffer::cli
