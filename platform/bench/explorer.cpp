#include "platform/bench/explorer.hpp"

#include "platform/support/fork.hpp"

namespace coffer::bench {
namespace {

// The first character of a copy's reply.
constexpr char passed = '+', failed = '-', mistaken = '?';

class Explorer {
public:
    Explorer(Bench& bench, const std::function<std::string()>& check, std::uint64_t one_in)
        : bench_(bench), power_(bench.machine.context.power), check_(check), one_in_(one_in),
          random_(bench.setup.seed) {
        if (power_.at_cut_point || bench.supervisor.on_interruption)
            throw kit::InputError("cut points are being counted already, by power.explore or power.cut_at");
        power_.at_cut_point = [this](std::string_view what, bool tearing) {
            ++number_;
            if (random_.below(one_in_) == 0)
                branch(fmt::format("{} a {}", tearing ? "during" : "just before", what));
        };
        // In a copy, `check` runs from within the call that the cut interrupted. So `work` cannot catch the cut, and
        // `check` sees its variables as they stood.
        bench.supervisor.on_interruption = [this] {
            if (fork_)
                recover_and_check();
        };
    }

    ~Explorer() {
        power_.at_cut_point = {};
        bench_.supervisor.on_interruption = {};
    }
    Explorer(const Explorer&) = delete;
    Explorer& operator=(const Explorer&) = delete;

    Exploration finish() {
        ++number_;
        if (!fork_)
            branch("after the work");
        if (fork_)
            recover_and_check();
        throw_verdict();
        return result_;
    }

    void throw_verdict() const {
        if (fork_) // A copy whose machine had faulted before the cut must not go on as if it were the original.
            fork_->reply(failed + std::string("the work failed"));
        if (verdict_.starts_with(mistaken))
            throw kit::InputError("{}", verdict_.substr(1));
        if (verdict_.starts_with(failed))
            throw kit::Failure("{}", verdict_.substr(1));
        if (!verdict_.empty())
            throw std::runtime_error(verdict_);
    }

private:
    void branch(const std::string& where) {
        if (fork_ || !verdict_.empty())
            return;
        bench_.setup.report(Progress::Stage::exploring, ++result_.points);
        if (fork_.emplace().is_child())
            return power_.cut();

        const support::Fork::Ending ending = fork_->collect();
        fork_.reset();
        const std::string place = fmt::format("after a cut at point {}, {}", number_, where);
        if (!ending.crash.empty())
            verdict_ = fmt::format("{} {}", ending.crash, place);
        else if (!ending.reply.starts_with(passed))
            verdict_ = fmt::format("{} ({})", ending.reply, place);
        else if (ending.reply.size() > 1)
            ++result_.outcomes[ending.reply.substr(1)];
    }

    [[noreturn]] void recover_and_check() {
        bench_.power.cut();
        power_.at_cut_point = {};
        bench_.supervisor.on_interruption = {};
        try {
            bench_.power.on();
            const std::string outcome = check_();
            bench_.require_clean();
            fork_->reply(passed + outcome);
        } catch (const kit::InputError& error) {
            fork_->reply(mistaken + std::string(error.what()));
        } catch (const std::exception& error) {
            fork_->reply(failed + std::string(error.what()));
        }
    }

    Bench& bench_;
    kit::Power& power_;
    const std::function<std::string()>& check_;
    std::uint64_t one_in_, number_ = 0;
    kit::Random random_;                ///< Not the machine's, so that a sample changes nothing in the work
    std::optional<support::Fork> fork_; ///< Lasts only in a copy
    std::string verdict_;               ///< The first reply that was not a pass
    Exploration result_;
};

} // namespace

Exploration explore(Bench& bench, const std::function<void()>& work, const std::function<std::string()>& check,
                    std::uint64_t one_in) {
    if (one_in == 0)
        throw kit::InputError("one_in must be at least 1");
    Explorer explorer(bench, check, one_in);
    try {
        work();
    } catch (const kit::Error&) {
        explorer.throw_verdict(); // It came first.
        throw;
    }
    bench.setup.report(Progress::Stage::running);
    return explorer.finish();
}

} // namespace coffer::bench
