#include "models/kit/registers.hpp"
#include "tests/support/stand_ins.hpp"

namespace coffer::test {
namespace {

struct Peripheral : kit::Device {
    Peripheral(const sc_core::sc_module_name& name, kit::Context& context) : Device(name, context) {}

    kit::RegisterBank bank{*this, "bank"};
};

struct Block : Simulation {
    explicit Block(kit::Timing timing = kit::Timing::approximate) : Simulation(timing) {
        core.port.bind(device.bank);
        device.bank.declare({
            kit::variable("wide", 0, wide),
            kit::variable("masked", 8, masked, 0x0ff0),
            kit::constant("identity", 12, 2, 0xabcd),
            {.name = "queue", .offset = 16, .width = 4, .read = [this](unsigned) { return ++taken; }, .pops = true},
            {.name = "array",
             .offset = 32,
             .width = 4,
             .count = 3,
             .stride = 16,
             .write = [this](const kit::RegisterWrite& write) { writes.push_back(write); }},
        });
    }

    Requester core{"core", context};
    Peripheral device{"device", context};
    std::uint64_t wide = 0x8877665544332211;
    std::uint16_t masked = 0;
    unsigned taken = 0;
    std::vector<kit::RegisterWrite> writes;
};

TEST_IN_BOTH_TIMINGS("a partial access touches only its bytes of a register") {
    Block rig(timing);
    rig.run([&] {
        CHECK(rig.core.read(3, 2) == 0x5544);
        rig.core.write(5, 0xbbaa, 2);
        CHECK(rig.wide == 0x88bbaa5544332211);
    });
}

TEST_CASE("an access spans registers and gaps and respects what is read-only") {
    Block rig;
    rig.run([&] {
        rig.core.write(6, ~0ULL);
        CHECK(rig.wide == 0xffff665544332211);
        CHECK(rig.core.read(6) == 0xabcd'0000'0ff0'ffff);
    });
}

TEST_IN_BOTH_TIMINGS("a write to an array of registers brings its index and its time") {
    Block rig(timing);
    rig.run([&] {
        pass(5ns);
        for (const std::uint64_t offset : {36, 64, 80})
            rig.core.write(offset, 7, 4);
        REQUIRE(rig.writes.size() == 1);
        CHECK((rig.writes[0].index == 2 && rig.writes[0].value == 7 && rig.writes[0].time == 5ns));
        CHECK(rig.core.read(64, 4) == 0);
    });
}

TEST_CASE("only a real read pops a register") {
    Block rig;
    rig.run([&] {
        CHECK(rig.core.peek(12, 8) == Data{0xcd, 0xab, 0, 0, 0, 0, 0, 0});
        rig.core.write(16, 0, 1);
        CHECK(rig.core.read(16, 4) == 1);
    });
}

} // namespace
} // namespace coffer::test
