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

TEST_CASE("a timer rings once, at the time that it was last set to, unless it is cancelled") {
    Tasks rig;
    kit::Timer timer(rig.context.scheduler, [&] { rig.log += kit::to_text(kit::now()) + ' '; });
    rig.run([&] {
        timer.set(10ns);
        timer.set(20ns);
        timer.set_at_latest(30ns);
        pass(100ns);
        timer.set(110ns);
        timer.cancel();
        pass(100ns);
        timer.set(250ns);
        timer.set_at_latest(240ns);
        rig.cycle_power();
        pass(100ns);
        CHECK(rig.log == "20ns 240ns ");
    });
}

/// Two threads and a task that keep meeting at the same instants.
std::string log_of_meetings(bool runs_ahead) {
    Tasks rig;
    kit::Scheduler& scheduler = rig.context.scheduler;
    bool kernel_kept_up = true;
    const auto tick = [&](kit::Thread& thread, char name, Time period) {
        while (kit::now() < 60ns) {
            thread.wait_until(kit::now() + period);
            rig.log += name + std::to_string(kit::now() / 1ns);
            kernel_kept_up &= kit::from_kernel(sc_core::sc_time_stamp()) == kit::now();
            if (name == 'b')
                rig.chip.spawn(rig.note_after(10ns, 't'));
        }
    };
    kit::Thread quick(scheduler, [&] { tick(quick, 'a', 10ns); });
    kit::Thread slow(scheduler, [&] { tick(slow, 'b', 30ns); });
    kit::Timer end(scheduler, [&] { scheduler.stop(); });
    end.set(100ns);
    quick.wake();
    slow.wake();
    if (runs_ahead)
        scheduler.run_ahead();
    sc_core::sc_start();
    CHECK(kernel_kept_up != runs_ahead);
    CHECK(kit::from_kernel(sc_core::sc_time_stamp()) == 100ns);
    return rig.log;
}

TEST_CASE("threads and tasks take their turns in order, with the kernel's clock in step") {
    CHECK(log_of_meetings(false) == "a10a20b30a30ta40a50b60a60t");
}

TEST_CASE("running ahead of the kernel keeps that order, and the kernel catches up at the end") {
    CHECK(log_of_meetings(true) == "a10a20b30a30ta40a50b60a60t");
}

TEST_CASE("other events go on while a task is blocked, and a cut unwinds it") {
    Tasks rig;
    const auto token = std::make_shared<int>();
    std::function<void()> release;
    kit::Timer blocker(rig.context.scheduler, [&] {
        const std::vector on_its_stack{token};
        rig.context.scheduler.block([&](std::function<void()> given) { release = std::move(given); });
        rig.log += 'r';
    });
    rig.run([&] {
        blocker.set(10ns);
        rig.chip.spawn(rig.note_after(20ns, 'a'));
        pass(30ns);
        release();
        pass(0ns);
        CHECK(rig.log == "ar");

        blocker.set(40ns);
        pass(30ns);
        CHECK(token.use_count() == 2);
        rig.cycle_power();
        CHECK(token.use_count() == 1);
        rig.chip.spawn(rig.note_after(20ns, 'b'));
        pass(30ns);
        CHECK(rig.log == "arb");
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
