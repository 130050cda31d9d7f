#include "tests/support/stand_ins.hpp"

namespace coffer::test {
namespace {

struct Tasks : Simulation {
    using Simulation::Simulation;

    kit::Task note_after(Time delay, char name) {
        kit::Cursor at = chip.cursor();
        co_await at.wait(delay);
        log += name;
    }

    kit::Task note_in_turn(char name) {
        co_await note_after(10ns, name);
        co_await note_after(0ns, '-');
        co_await note_after(10ns, name);
    }

    kit::Task hold(char name, bool urgent) {
        co_await semaphore.acquire(urgent);
        co_await note_after(10ns, name);
        semaphore.release(context.scheduler);
    }

    std::string log;
    kit::Semaphore semaphore{1};
};

TEST_CASE("tasks resume in order of time and then of arrival") {
    Tasks rig;
    rig.run([&] {
        for (const char name : std::string("cdefgh"))
            rig.chip.spawn(rig.note_after(20ns, name));
        rig.chip.spawn(rig.note_after(10ns, 'b'));
        rig.chip.spawn(rig.note_after(0ns, 'a'));
        CHECK(rig.log == "a");
        pass(19ns);
        CHECK(rig.log == "ab");
        pass(1ns);
        CHECK(rig.log == "abcdefgh");
    });
}

TEST_CASE("a task goes on when the one that it awaits has ended") {
    Tasks rig;
    rig.run([&] {
        const kit::Task task = rig.note_in_turn('a');
        pass(19ns);
        CHECK((rig.log == "a-" && !task.done()));
        pass(1ns);
        CHECK((rig.log == "a-a" && task.done()));
    });
}

TEST_CASE("the scheduler keeps waiting tasks while others end") {
    Tasks rig;
    rig.run([&] {
        rig.chip.spawn(rig.note_after(1us, 'z'));
        for (int task = 0; task < 100; ++task) {
            rig.chip.spawn(rig.note_after(1ns, '.'));
            pass(1ns);
        }
        pass(1us);
        CHECK(rig.log == std::string(100, '.') + 'z');
    });
}

kit::Task keep_for(Time delay, kit::Cursor at, std::shared_ptr<int> /*kept*/) {
    co_await at.wait(delay);
}

TEST_CASE("a spawned task is freed when it ends, or by a cut") {
    Tasks rig;
    const auto token = std::make_shared<int>();
    rig.run([&] {
        for (const Time delay : {30ns, 10ns, 40ns})
            rig.chip.spawn(keep_for(delay, rig.chip.cursor(), token));
        CHECK(token.use_count() == 4);
        pass(20ns);
        CHECK(token.use_count() == 3);
        rig.cut_power();
        CHECK(token.use_count() == 1);
    });
}

TEST_CASE("a loosely timed cursor runs ahead until it synchronises") {
    Tasks rig(kit::Timing::loose);
    rig.run([&] {
        kit::Cursor at = rig.chip.cursor();
        CHECK(at.wait(30ns).await_ready());
        CHECK(at.until(10ns).await_ready());
        CHECK(at.now() == 30ns);
        CHECK_FALSE(at.sync().await_ready());
        pass(40ns);
        CHECK(at.sync().await_ready());
        CHECK(at.now() == 40ns);
    });
}

TEST_CASE("a semaphore serves the urgent first and equals in order of arrival") {
    Tasks rig;
    rig.run([&] {
        for (const char name : std::string("abCdE"))
            rig.chip.spawn(rig.hold(name, name < 'a'));
        pass(15ns);
        rig.chip.spawn(rig.hold('F', true));
        pass(45ns);
        CHECK(rig.log == "aCEFbd");
        CHECK(rig.semaphore.try_acquire());
        CHECK_FALSE(rig.semaphore.try_acquire());
    });
}

} // namespace
} // namespace coffer::test
