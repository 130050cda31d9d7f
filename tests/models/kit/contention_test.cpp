#include "models/kit/parallel.hpp"
#include "tests/support/stand_ins.hpp"

namespace coffer::test {
namespace {

using Times = std::vector<Time>;

struct Queue : Simulation {
    Queue(kit::Timing timing, std::size_t count) : Simulation(timing), places(count) {}

    /// Asks for a place at `arrival`, and gives it back for `stay` later if that is given.
    void visit(char name, Time arrival, std::optional<Time> stay = {}) {
        chip.spawn(enter(name, chip.cursor(arrival), stay));
    }

    kit::Task enter(char name, kit::Cursor at, std::optional<Time> stay) {
        co_await places.take(at);
        order += name;
        times.push_back(at.now());
        if (stay)
            places.give(at.now() + *stay);
    }

    kit::Places places;
    std::string order;
    Times times;
};

TEST_IN_BOTH_TIMINGS("a full queue holds each comer up until the earliest place is free") {
    Queue rig(timing, 2);
    rig.run([&] {
        rig.visit('a', 0ns, 50ns);
        rig.visit('b', 0ns, 20ns);
        rig.visit('c', 0ns, 35ns);
        rig.visit('d', 0ns, 100ns);
        rig.visit('e', 0ns, 5ns);
        pass(1us);
        CHECK(rig.order == "abcde");
        CHECK(rig.times == Times{0ns, 0ns, 20ns, 50ns, 55ns});
    });
}

TEST_CASE("nobody passes a task that has a place and has yet to resume") {
    Queue rig(kit::Timing::approximate, 3);
    rig.run([&] {
        rig.visit('a', 30ns);
        rig.visit('b', 0ns);
        pass(10ns);
        rig.visit('c', 10ns);
        pass(1us);
        CHECK(rig.order == "abc");
        CHECK(rig.times == Times{30ns, 30ns, 30ns});
    });
}

TEST_CASE("a place that is given back goes to the longest waiter, not to a newcomer") {
    Queue rig(kit::Timing::approximate, 1);
    rig.run([&] {
        rig.visit('a', 0ns);
        rig.visit('b', 0ns);
        pass(10ns);
        rig.places.give(now());
        rig.visit('c', now());
        pass(10ns);
        CHECK(rig.order == "ab");
        rig.places.give(25ns);
        pass(1us);
        CHECK(rig.times == Times{0ns, 10ns, 25ns});
    });
}

TEST_CASE("a loosely timed task that finds no place owes one, and those after it wait for the debt") {
    Queue rig(kit::Timing::loose, 1);
    rig.run([&] {
        rig.visit('a', 0ns);
        rig.visit('b', 0ns);
        rig.places.give(40ns);
        rig.visit('c', 0ns);
        rig.places.give(60ns);
        rig.places.give(90ns);
        rig.visit('d', 0ns);
        rig.visit('e', 0ns);
        CHECK(rig.times == Times{0ns, 0ns, 40ns, 90ns, 90ns});
    });
}

struct Branches : Simulation {
    using Simulation::Simulation;

    kit::Task work(Time duration, kit::Cursor& at) {
        starts.emplace_back(at.now(), duration);
        co_await at.wait(duration);
    }

    kit::Task fork_and_join(Time aside, Time own, Time& took) {
        const Time start = now() + 7ns;
        kit::Cursor at = chip.cursor(start);
        const kit::Branch branch(at, [&](kit::Cursor& beside) { return work(aside, beside); });
        co_await work(own, at);
        co_await branch.join(at);
        took = at.now() - start;
    }

    kit::Task work_together(Times durations, Time& took) {
        const Time start = now();
        kit::Cursor at = chip.cursor();
        const auto each = [&](std::size_t index, kit::Cursor& beside) { return work(durations[index], beside); };
        co_await kit::together(durations.size(), at, each);
        took = at.now() - start;
    }

    std::vector<std::pair<Time, Time>> starts;
};

TEST_IN_BOTH_TIMINGS("a branch starts where its parent stands, and a join waits for the later of the two") {
    Branches rig(timing);
    rig.run([&] {
        for (const Time aside : {0ns, 10ns, 20ns, 30ns}) {
            Time took{};
            rig.chip.spawn(rig.fork_and_join(aside, 20ns, took));
            pass(1us);
            CHECK(took == std::max<Time>(aside, 20ns));
        }
    });
}

TEST_IN_BOTH_TIMINGS("work that is done together starts in order and at once, and ends with the longest") {
    Branches rig(timing);
    rig.run([&] {
        for (const Times& durations :
             {Times{}, Times{5ns}, Times{30ns, 10ns, 20ns}, Times{10ns, 30ns, 20ns}, Times{10ns, 0ns, 30ns}}) {
            std::vector<std::pair<Time, Time>> expected;
            Time longest{}, took = 1h;
            for (const Time duration : durations) {
                expected.emplace_back(now(), duration);
                longest = std::max(longest, duration);
            }
            rig.chip.spawn(rig.work_together(durations, took));
            pass(1us);
            CHECK(std::exchange(rig.starts, {}) == expected);
            CHECK(took == longest);
        }
    });
}

} // namespace
} // namespace coffer::test
