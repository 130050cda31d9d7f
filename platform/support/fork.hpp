#pragma once

#include "platform/support/spool.hpp"

#include <cstdint>
#include <optional>
#include <sys/types.h>

namespace coffer::support {

/// A copy of this process that ends by sending its parent one reply. It dies with its parent.
class Fork {
public:
    /// What a child prints can be held back, so that several at once do not interleave.
    enum class Output { shared, held };

    /// Returns in both processes.
    explicit Fork(Output output = Output::shared);
    ~Fork();
    Fork(const Fork&) = delete;
    Fork& operator=(const Fork&) = delete;

    bool is_child() const { return child_ == 0; }
    /// In the child: exits without running destructors.
    [[noreturn]] void reply(std::string_view text) const;

    /// In the parent: becomes readable when the child replies or dies.
    int descriptor() const { return pipe_; }

    /// In both processes: makes the child lead a process group, so that `kill` reaches all that it starts. If the
    /// machine runs out of memory, the kernel takes the child first.
    void set_apart();
    void kill() const;
    /// In the parent: the memory that the child, or the largest process under it, has gained since it was set apart,
    /// and the held output.
    std::uint64_t memory() const;

    struct Ending {
        std::string reply;
        std::string crash;  ///< How the child died, if it did not reply
        std::string output; ///< If it was held
    };
    /// In the parent: waits for the child.
    Ending collect();

private:
    pid_t child_;
    int pipe_;
    std::uint64_t inherited_ = 0;
    std::optional<Spool> output_;
};

} // namespace coffer::support
