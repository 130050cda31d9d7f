#include "platform/bench/power/explorer.hpp"

#include "models/nvdimm/media_write.hpp"
#include "platform/bench/power/line_outcomes.hpp"
#include "platform/bench/power/loss_report.hpp"
#include "platform/support/worker_pool.hpp"

namespace coffer::bench {
namespace {

using Verdict = Exploration::Verdict;
using Points = std::span<const CutPoint>;

/// Which cuts to make in one stretch of a run: the work, or a recovery.
struct Choice {
    bool second = false;
    std::uint64_t one_in = 1, unfenced_one_in = 1;
    std::uint64_t seed = 0;
    Points only; ///< In a replay: this stretch's point, and then that of the recovery from it if there is one
};

class Explorer {
public:
    Explorer(Bench& bench, const ExplorationPlan& plan, const Choice& choice)
        : bench_(bench), power_(bench.machine.context.power), plan_(plan), choice_(choice), random_(choice.seed),
          unfenced_random_(~choice.seed), workers_(bench.setup.spare_slots) {
        if (power_.at_cut_point || bench.supervisor.on_interruption)
            throw kit::InputError("cut points are being counted already, by power.explore or power.cut_at");
        if (!choice.second)
            losses_.emplace(bench);
    }

    /// Runs `stretch` with its cuts. What it throws is passed on unless a cut before that has failed.
    Exploration run(const std::function<void()>& stretch) {
        power_.at_cut_point = [this](std::string_view what, bool tearing) {
            if ((plan_.media_writes || what != nvdimm::media_write) && chooses_next_point(choice_.one_in))
                branch(std::string(what), fmt::format("{} a {}", tearing ? "during" : "just before", what));
        };
        follow_unfenced_lines();
        // In a copy, `check` runs from within the call that the cut interrupted. So `work` cannot catch the cut, and
        // `check` sees its variables as they stood.
        bench_.supervisor.on_interruption = [this] { take_over_if_copy(); };

        std::exception_ptr thrown;
        try {
            stretch();
            const std::uint64_t one_in = choice_.second ? choice_.one_in : 1;
            const std::string instant = choice_.second ? "at its end" : "after the work";
            if (chooses_next_point(one_in))
                branch("none", instant);
            try_outcomes(std::nullopt, one_in, instant);
        } catch (const kit::Error&) {
            thrown = std::current_exception();
        }
        take_over_if_copy();
        stop_counting();
        workers_.wait_for_all();
        std::fwrite(printed_.data(), 1, printed_.size(), stdout);
        if (thrown && result_.has_passed())
            std::rethrow_exception(thrown);
        if (!choice_.only.empty() && result_.points == 0)
            throw kit::InputError("--cut: the {} has {} points, not {}; use the seed and the settings of the failure",
                                  choice_.second ? "recovery" : "work", point_.number, choice_.only.front().text());
        return result_;
    }

private:
    bool chooses(kit::Random& random, std::uint64_t one_in) const {
        return choice_.only.empty() ? random.below(one_in) == 0 && result_.has_passed()
                                    : point_ == choice_.only.front();
    }

    bool chooses_next_point(std::uint64_t one_in) {
        if (copy_ != nullptr)
            return false;
        point_ = {point_.number + 1};
        if (outcomes_)
            outcomes_->note_cut_point();
        return chooses(random_, one_in);
    }

    void follow_unfenced_lines() {
        const auto before_fence = [this](std::size_t core) {
            try_outcomes(core, choice_.unfenced_one_in, "just before a fence");
        };
        auto& caches = bench_.machine.host.caches;
        if ((unfenced_ = caches ? caches->follow_unfenced(before_fence) : nullptr))
            outcomes_.emplace(*unfenced_, bench_.setup.seed);
    }

    void try_outcomes(std::optional<std::size_t> core, std::uint64_t one_in, const std::string& instant) {
        if (!outcomes_ || copy_ != nullptr || !power_.is_on())
            return;
        for (const LineOutcome& outcome : outcomes_->pick(core)) {
            ++point_.outcome;
            if (chooses(unfenced_random_, one_in))
                branch("unfenced lines", fmt::format("{}, with the unfenced lines {}", instant, outcome.description),
                       outcome.pick);
            if (copy_ != nullptr)
                return;
        }
    }

    void stop_counting() {
        power_.at_cut_point = {};
        bench_.supervisor.on_interruption = {};
        if (outcomes_)
            bench_.machine.host.caches->stop_following();
        outcomes_.reset();
    }

    void branch(const std::string& kind, const std::string& instant, const memory::UnfencedLines::Pick& pick = {}) {
        if (!choice_.second)
            bench_.setup.report(Progress::Stage::exploring, ++begun_);
        std::string cores;
        for (const cpu::Hart* core : bench_.machine.cores())
            cores += (cores.empty() ? "" : "; ") + core->location();

        copy_ = workers_.start([=, this, number = point_](const support::Fork::Ending& ending) {
            if (!result_.has_passed()) // With fewer slots, it would never have begun.
                return;
            Exploration found = ending.crash.empty() ? Exploration::unpack(ending.reply)
                                                     : Exploration{.verdict = Verdict::crashed, .reason = ending.crash};
            ++found.points;
            ++found.kinds[kind];
            found.second_cuts += choice_.second;
            if (!found.has_passed()) {
                found.numbers.insert(found.numbers.begin(), number);
                found.instants.insert(found.instants.begin(), instant);
                found.cores.insert(found.cores.begin(), cores);
            }
            result_.add(found);
            printed_ += ending.output;
        });
        if (copy_ != nullptr && losses_)
            losses_->note_cut(unfenced_);
        if (copy_ != nullptr && pick)
            bench_.machine.host.caches->cut_leaving(pick);
        else if (copy_ != nullptr)
            power_.cut();
    }

    void take_over_if_copy() {
        if (copy_ == nullptr)
            return;
        bench_.explorations.in_copy = true;
        bench_.power.cut();
        stop_counting();
        Exploration found;
        try {
            if (choice_.only.size() == 1 && !bench_.setup.state_at_cut.empty())
                bench_.save(bench_.setup.state_at_cut);
            else
                found = recover_and_check();
        } catch (const kit::InputError& error) {
            found.fail(Verdict::mistaken, error.what());
        } catch (const kit::Failure& error) {
            found.fail(Verdict::failed, with_findings(error.what()));
            found.losses = losses_ ? losses_->text() : "";
        } catch (const std::exception& error) {
            found.fail(Verdict::crashed, error.what());
        }
        copy_->reply(found.pack());
    }

    /// If this fails with no second cut, that is the simpler failure, and the one to report.
    Exploration recover_and_check() {
        const auto recover = [this] {
            bench_.power.on();
            if (plan_.recover)
                plan_.recover();
        };
        Exploration found;
        if (choice_.only.size() > 1)
            return Explorer(bench_, plan_, {.second = true, .only = choice_.only.subspan(1)}).run(recover);
        if (choice_.only.empty() && !choice_.second && plan_.second_one_in)
            found = Explorer(bench_, plan_, {true, *plan_.second_one_in, *plan_.second_one_in, random_.next()})
                        .run(recover);
        else
            recover();

        const std::string outcome = plan_.check();
        bench_.require_clean();
        if (!outcome.empty())
            ++found.outcomes[outcome];
        return found;
    }

    /// A script's own check may fail first, and know less than the scoreboard.
    std::string with_findings(const std::string& reason) const {
        const std::string& finding = bench_.findings.first();
        return bench_.attacker.has_tampered || reason.find(finding) != std::string::npos
                   ? reason
                   : fmt::format("{}; scoreboard: {}", reason, finding);
    }

    Bench& bench_;
    kit::Power& power_;
    const ExplorationPlan& plan_;
    const Choice choice_;
    kit::Random random_, unfenced_random_; ///< Not the machine's, so that a sample changes nothing in the work
    std::optional<LineOutcomes> outcomes_; ///< Only where persistent memory needs cleans and fences
    memory::UnfencedLines* unfenced_ = nullptr;
    std::optional<LossReport> losses_; ///< Only for the cuts of the work
    support::WorkerPool workers_;
    const support::Fork* copy_ = nullptr; ///< Only in a copy
    CutPoint point_;                      ///< The latest
    std::uint64_t begun_ = 0;
    std::string printed_; ///< By the copies. It waits for the end, so that its order does not depend on their speed.
    Exploration result_;
};

} // namespace

Exploration explore(Bench& bench, const ExplorationPlan& plan) {
    if (plan.one_in == 0 || plan.second_one_in == 0U || plan.unfenced_one_in == 0U)
        throw kit::InputError("{}one_in must be at least 1", plan.one_in == 0           ? ""
                                                             : plan.second_one_in == 0U ? "second_"
                                                                                        : "unfenced_");
    const std::optional<CutAddress>& wanted = bench.setup.only_cut;
    const std::uint64_t ordinal = ++bench.explorations.begun;
    const bool replays = wanted && wanted->exploration == ordinal && !bench.explorations.in_copy;

    const Choice choice{false, plan.one_in, plan.unfenced_one_in.value_or(plan.one_in), bench.setup.seed,
                        replays ? Points(wanted->points) : Points()};
    Exploration found = Explorer(bench, plan, choice).run(plan.work);
    bench.setup.report(Progress::Stage::running);
    if (found.has_passed() && replays) {
        bench.explorations.has_replayed = true;
        bench.supervisor.skip("the cut has been replayed"); // The rest may well expect what all the points show.
    }
    if (found.has_passed())
        return found;

    const std::string failure = found.describe_failure();
    if (found.verdict == Verdict::mistaken)
        throw kit::InputError("{}", failure);
    bench.explorations.failure = {{ordinal, found.numbers}, failure};
    if (found.verdict == Verdict::crashed)
        bench.supervisor.fault(std::make_exception_ptr(std::runtime_error(failure)));
    throw kit::Failure("{}", failure);
}

} // namespace coffer::bench
