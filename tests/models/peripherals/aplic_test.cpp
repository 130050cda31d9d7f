#include "models/peripherals/aplic.hpp"
#include "tests/support/stand_ins.hpp"

namespace coffer::test {
namespace {

/// Source 40 is aimed at identity 7 of hart 1, and enabled.
struct AplicRig : Simulation {
    AplicRig() {
        core.port.bind(aplic.registers);
        drive.port.bind(imsic.registers);
    }

    void set_up(aplic_source_mode mode) {
        put(APLIC_DOMAINCFG, APLIC_DOMAINCFG_ENABLE);
        put(APLIC_SOURCECFG + 4 * source, mode);
        put(APLIC_TARGET + 4 * source, 1 << APLIC_TARGET_HART_SHIFT | 7);
        put(APLIC_CLRIPNUM, source);
        put(APLIC_SETIENUM, source);
    }
    void put(std::uint64_t offset, std::uint32_t value) { core.write(offset, value, 4); }
    std::size_t messages_after(bool level) {
        aplic.sources[source].drive(level);
        return messages();
    }
    std::size_t messages() {
        pass(1ns);
        return std::exchange(arrived, {}).size();
    }

    static constexpr unsigned source = 40;
    using Messages = std::vector<std::pair<unsigned, std::uint32_t>>;
    Messages arrived;
    peripherals::Imsic imsic{"imsic", context, 2,
                             [this](unsigned hart, std::uint32_t identity) { arrived.emplace_back(hart, identity); }};
    peripherals::Aplic aplic{"aplic", context, imsic};
    Requester core{"core", context}, drive{"drive", context};
};

TEST_CASE_METHOD(AplicRig, "a level-sensitive source of the APLIC sends once, and again on request while it is high") {
    run([&] {
        set_up(APLIC_HIGH);
        aplic.sources[source].drive(true);
        pass(1ns);
        CHECK(std::exchange(arrived, {}) == Messages{{1, 7}});
        CHECK(core.read(APLIC_IN_CLRIP + 4, 4) == 1 << 8);
        put(APLIC_SETIPNUM_LE, source);
        CHECK(messages() == 1);
        CHECK(messages_after(false) == 0);
        put(APLIC_SETIPNUM_LE, source);
        CHECK(messages() == 0);
    });
}

TEST_CASE_METHOD(AplicRig, "the APLIC holds an edge back while it is disabled, and forgets a level that has gone") {
    run([&] {
        for (const aplic_source_mode mode : {APLIC_RISING, APLIC_HIGH, APLIC_FALLING, APLIC_DETACHED}) {
            INFO(mode);
            set_up(mode);
            messages(); // A change of mode may itself be an edge.
            put(APLIC_CLRIE + 4, 1 << 8);
            CHECK(messages_after(true) + messages_after(false) == 0);
            put(APLIC_DOMAINCFG, 0);
            put(APLIC_SETIE + 4, 1 << 8);
            CHECK(messages() == 0);
            put(APLIC_DOMAINCFG, APLIC_DOMAINCFG_ENABLE);
            CHECK(messages() == (mode == APLIC_RISING || mode == APLIC_FALLING));
        }
    });
}

TEST_CASE_METHOD(AplicRig, "an inactive source of the APLIC keeps nothing, and neither does a cut") {
    run([&] {
        set_up(APLIC_RISING);
        put(APLIC_SOURCECFG + 4 * source, 2); // Reserved
        put(APLIC_SETIPNUM, source);
        put(APLIC_SETIPNUM, 64);
        CHECK(messages_after(true) == 0);
        CHECK((core.read(APLIC_TARGET + 4 * source, 4) | core.read(APLIC_SETIE) | core.read(APLIC_SETIP)) == 0);
        cycle_power();
        CHECK(core.read(APLIC_DOMAINCFG, 4) == 0x80000004);
    });
}

TEST_CASE_METHOD(AplicRig, "a message goes to the hart whose page it is written to") {
    run([&] {
        drive.write(BOARD_IMSIC_STRIDE, 200, 4);
        put(APLIC_GENMSI, 3);
        put(APLIC_GENMSI, 2 << APLIC_TARGET_HART_SHIFT | 4);
        pass(1ns);
        CHECK(arrived == Messages{{1, 200}, {0, 3}});
    });
}

} // namespace
} // namespace coffer::test
