#include "tests/support/stand_ins.hpp"

namespace coffer::test {
namespace {

struct Cell : Simulation {
    using Simulation::Simulation;

    /// Changes the cell from 10 ns to 30 ns from now.
    void change(bool can_tear) {
        state = "old";
        kit::Change write{"cell write", now() + 10ns, now() + 30ns, [this] { state = "new"; }};
        if (can_tear)
            write.tear = [this] { state = "torn"; };
        chip.spawn(context.power.apply(write));
    }

    std::string state_after_cut(bool can_tear, Time delay) {
        change(can_tear);
        pass(delay);
        cycle_power();
        pass(1us);
        return state;
    }

    std::string state;
};

TEST_IN_BOTH_TIMINGS("a change is durable from its end and a cut before that tears it") {
    Cell rig(timing);
    rig.run([&] {
        CHECK(rig.state_after_cut(true, 10ns - Time{1}) == "old");
        CHECK(rig.state_after_cut(true, 10ns) == "torn");
        CHECK(rig.state_after_cut(true, 30ns - Time{1}) == "torn");
        CHECK(rig.state_after_cut(true, 30ns) == "new");
        CHECK(rig.state_after_cut(false, 30ns - Time{1}) == "old");
        CHECK(rig.state_after_cut(false, 30ns) == "new");
    });
}

TEST_CASE("cut points offer every state that a cut can leave") {
    Cell rig;
    int to_pass = 0;
    std::string offered;
    rig.context.power.at_cut_point = [&](std::string_view what, bool tearing) {
        offered = fmt::format("{} {} {}", tearing ? "during" : "before", what, kit::to_text(now() % 100ns));
        if (to_pass-- == 0)
            rig.context.power.cut();
    };
    const auto cut_at_point = [&](bool can_tear, int point) {
        to_pass = point;
        const std::string state = rig.state_after_cut(can_tear, 100ns);
        return offered + ": " + state;
    };
    rig.run([&] {
        CHECK(cut_at_point(true, 0) == "before cell write 10ns: old");
        CHECK(cut_at_point(true, 1) == "during cell write 30ns: torn");
        CHECK(cut_at_point(true, 2) == "during cell write 30ns: new");
        CHECK(cut_at_point(false, 0) == "before cell write 30ns: old");
        CHECK(cut_at_point(false, 1) == "before cell write 30ns: new");
    });
}

kit::Task keep_for(kit::Cursor at, Time duration, std::shared_ptr<int> count) {
    co_await at.wait(duration);
    ++*count;
}

kit::Task keep_nested(kit::Cursor at, Time duration, std::shared_ptr<int> count) {
    co_await keep_for(at, duration, std::move(count));
}

TEST_CASE("a cut destroys tasks and those that they await") {
    Simulation rig;
    rig.run([&] {
        const auto count = std::make_shared<int>();
        rig.chip.spawn(keep_nested(rig.chip.cursor(), 10ns, count));
        CHECK(count.use_count() == 2);
        rig.cycle_power();
        CHECK(count.use_count() == 1);
        pass(1us);
        CHECK(*count == 0);
    });
}

TEST_CASE("a cut resets volatile state and restarts threads but keeps statistics") {
    Simulation rig;
    kit::Powered<int> level(rig.context.power, 7);
    kit::Counter starts(rig.chip, "starts", "count", "Of the thread");
    const auto token = std::make_shared<int>();
    kit::Thread thread(rig.context.scheduler, [&] {
        const std::vector on_its_stack{token};
        ++starts;
        thread.wait();
    });
    rig.context.power.supply(thread);
    rig.run([&] {
        thread.wake();
        pass(0ns);
        CHECK(token.use_count() == 2);
        *level = 8;
        rig.cut_power();
        CHECK(*level == 7);
        CHECK(token.use_count() == 1);
        thread.wake();
        pass(0ns);
        CHECK(rig.statistic("chip.starts") == 2);
        CHECK(now() == 0ns);
    });
}

TEST_CASE("hold-up energy serves queues, caches and modules in turn, and held-up state lasts until it is spent") {
    Simulation rig;
    kit::Powered<int> lost(rig.context.power);
    kit::HeldUp<int> held(rig.context.power);
    std::string log;
    const auto add = [&](kit::HoldUp stage, char name) {
        rig.context.power.hold_up(stage, [&, name] { log += fmt::format("{}{}{} ", name, *lost, (*held)++); });
    };
    add(kit::HoldUp::modules, 'm');
    add(kit::HoldUp::caches, 'c');
    add(kit::HoldUp::modules, 'n');
    add(kit::HoldUp::queues, 'q');
    rig.run([&] {
        *lost = *held = 5;
        rig.cycle_power();
        CHECK(std::exchange(log, {}) == "q05 c06 m07 n08 ");
        rig.cut_power();
        rig.cut_power();
        CHECK(log == "q00 c01 m02 n03 ");
    });
}

TEST_CASE("work on hold-up energy is loosely timed, offers no cut point and completes its changes at once") {
    Cell rig;
    int points = 0;
    rig.context.power.at_cut_point = [&](std::string_view, bool) { ++points; };
    rig.context.power.hold_up(kit::HoldUp::queues, [&] {
        CHECK(rig.chip.cursor().timing() == kit::Timing::loose);
        rig.change(true);
        CHECK(rig.context.power.apply_now("change", [&] { rig.state += " applied"; }));
        CHECK(rig.context.power.carry([&] { rig.state += " carried"; }));
    });
    rig.run([&] {
        rig.cut_power();
        CHECK(rig.state == "new applied carried");
        CHECK(points == 0);
        CHECK(now() == 0ns);
    });
}

TEST_CASE("an instant change is a cut point and carrying is not, and neither happens after a cut") {
    Simulation rig;
    kit::Power& power = rig.context.power;
    std::string log;
    power.at_cut_point = [&](std::string_view what, bool tearing) {
        log += fmt::format("{} {}, ", tearing ? "during" : "before", what);
        if (what == "second")
            power.cut();
    };
    const auto change = [&] { log += "changed, "; };
    rig.run([&] {
        CHECK(power.carry(change));
        CHECK(power.apply_now("first", change));
        CHECK_FALSE(power.apply_now("second", change));
        CHECK_FALSE(power.carry(change));
        rig.cut_power();
        CHECK_FALSE(power.apply_now("third", change));
        CHECK_FALSE(power.carry(change));
        CHECK(log == "changed, before first, changed, before second, ");
    });
}

} // namespace
} // namespace coffer::test
