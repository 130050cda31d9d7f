#include "tests/models/ssd/controller.hpp"

#include <set>

namespace coffer::test {
namespace {

constexpr Time read_time = 25us, program_time = 200us, erase_time = 1500us;
constexpr Time page_transfer = 4140ns, spare_transfer = 44ns;

constexpr std::uint32_t page_at(std::uint32_t plane, std::uint32_t block = 0) {
    return (plane * 32 + block) * 4;
}

/// Each page is programmed with noise that is seeded by its number.
struct FlashRig : Controller {
    using Controller::Controller;

    std::uint64_t start(ssd_flash_operation operation, std::uint32_t page, std::optional<std::uint64_t> data = {}) {
        ssd_flash_job job{0, page, operation};
        if (operation == SSD_FLASH_PROGRAM)
            std::ranges::copy(noise(SSD_SPARE_SIZE, ~page), job.spare);
        if (operation == SSD_FLASH_PROGRAM || operation == SSD_FLASH_READ)
            job.data = data ? *data : allocate(noise(SSD_PAGE_SIZE, operation == SSD_FLASH_READ ? ~0ULL : page));
        return submit(SSD_FLASH, bytes_of(job));
    }

    ssd_job_status perform(ssd_flash_operation operation, std::uint32_t page) {
        const std::uint64_t address = start(operation, page);
        const ssd_job_status status = outcome_of(address).status;
        dram.cells.read(address - SSD_DRAM, bytes_of(last));
        return status;
    }

    Data last_data() const { return in_dram(last.data, SSD_PAGE_SIZE); }

    /// Submits the jobs together, and returns how long each took.
    std::vector<Time> times_of(const std::vector<std::pair<ssd_flash_operation, std::uint32_t>>& jobs) {
        const Time began = now();
        std::vector<std::uint64_t> addresses(jobs.size());
        std::ranges::transform(jobs, addresses.begin(), [&](auto job) { return start(job.first, job.second); });
        std::vector<Time> times(jobs.size());
        std::ranges::transform(addresses, times.begin(), [&](auto job) { return outcome_of(job).ended - began; });
        return times;
    }

    void cut_into(ssd_flash_operation operation, std::uint32_t page, Time delay) {
        start(operation, page);
        pass(delay);
        cycle_power();
    }

    ssd_flash_job last{}; ///< As `perform` left it
};

TEST_IN_BOTH_TIMINGS("a programmed page keeps its data and spare area through a cut until it is erased") {
    FlashRig rig(timing);
    rig.run([&] {
        CHECK(rig.perform(SSD_FLASH_PROGRAM, 4) == SSD_JOB_OK);
        rig.cycle_power();
        CHECK(rig.perform(SSD_FLASH_READ, 4) == SSD_JOB_OK);
        CHECK(rig.last_data() == noise(SSD_PAGE_SIZE, 4));
        CHECK(rig.perform(SSD_FLASH_READ_SPARE, 4) == SSD_JOB_OK);
        CHECK(copy_of(rig.last.spare) == noise(SSD_SPARE_SIZE, ~4U));
        CHECK(rig.perform(SSD_FLASH_ERASE, 7) == SSD_JOB_OK);
        CHECK(rig.perform(SSD_FLASH_READ, 4) == SSD_JOB_BLANK);
        CHECK(rig.last_data() == Data(SSD_PAGE_SIZE, 0xff));
    });
}

TEST_CASE_METHOD(FlashRig, "pages are programmed once each and in order") {
    run([&] {
        CHECK(perform(SSD_FLASH_PROGRAM, 1) == SSD_JOB_INVALID);
        CHECK(perform(SSD_FLASH_PROGRAM, 0) == SSD_JOB_OK);
        CHECK(perform(SSD_FLASH_PROGRAM, 0) == SSD_JOB_INVALID);
        CHECK(perform(SSD_FLASH_PROGRAM, 2) == SSD_JOB_INVALID);
        CHECK(perform(SSD_FLASH_PROGRAM, 1) == SSD_JOB_OK);
        CHECK(perform(SSD_FLASH_ERASE, 0) == SSD_JOB_OK);
        CHECK(perform(SSD_FLASH_PROGRAM, 0) == SSD_JOB_OK);
        CHECK(statistic("flash.programs") == 3);
    });
}

TEST_IN_BOTH_TIMINGS("a malformed flash job fails and does not block its plane") {
    FlashRig rig(timing);
    rig.run([&] {
        CHECK(rig.perform(SSD_FLASH_READ, rig.geometry.pages()) == SSD_JOB_INVALID);
        CHECK(rig.perform(static_cast<ssd_flash_operation>(6), 0) == SSD_JOB_INVALID);
        const auto stray = rig.start(SSD_FLASH_PROGRAM, 0, SSD_DRAM + rig.dram.cells.size() - 1);
        CHECK(rig.perform(SSD_FLASH_READ, 0) == SSD_JOB_BLANK);
        CHECK(rig.outcome_of(stray).status == SSD_JOB_BUS_ERROR);
        rig.core.write(SSD_FLASH + SSD_ENGINE_SUBMIT, 8);
        CHECK(rig.outcome_of(8).status == SSD_JOB_BUS_ERROR);
    });
}

TEST_IN_BOTH_TIMINGS("a plane keeps the order of its jobs however slowly their data comes") {
    FlashRig rig(timing);
    constexpr std::uint64_t slow = 1 << 19;
    rig.dram.latency = [](std::uint64_t address) { return address == slow ? 10us : 0us; };
    rig.run([&] {
        rig.start(SSD_FLASH_PROGRAM, 0, SSD_DRAM + slow);
        const auto next = rig.start(SSD_FLASH_PROGRAM, 1);
        CHECK(rig.perform(SSD_FLASH_READ, 0) == SSD_JOB_OK);
        CHECK(rig.outcome_of(next).status == SSD_JOB_OK);
    });
}

TEST_CASE_METHOD(FlashRig, "a block that is marked bad refuses everything for good") {
    run([&] {
        CHECK(perform(SSD_FLASH_MARK_BAD, 6) == SSD_JOB_OK);
        cycle_power();
        CHECK(perform(SSD_FLASH_ERASE, 4) == SSD_JOB_BAD_BLOCK);
        CHECK(perform(SSD_FLASH_PROGRAM, 5) == SSD_JOB_INVALID);
        CHECK(perform(SSD_FLASH_READ_SPARE, 7) == SSD_JOB_BAD_BLOCK);
        CHECK(perform(SSD_FLASH_READ_SPARE, 8) == SSD_JOB_BLANK);
    });
}

TEST_CASE_METHOD(FlashRig, "reading a bad block gives its cells and nothing of an earlier job") {
    run([&] {
        perform(SSD_FLASH_MARK_BAD, 4);
        perform(SSD_FLASH_PROGRAM, 0);
        CHECK(perform(SSD_FLASH_READ, 5) == SSD_JOB_BAD_BLOCK);
        CHECK(last_data() == Data(SSD_PAGE_SIZE, 0xff));
    });
}

TEST_CASE("a drive leaves the factory with as many bad blocks as asked") {
    FlashRig rig(kit::Timing::loose, {{"chip.nand.bad_blocks", "12"}});
    rig.run([&] {
        int bad = 0;
        for (std::uint32_t page = 0; page < rig.geometry.pages(); page += 4)
            bad += rig.perform(SSD_FLASH_READ_SPARE, page) == SSD_JOB_BAD_BLOCK;
        CHECK(bad == 12);
    });
}

TEST_CASE_METHOD(FlashRig, "a block survives its endurance and no more") {
    run([&] {
        for (std::uint32_t round = 0; round < endurance; ++round) {
            CHECK(perform(SSD_FLASH_ERASE, 0) == SSD_JOB_OK);
            cycle_power();
        }
        CHECK(perform(SSD_FLASH_ERASE, 0) == SSD_JOB_FAILED);
        CHECK(perform(SSD_FLASH_ERASE, 4) == SSD_JOB_OK);
        CHECK(statistic("flash.most_wear") == endurance + 1);
        CHECK(statistic("flash.failures") == 1);
    });
}

TEST_CASE("a program that fails by chance says so and leaves a damaged page") {
    FlashRig rig(kit::Timing::loose, {{"flash.failure_rate", "1"}});
    rig.run([&] {
        CHECK(rig.perform(SSD_FLASH_PROGRAM, 0) == SSD_JOB_FAILED);
        CHECK(rig.perform(SSD_FLASH_READ, 0) == SSD_JOB_BAD_SPARE);
    });
}

TEST_CASE_METHOD(FlashRig, "damage to a page's data is found only by reading the data") {
    run([&] {
        perform(SSD_FLASH_PROGRAM, 0);
        flash.cells.touch(0)[100] ^= 1;
        CHECK(perform(SSD_FLASH_READ_SPARE, 0) == SSD_JOB_OK);
        CHECK(perform(SSD_FLASH_READ, 0) == SSD_JOB_BAD_DATA);
    });
}

TEST_CASE_METHOD(FlashRig, "a page that is spoilt after its program passes neither for torn nor for a bad block") {
    run([&] {
        perform(SSD_FLASH_PROGRAM, 0);
        for (const Data& cells :
             {noise(sizeof(ssd::NandPage), 7), Data(sizeof(ssd::NandPage), 0xff), Data(sizeof(ssd::NandPage), 0)}) {
            flash.cells.write(0, cells);
            CHECK(perform(SSD_FLASH_READ_SPARE, 0) == SSD_JOB_DAMAGED);
        }
    });
}

TEST_IN_BOTH_TIMINGS("a cut tears a program only while the cells are changing") {
    FlashRig rig(timing);
    rig.run([&] {
        rig.cut_into(SSD_FLASH_PROGRAM, 0, page_transfer - 1ns);
        CHECK(rig.perform(SSD_FLASH_READ, 0) == SSD_JOB_BLANK);
        rig.cut_into(SSD_FLASH_PROGRAM, 0, page_transfer + program_time - 1ns);
        CHECK(rig.perform(SSD_FLASH_READ, 0) == SSD_JOB_BAD_SPARE);
        CHECK(rig.perform(SSD_FLASH_PROGRAM, 0) == SSD_JOB_INVALID);
        rig.cut_into(SSD_FLASH_PROGRAM, 1, page_transfer + program_time);
        CHECK(rig.perform(SSD_FLASH_READ, 1) == SSD_JOB_OK);
    });
}

TEST_CASE_METHOD(FlashRig, "a torn erase leaves each page as it was or unreadable") {
    run([&] {
        std::set<ssd_job_status> found;
        for (std::uint32_t block = 0; block < 4; ++block) {
            for (std::uint32_t page = 4 * block; page < 4 * block + 4; ++page)
                perform(SSD_FLASH_PROGRAM, page);
            cut_into(SSD_FLASH_ERASE, 4 * block, erase_time / 2);
        }
        for (std::uint32_t page = 0; page < 16; ++page) {
            const ssd_job_status status = perform(SSD_FLASH_READ, page);
            CHECK((status == SSD_JOB_OK) == (last_data() == noise(SSD_PAGE_SIZE, page)));
            found.insert(status);
        }
        CHECK(found == std::set{SSD_JOB_OK, SSD_JOB_BAD_SPARE});
    });
}

TEST_IN_BOTH_TIMINGS("an unloaded flash operation takes its cell time and its transfer") {
    FlashRig rig(timing);
    rig.run([&] {
        CHECK(rig.times_of({{SSD_FLASH_PROGRAM, 0}}).at(0) == page_transfer + program_time);
        CHECK(rig.times_of({{SSD_FLASH_READ, 0}}).at(0) == read_time + page_transfer);
        CHECK(rig.times_of({{SSD_FLASH_READ_SPARE, 0}}).at(0) == read_time + spare_transfer);
        CHECK(rig.times_of({{SSD_FLASH_ERASE, 0}}).at(0) == erase_time);
    });
}

TEST_IN_BOTH_TIMINGS("flash jobs wait for a die or a channel only if they share it") {
    FlashRig rig(timing);
    const auto second_of_two = [&](ssd_flash_operation operation, std::uint32_t first, std::uint32_t second) {
        return rig.times_of({{operation, first}, {operation, second}}).at(1);
    };
    rig.run([&] {
        CHECK(second_of_two(SSD_FLASH_READ, 0, page_at(1)) == read_time + page_transfer);
        CHECK(second_of_two(SSD_FLASH_READ, 0, page_at(2)) == read_time + 2 * page_transfer);
        CHECK(second_of_two(SSD_FLASH_READ, 0, 1) == 2 * (read_time + page_transfer));
        CHECK(second_of_two(SSD_FLASH_PROGRAM, 0, page_at(2)) == 2 * page_transfer + program_time);
        CHECK(second_of_two(SSD_FLASH_ERASE, 0, page_at(2)) == erase_time);
    });
}

std::vector<Time> two_planes_behind_an_erase(FlashRig& rig, ssd_flash_operation first, ssd_flash_operation second) {
    const auto times = rig.times_of({{SSD_FLASH_ERASE, 0}, {first, 0}, {second, page_at(4)}});
    return {times[1] - erase_time, times[2] - erase_time};
}

TEST_IN_BOTH_TIMINGS("the planes of a die share one cell time for jobs of one kind") {
    FlashRig rig(timing);
    rig.run([&] {
        CHECK(two_planes_behind_an_erase(rig, SSD_FLASH_PROGRAM, SSD_FLASH_PROGRAM) ==
              std::vector(2, 2 * page_transfer + program_time));
        CHECK(two_planes_behind_an_erase(rig, SSD_FLASH_READ, SSD_FLASH_READ_SPARE) ==
              std::vector{read_time + page_transfer, read_time + page_transfer + spare_transfer});
        CHECK(two_planes_behind_an_erase(rig, SSD_FLASH_READ, SSD_FLASH_ERASE) ==
              std::vector{read_time + page_transfer, read_time + page_transfer + erase_time});
    });
}

TEST_CASE("without multi-plane operation the planes of a die take turns") {
    FlashRig rig(kit::Timing::approximate, {{"flash.multi_plane", "false"}});
    rig.run([&] {
        CHECK(two_planes_behind_an_erase(rig, SSD_FLASH_PROGRAM, SSD_FLASH_PROGRAM) ==
              std::vector{page_transfer + program_time, 2 * (page_transfer + program_time)});
    });
}

TEST_IN_BOTH_TIMINGS("a seek finds the plane's next used block and costs a read for each that it checks") {
    FlashRig rig(timing);
    rig.run([&] {
        rig.perform(SSD_FLASH_PROGRAM, page_at(0, 9));
        rig.perform(SSD_FLASH_PROGRAM, page_at(1));
        CHECK(rig.perform(SSD_FLASH_SEEK, page_at(0, 2)) == SSD_JOB_OK);
        CHECK(rig.last.page == page_at(0, 9));
        CHECK(rig.perform(SSD_FLASH_SEEK, page_at(0, 10)) == SSD_JOB_BLANK);
        CHECK(rig.times_of({{SSD_FLASH_SEEK, page_at(0, 2)}, {SSD_FLASH_SEEK, page_at(7, 10)}}) ==
              std::vector{8 * read_time, 22 * read_time});
    });
}

TEST_CASE_METHOD(FlashRig, "the time allowed for a blank check is what the seeks of a die's planes take") {
    run([&] {
        CHECK(times_of({{SSD_FLASH_SEEK, 0}, {SSD_FLASH_SEEK, page_at(4)}}).at(1) == flash.blank_check_time());
    });
}

} // namespace
} // namespace coffer::test
