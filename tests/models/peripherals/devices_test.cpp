#include "firmware/abi/mailbox.h"
#include "models/peripherals/clint.hpp"
#include "models/peripherals/finisher.hpp"
#include "models/peripherals/mailbox.hpp"
#include "models/peripherals/plic.hpp"
#include "models/peripherals/rtc.hpp"
#include "models/peripherals/uart.hpp"
#include "models/peripherals/vault.hpp"
#include "tests/support/stand_ins.hpp"

#include <malloc.h>

namespace coffer::test {
namespace {

/// A device with a core wired straight to its registers.
template <typename Model>
struct Alone : Simulation {
    template <typename... Args>
    explicit Alone(Args... args) : device("device", context, args...) {
        core.port.bind(device.registers);
    }

    Model device;
    Requester core{"core", context};
};

struct ClintRig : Alone<peripherals::Clint> {
    ClintRig() : Alone(2U, 10_MHz) {}

    Wire timer0{device.timer_interrupts[0], context.power}, timer1{device.timer_interrupts[1], context.power};
    Wire doorbell0{device.software_interrupts[0], context.power};
    Wire doorbell1{device.software_interrupts[1], context.power};
};

TEST_CASE_METHOD(ClintRig, "the CLINT interrupts each hart at the tick that it asked for") {
    run([&] {
        pass(50ns);
        core.write(CLINT_MTIMECMP, 30);
        core.write(CLINT_MTIMECMP + 8, 20, 4);
        core.write(CLINT_MTIMECMP + 12, 0, 4);
        timer1.await_high();
        CHECK((now() == 2us && !timer0.high()));
        timer0.await_high();
        CHECK(now() == 3us);
        CHECK(core.read(CLINT_MTIME) == 30);
        core.write(CLINT_MTIMECMP, ~0ULL);
        pass(1h);
        CHECK((!timer0.high() && timer1.high()));
    });
}

TEST_CASE_METHOD(Alone<peripherals::Rtc>, "the real-time clock goes on through a cut, and its alarm rings once") {
    Wire alarm(device.interrupt, context.power);
    run([&] {
        core.write(RTC_TIME_HIGH, 5, 4);
        core.write(RTC_TIME_LOW, 0xffffff00, 4);
        cut_power();
        pass(1us);
        cycle_power();
        CHECK(core.read(RTC_TIME_LOW, 4) == 1000 - 0x100);
        CHECK(core.read(RTC_TIME_HIGH, 4) == 6);

        core.write(RTC_IRQ_ENABLED, 1, 4);
        core.write(RTC_ALARM_HIGH, 6, 4);
        core.write(RTC_ALARM_LOW, 3000 - 0x100, 4);
        alarm.await_high();
        CHECK(now() == 3us);
        core.write(RTC_CLEAR_INTERRUPT, 1, 4);
        CHECK((!alarm.high() && core.read(RTC_ALARM_STATUS, 4) == 0));
    });
}

TEST_CASE_METHOD(ClintRig, "setting the CLINT's time moves its alarms") {
    run([&] {
        core.write(CLINT_MTIMECMP, 1000);
        pass(1us);
        core.write(CLINT_MTIME, 995);
        timer0.await_high();
        CHECK(now() == 1500ns);
        core.write(CLINT_MTIME, 0);
        CHECK_FALSE(timer0.high());
    });
}

TEST_CASE_METHOD(ClintRig, "a CLINT alarm that is put off again and again takes no memory, and rings on time") {
    run([&] {
        constexpr std::uint64_t first = 1'000'000, last = first + 20'000;
        const std::size_t before = mallinfo2().uordblks;
        for (std::uint64_t tick = first; tick <= last; ++tick)
            core.port.debug(*kit::Transaction::write(CLINT_MTIMECMP, bytes_of(tick)));
        CHECK(mallinfo2().uordblks < before + 100'000);
        timer0.await_high();
        CHECK(now() == 102ms);
    });
}

TEST_CASE_METHOD(ClintRig, "the CLINT counts from power-on with its alarms disarmed") {
    run([&] {
        core.write(CLINT_MTIMECMP, 15);
        pass(1us);
        cycle_power();
        pass(2us);
        CHECK(core.read(CLINT_MTIME) == 20);
        CHECK_FALSE(timer0.high());
    });
}

TEST_CASE_METHOD(ClintRig, "a CLINT doorbell is one bit for one hart") {
    run([&] {
        core.write(CLINT_MSIP + 4, 0xff, 4);
        CHECK((doorbell1.high() && !doorbell0.high()));
        CHECK(core.read(CLINT_MSIP + 4, 4) == 1);
        core.write(CLINT_MSIP + 4, 0xfe, 4);
        CHECK_FALSE(doorbell1.high());
    });
}

struct PlicRig : Alone<peripherals::Plic> {
    PlicRig() : Alone(2U) {}

    /// Raises a source that the first context has enabled.
    void raise(unsigned source, unsigned priority) {
        const std::uint64_t enables = PLIC_ENABLE + source / 32 * 4;
        core.write(PLIC_PRIORITY + 4 * source, priority, 4);
        core.write(enables, core.read(enables, 4) | 1U << source % 32, 4);
        device.sources[source].drive(true);
    }
    std::uint64_t claim() { return core.read(PLIC_CLAIM, 4); }

    Wire first{device.targets[0], context.power}, second{device.targets[1], context.power};
};

TEST_CASE_METHOD(PlicRig, "the PLIC gives claims by priority and then by number") {
    run([&] {
        raise(40, 2);
        raise(5, 1);
        raise(3, 1);
        raise(7, 0);
        CHECK((first.high() && !second.high()));
        CHECK(core.read(PLIC_PENDING) == (1ULL << 40 | 0xa8));
        CHECK(core.peek(PLIC_CLAIM, 4) == Data(4));
        CHECK(std::vector{claim(), claim(), claim(), claim()} == std::vector<std::uint64_t>{40, 3, 5, 0});
        CHECK_FALSE(first.high());
    });
}

TEST_CASE_METHOD(PlicRig, "a claimed source is quiet until a context that has it enabled completes it") {
    run([&] {
        raise(5, 1);
        CHECK(claim() == 5);
        core.write(PLIC_CLAIM + PLIC_CONTEXT_STRIDE, 5, 4);
        core.write(PLIC_CLAIM, 64 + 5, 4);
        CHECK_FALSE(first.high());
        core.write(PLIC_CLAIM, 5, 4);
        CHECK(claim() == 5);
        device.sources[5].drive(false);
        core.write(PLIC_CLAIM, 5, 4);
        CHECK_FALSE(first.high());
    });
}

TEST_CASE_METHOD(PlicRig, "the PLIC's threshold masks the interrupt but not the claim") {
    run([&] {
        raise(5, 3);
        core.write(PLIC_THRESHOLD, 2, 4);
        CHECK(first.high());
        core.write(PLIC_THRESHOLD, 3, 4);
        CHECK_FALSE(first.high());
        CHECK(claim() == 5);
    });
}

struct UartRig : Alone<peripherals::Uart> {
    UartRig() {
        device.transmit = [this](char byte) { sent += byte; };
    }

    std::uint64_t get(uart_register offset) { return core.read(offset, 1); }
    void set(uart_register offset, std::uint8_t value) { core.write(offset, value, 1); }

    std::string sent;
    Wire interrupt{device.interrupt, context.power};
};

TEST_CASE_METHOD(UartRig, "the UART carries bytes both ways in order") {
    run([&] {
        set(UART_DATA, 'h');
        set(UART_DATA, 'i');
        CHECK(sent == "hi");
        device.receive("a\xff");
        CHECK(get(UART_LSR) == 0x61);
        CHECK(get(UART_DATA) == 'a');
        CHECK(get(UART_DATA) == 0xff);
        CHECK(get(UART_LSR) == 0x60);
    });
}

TEST_CASE_METHOD(UartRig, "the UART's divisor latch hides its data and enable registers") {
    run([&] {
        set(UART_LCR, UART_LCR_DIVISOR);
        core.write(UART_DATA, 0x0302, 2);
        CHECK(core.read(UART_DATA, 2) == 0x0302);
        set(UART_LCR, 3);
        CHECK(get(UART_IER) == 0);
        CHECK(sent.empty());
    });
}

TEST_CASE_METHOD(UartRig, "the UART reports received data before an empty transmitter") {
    run([&] {
        device.receive("a");
        CHECK_FALSE(interrupt.high());
        set(UART_IIR, 1);
        set(UART_IER, UART_IER_RECEIVED | UART_IER_EMPTY);
        CHECK(get(UART_IIR) == 0xc4);
        get(UART_DATA);
        CHECK(interrupt.high());
        CHECK(get(UART_IIR) == 0xc2);
        CHECK(get(UART_IIR) == 0xc1);
        CHECK_FALSE(interrupt.high());
        set(UART_DATA, 'b');
        CHECK(interrupt.high());
    });
}

TEST_CASE_METHOD(UartRig, "what is typed waits for software that polls for input, not for one that polls to send") {
    run([&] {
        device.type("t");
        for (int sent_so_far = 0; sent_so_far < 100; ++sent_so_far) {
            REQUIRE((get(UART_LSR) & get(UART_LSR) & UART_LSR_RECEIVED) == 0);
            set(UART_DATA, 'a');
        }
        CHECK(get(UART_DATA) == 0);
        for (int polls = 0; polls < 100; ++polls)
            get(UART_LSR);
        CHECK(get(UART_DATA) == 't');
    });
}

TEST_CASE_METHOD(UartRig, "what is typed waits until the receiver's interrupt is left on") {
    run([&] {
        device.type("t");
        set(UART_IER, UART_IER_RECEIVED);
        set(UART_IER, 0);
        sc_core::wait(kit::to_kernel(2ms));
        set(UART_IER, UART_IER_RECEIVED);
        CHECK_FALSE(interrupt.high());
        sc_core::wait(kit::to_kernel(2ms));
        CHECK(interrupt.high());
        CHECK(get(UART_DATA) == 't');
    });
}

TEST_CASE_METHOD(UartRig, "a UART in loopback hears itself and sends nothing") {
    run([&] {
        set(UART_MCR, 0x1a);
        set(UART_DATA, 'a');
        CHECK(get(UART_MSR) == 0x90);
        CHECK(get(UART_DATA) == 'a');
        CHECK(sent.empty());
    });
}

TEST_CASE_METHOD(UartRig, "a UART in loopback keeps only what its FIFO holds") {
    run([&] {
        set(UART_MCR, 0x10);
        for (int count = 0; count < 17; ++count)
            set(UART_DATA, 'a');
        for (int count = 0; count < 16; ++count)
            CHECK(get(UART_DATA) == 'a');
        CHECK(get(UART_LSR) == UART_LSR_EMPTY);
    });
}

TEST_CASE("the finisher passes on a verdict and ignores other values") {
    Alone<peripherals::Finisher> rig;
    std::vector<int> statuses;
    rig.device.finished = [&](std::optional<int> status) { statuses.push_back(status.value_or(-1)); };
    rig.run([&] {
        for (const std::uint32_t value : {0x1234, 0x5555, 0x2a3333, 0x7777})
            rig.core.write(0, value, 4);
        CHECK(statuses == std::vector{0, 42, -1});
    });
}

TEST_CASE("a sealed vault shows only the volume keys until the next power-on") {
    Alone<peripherals::Vault> rig;
    const Data secrets = noise(sizeof(security_secrets));
    rig.run([&] {
        CHECK(rig.core.read(VAULT_FILLED) == 0);
        std::ranges::copy(secrets, bytes_of(rig.device.secrets.emplace()).begin());
        CHECK(rig.core.read(VAULT_FILLED) == 1);
        const Data keys = rig.core.read_data(VAULT_VOLUME_KEYS, VAULT_VOLUME_KEYS_SIZE);
        CHECK(keys != Data(keys.size()));
        Data sealed(BOARD_DEVICE_SIZE);
        std::ranges::copy(keys, &sealed[VAULT_VOLUME_KEYS]);
        rig.core.write(VAULT_SEAL, 1);
        rig.core.write(VAULT_SEAL, 0);
        CHECK(rig.core.read_data(0, VAULT_RANDOM) == Data(sealed.begin(), sealed.begin() + VAULT_RANDOM));
        CHECK(rig.core.read(VAULT_RANDOM) != rig.core.read(VAULT_RANDOM));
        CHECK(rig.core.peek(0, BOARD_DEVICE_SIZE) == sealed);
        rig.cycle_power();
        CHECK(rig.core.read_data(VAULT_SECRETS, secrets.size()) == secrets);
    });
}

TEST_CASE("the mailbox queues requests for each hart until they are taken or the power goes") {
    Alone<peripherals::Mailbox> rig(2U);
    const Wire interrupt(rig.device.interrupts[1], rig.context.power);
    const auto take = [&](unsigned hart) { return rig.core.read(MAILBOX_TAKE + hart * MAILBOX_STRIDE); };
    rig.run([&] {
        rig.device.post(1, 0x100);
        rig.device.post(1, 0x200);
        CHECK(take(0) == 0);
        CHECK(take(1) == 0x100);
        CHECK(interrupt.high());
        CHECK(take(1) == 0x200);
        CHECK_FALSE(interrupt.high());
        rig.device.post(1, 0x300);
        rig.cycle_power();
        CHECK(take(1) == 0);
    });
}

TEST_CASE("the mailbox tells of requests that are announced and done") {
    Alone<peripherals::Mailbox> rig(1U);
    std::string heard;
    rig.device.announced = [&](std::uint64_t request) { heard += fmt::format("announced {} ", request); };
    rig.device.done = [&](std::uint64_t request) { heard += fmt::format("done {}", request); };
    rig.run([&] {
        rig.core.write(MAILBOX_ANNOUNCE, 1);
        rig.core.write(MAILBOX_DONE, 2);
        CHECK(heard == "announced 1 done 2");
    });
}

} // namespace
} // namespace coffer::test
