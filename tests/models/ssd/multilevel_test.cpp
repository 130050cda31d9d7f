#include "tests/models/ssd/controller.hpp"

namespace coffer::test {
namespace {

/// TLC with NAND pages of 8 KiB, in superblocks of two planes and two word lines. The first block of a die is SLC.
struct TlcRig : Controller {
    static constexpr std::uint32_t program = 4, word_line = 12, block = 24, first = block;
    static constexpr std::uint32_t urgent_read = std::uint32_t{SSD_FLASH_READ} | SSD_FLASH_URGENT;
    static constexpr Time transfer = 4140ns;

    explicit TlcRig(kit::Settings settings = {})
        : Controller(kit::Timing::approximate, with_tlc(std::move(settings))) {}

    static kit::Settings with_tlc(kit::Settings settings) {
        settings.insert({{"chip.capacity", "12MiB"},
                         {"chip.ftl.spare", "0.7"},
                         {"chip.ftl.slc_cache", "0.01"},
                         {"chip.nand.cell", "tlc"},
                         {"chip.nand.page_size", "8KiB"},
                         {"chip.nand.plane_rule", "same-page"},
                         {"chip.nand.pages_per_block", "6"}});
        return settings;
    }

    std::uint64_t start(std::uint32_t operation, std::uint32_t page, std::uint32_t count = 1) {
        std::vector<ssd_flash_job> jobs(count);
        for (std::uint32_t index = 0; index < count; ++index)
            jobs[index] = {allocate(noise(SSD_PAGE_SIZE, page + index)), page + index};
        jobs.front().operation = operation | SSD_FLASH_LIST | count << SSD_FLASH_COUNT_SHIFT;
        return submit(SSD_FLASH, {bytes_of(jobs.front()).data(), count * sizeof(ssd_flash_job)});
    }
    ssd_job_status perform(std::uint32_t operation, std::uint32_t page, std::uint32_t count = 1) {
        return outcome_of(start(operation, page, count)).status;
    }
    Time time_of(std::uint32_t operation, std::uint32_t page, std::uint32_t count = 1) {
        const Time began = now();
        return outcome_of(start(operation, page, count)).ended - began;
    }
    std::uint32_t errors_in(std::uint32_t page) {
        const std::uint64_t address = start(SSD_FLASH_READ, page);
        outcome_of(address);
        return part_of<ssd_flash_job>(in_dram(address, sizeof(ssd_flash_job))).operation >> SSD_FLASH_ERRORS_SHIFT;
    }
};

TEST_CASE_METHOD(TlcRig,
                 "a program covers the same NAND page in every plane, and may leave out the rest of a word line") {
    run([&] {
        CHECK(perform(SSD_FLASH_PROGRAM, first, 2) == SSD_JOB_INVALID);
        CHECK(perform(SSD_FLASH_PROGRAM, first + 2, program) == SSD_JOB_INVALID);
        CHECK(perform(SSD_FLASH_PROGRAM, first + word_line, program) == SSD_JOB_INVALID);
        CHECK(perform(SSD_FLASH_PROGRAM, first, program) == SSD_JOB_OK);
        CHECK(perform(SSD_FLASH_PROGRAM, first + 2 * program, program) == SSD_JOB_INVALID);
        CHECK(perform(SSD_FLASH_PROGRAM, first + word_line, word_line) == SSD_JOB_OK);
        CHECK(perform(SSD_FLASH_READ, first + block - 1, 2) == SSD_JOB_INVALID);
    });
}

TEST_CASE_METHOD(TlcRig, "each type of page has its own times, and a block of the cache is small and fast") {
    run([&] {
        CHECK(time_of(SSD_FLASH_PROGRAM, first, word_line) == 450us + 600us + 750us + word_line * transfer);
        CHECK(time_of(SSD_FLASH_READ, first) == 45us + transfer);
        CHECK(time_of(SSD_FLASH_READ, first + program) == 60us + transfer);
        CHECK(time_of(SSD_FLASH_PROGRAM, 0, 2 * program) == 2 * (200us + program * transfer));
        CHECK(time_of(SSD_FLASH_READ, program) == 25us + transfer);
        CHECK(perform(SSD_FLASH_PROGRAM, 2 * program, program) == SSD_JOB_INVALID);
    });
}

TEST_CASE_METHOD(TlcRig, "one sensing gives each page of a NAND page once") {
    run([&] {
        perform(SSD_FLASH_PROGRAM, first, word_line);
        CHECK(time_of(SSD_FLASH_READ, first) == 45us + transfer);
        CHECK(time_of(SSD_FLASH_READ, first + 1) == transfer);
        CHECK(time_of(SSD_FLASH_READ, first + 1) == 45us + transfer);
    });
}

void read_two_planes(bool independent, Time sensing) {
    TlcRig rig(kit::Settings{{"flash.independent_reads", independent ? "true" : "false"}});
    rig.run([&] {
        const Time began = now();
        rig.start(SSD_FLASH_READ, TlcRig::first);
        const Time taken =
            rig.outcome_of(rig.start(SSD_FLASH_READ, TlcRig::first + TlcRig::word_line + 2)).ended - began;
        CHECK(taken == sensing + 2 * TlcRig::transfer);
    });
}

TEST_CASE("planes take turns to read different NAND pages") {
    read_two_planes(false, 90us);
}

TEST_CASE("independent planes read different NAND pages side by side") {
    read_two_planes(true, 45us);
}

TEST_CASE_METHOD(TlcRig, "a cut in a later program of a word line damages a page that was programmed whole") {
    run([&] {
        CHECK(perform(SSD_FLASH_PROGRAM, first, word_line + program) == SSD_JOB_OK);
        CHECK(perform(SSD_FLASH_READ, first + word_line, program) == SSD_JOB_OK);
        start(SSD_FLASH_PROGRAM, first + word_line + program, program);
        pass(300us);
        cycle_power();
        CHECK(perform(SSD_FLASH_READ, first + word_line + program) == SSD_JOB_BAD_SPARE);
        CHECK(perform(SSD_FLASH_READ, first + word_line) == SSD_JOB_DAMAGED);
        CHECK(perform(SSD_FLASH_READ, first, word_line) == SSD_JOB_OK);
    });
}

TEST_CASE_METHOD(TlcRig, "an urgent read passes the jobs that wait, but not the one that has begun") {
    run([&] {
        start(SSD_FLASH_ERASE, first);
        const std::uint64_t second = start(SSD_FLASH_ERASE, first);
        CHECK(time_of(TlcRig::urgent_read, 0) == 1500us + 25us + transfer);
        const Time read = now();
        CHECK(outcome_of(second).ended == read + 1500us);
    });
}

TEST_CASE("an erase is suspended for urgent reads so many times, and ends that much later") {
    TlcRig rig(kit::Settings{{"flash.suspensions", "2"}});
    rig.run([&] {
        const Time began = now(), each = 20us + 25us + TlcRig::transfer;
        const std::uint64_t erase = rig.start(SSD_FLASH_ERASE, TlcRig::first);
        for (int count = 0; count < 2; ++count) {
            pass(100us);
            CHECK(rig.time_of(TlcRig::urgent_read, 0) == each);
        }
        const std::uint64_t read = rig.start(TlcRig::urgent_read, 0);
        CHECK(rig.outcome_of(read).ended > rig.outcome_of(erase).ended);
        CHECK(rig.outcome_of(erase).ended - began == 1500us + 2 * each);
        CHECK(rig.outcome_of(erase).status == SSD_JOB_OK);
    });
}

TEST_CASE("a cut while a program is suspended tears it") {
    TlcRig rig(kit::Settings{{"flash.suspensions", "2"}});
    rig.run([&] {
        rig.start(SSD_FLASH_PROGRAM, TlcRig::first, TlcRig::program);
        pass(440us);
        rig.start(TlcRig::urgent_read, 0);
        pass(40us);
        rig.cycle_power();
        CHECK(rig.perform(SSD_FLASH_READ, TlcRig::first) == SSD_JOB_BAD_SPARE);
    });
}

TEST_CASE("bit errors grow with wear, time and reads, until they are beyond correction") {
    TlcRig rig(kit::Settings{{"flash.ecc_bits", "320"}, {"flash.rber.disturb", "400"}});
    rig.run([&] {
        const auto rewrite = [&] {
            rig.perform(SSD_FLASH_ERASE, TlcRig::first);
            rig.perform(SSD_FLASH_PROGRAM, TlcRig::first, TlcRig::word_line);
            return rig.errors_in(TlcRig::first);
        };
        const std::uint32_t fresh = rewrite();
        rewrite();
        const std::uint32_t worn = rewrite();
        CHECK(worn > 2 * fresh);
        for (int count = 0; count < 10; ++count)
            rig.errors_in(TlcRig::first + 4);
        const std::uint32_t disturbed = rig.errors_in(TlcRig::first);
        CHECK(disturbed > worn + 50);
        rig.flash.ageing.bake(100);
        rig.cycle_power();
        CHECK(rig.errors_in(TlcRig::first) > disturbed + 40);
        CHECK(rig.perform(SSD_FLASH_READ, TlcRig::first) == SSD_JOB_OK);
        rig.flash.ageing.bake(365);
        CHECK(rig.perform(SSD_FLASH_READ, TlcRig::first) == SSD_JOB_BAD_DATA);
    });
}

} // namespace
} // namespace coffer::test
