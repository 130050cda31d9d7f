#pragma once

#include <string>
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

    struct Ending {
        std::string reply;
        std::string crash;  ///< How the child died, if it did not reply
        std::string output; ///< If it was held
    };
    /// In the parent: waits for the child.
    Ending collect();

private:
    pid_t child_;
    int pipe_, output_ = -1;
};

} // namespace coffer::support
