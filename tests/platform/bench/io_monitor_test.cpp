#include "firmware/abi/security.h"
#include "firmware/abi/ssd.h"
#include "models/kit/error.hpp"
#include "platform/bench/scoreboards/io_monitor.hpp"
#include "tests/platform/bench/model_drive.hpp"

namespace coffer::test {
namespace {

/// Two drives, each with two namespaces of 100 blocks behind a volatile cache.
struct Monitored {
    Monitored() {
        monitor.identified(100);
        identify({.vwc = 1, .encryption = SSD_ENCRYPT_AFTER_BUFFER});
    }

    void identify(const nvme_controller_data& controller) {
        perform(REQUEST_ADMIN, {.opcode = NVME_IDENTIFY, .cdw10 = NVME_IDENTIFY_CONTROLLER}, bytes_of(controller));
    }

    std::uint64_t perform(std::uint16_t kind, const nvme_command& command, ByteView data = {}, bool succeeds = true) {
        return monitor.end(monitor.begin({.command = command, .kind = kind, .drive = drive}, data), succeeds, data);
    }

    void write(std::uint32_t nsid, std::uint32_t lba, std::uint64_t content, std::uint32_t flags = 0) {
        perform(REQUEST_IO, {.opcode = NVME_WRITE, .nsid = nsid, .cdw10 = lba, .cdw12 = flags}, sectors_of({content}));
    }

    bool may_read(std::uint32_t nsid, std::uint32_t lba, std::uint64_t content, std::uint32_t key = 0) {
        const std::uint64_t before = findings.count();
        perform(REQUEST_IO, {.opcode = NVME_READ, .nsid = nsid, .cdw2 = key, .cdw10 = lba}, sectors_of({content}));
        return findings.count() == before;
    }

    /// Whether a write to each namespace may be lost at a cut, if it has the flags and then `next` happens.
    std::pair<bool, bool> may_lose(std::uint32_t flags, const std::function<void()>& next) {
        ++fresh;
        write(1, fresh, 1, flags);
        write(2, fresh, 1, flags);
        next();
        monitor.scoreboard.power_cut();
        return {may_read(1, fresh, 0), may_read(2, fresh, 0)};
    }

    bench::Findings findings;
    bench::IoMonitor monitor{{2, 2, 128}, findings};
    std::uint32_t fresh = 0;
    std::uint16_t drive = 0;
};

TEST_CASE_METHOD(Monitored, "the monitor counts verified bytes and names the first block that was wrong") {
    write(2, 7, 1);
    const nvme_command read{.opcode = NVME_READ, .nsid = 2, .cdw10 = 6, .cdw12 = 1};
    CHECK(perform(REQUEST_IO, read, sectors_of({0, 1})) == 1024);
    CHECK(perform(REQUEST_IO, read, sectors_of({5, 5}), false) == 0);
    CHECK(findings.count() == 0);
    CHECK(perform(REQUEST_IO, read, sectors_of({0, 2})) == 512);
    CHECK_FALSE(may_read(1, 7, 1));
    CHECK(findings.count() == 2);
    CHECK_THAT(findings.first(), StartsWith("block 7 of namespace 2"));
}

TEST_CASE_METHOD(Monitored, "the monitor knows each way in which a write becomes durable") {
    const auto flush = [&](std::uint32_t nsid, bool succeeds = true) {
        return [this, nsid, succeeds] { perform(REQUEST_IO, {.opcode = NVME_FLUSH, .nsid = nsid}, {}, succeeds); };
    };
    CHECK(may_lose(0, [] {}) == std::pair(true, true));
    CHECK(may_lose(NVME_IO_FUA, [] {}) == std::pair(false, false));
    CHECK(may_lose(0, flush(2)) == std::pair(true, false));
    CHECK(may_lose(0, flush(NVME_ALL_NAMESPACES)) == std::pair(false, false));
    CHECK(may_lose(0, flush(NVME_ALL_NAMESPACES, false)) == std::pair(true, true));
    CHECK(may_lose(0, [&] { perform(REQUEST_SHUT_DOWN, {}); }) == std::pair(false, false));
    identify({.vwc = 0});
    CHECK(may_lose(0, [] {}) == std::pair(false, false));
}

TEST_CASE_METHOD(Monitored, "the monitor knows each command that zeroes blocks") {
    const auto zeroes = [&](request_kind kind, const nvme_command& command, ByteView data = {}) {
        write(1, 5, 1);
        write(2, 5, 1);
        perform(kind, command, data);
        return std::pair(!may_read(1, 5, 1), !may_read(2, 5, 1));
    };
    const std::array<nvme_range, 2> ranges{{{0, 1, 50}, {0, 2, 4}}};
    const auto manage = [&](std::uint32_t last_range, std::uint32_t attributes) {
        return zeroes(REQUEST_IO,
                      {.opcode = NVME_DATASET_MANAGEMENT, .nsid = 1, .cdw10 = last_range, .cdw11 = attributes},
                      bytes_of(ranges));
    };
    const auto secure = [&](security_operation operation) {
        return zeroes(REQUEST_ADMIN, {.opcode = NVME_SECURITY_SEND, .cdw10 = security_cdw10(operation)});
    };
    CHECK(zeroes(REQUEST_IO, {.opcode = NVME_WRITE_ZEROES, .nsid = 2, .cdw10 = 5}) == std::pair(false, true));
    CHECK(zeroes(REQUEST_ADMIN, {.opcode = NVME_FORMAT, .nsid = 1}) == std::pair(true, false));
    CHECK(manage(1, NVME_DSM_DEALLOCATE) == std::pair(true, false));
    CHECK(manage(0, NVME_DSM_DEALLOCATE) == std::pair(false, false));
    CHECK(manage(1, 0) == std::pair(false, false));
    CHECK(secure(SECURITY_REVERT) == std::pair(true, true));
    CHECK(secure(SECURITY_LOCK) == std::pair(false, false));
}

TEST_CASE_METHOD(Monitored, "a write beyond its namespace excuses nothing in the next") {
    perform(REQUEST_IO, {.opcode = NVME_WRITE, .nsid = 1, .cdw10 = 99, .cdw12 = 1}, sectors_of({1, 1}), false);
    CHECK_FALSE(may_read(2, 0, 1));
}

TEST_CASE_METHOD(Monitored, "each drive has its own contents, flushes and formats") {
    write(1, 0, 1);
    drive = 1;
    CHECK_FALSE(may_read(1, 0, 1));
    perform(REQUEST_ADMIN, {.opcode = NVME_FORMAT, .nsid = NVME_ALL_NAMESPACES});
    CHECK(may_lose(0, [&] { drive = 0, perform(REQUEST_IO, {.opcode = NVME_FLUSH, .nsid = 1}), drive = 1; }).first);
    drive = 0;
    CHECK(may_read(1, 0, 1));
}

TEST_CASE_METHOD(Monitored, "a key slot excuses a read only on a drive that encrypts") {
    write(1, 0, 1);
    CHECK(may_read(1, 0, 9, 2));
    identify({.encryption = SSD_ENCRYPT_NEVER});
    CHECK_FALSE(may_read(1, 0, 9, 2));
}

TEST_CASE_METHOD(Monitored, "a drive that claims more than its flash holds fails the run") {
    CHECK_THROWS_AS(monitor.identified(129), kit::Failure);
    CHECK_THROWS_AS(monitor.identified(0), kit::Failure);
}

TEST_CASE_METHOD(Monitored, "a Format of all namespaces spares one that is detached") {
    write(1, 5, 1);
    write(2, 5, 2);
    perform(REQUEST_ADMIN, {.opcode = NVME_NAMESPACE_ATTACHMENT, .nsid = 2, .cdw10 = NVME_NAMESPACE_DETACH});
    perform(REQUEST_ADMIN, {.opcode = NVME_FORMAT, .nsid = NVME_ALL_NAMESPACES});
    CHECK((!may_read(1, 5, 1) && !may_read(2, 5, 0)));
    CHECK(may_read(2, 5, 2));
}

TEST_CASE_METHOD(Monitored, "the trail names the acknowledged write that a read after the cut has missed") {
    Time now = 1ms;
    bench::WriteTrail trail([&] { return now; });
    monitor.trail = &trail;
    write(1, 4, 1);
    perform(REQUEST_IO, {.opcode = NVME_FLUSH, .nsid = 1});
    trail.programmed(0, 40, 900);
    now = 2ms;
    write(1, 4, 2);
    write(1, 5, 3);
    now = 3ms;
    trail.cut();
    monitor.scoreboard.power_cut();
    const auto explain = [&] { return trail.explain([](const auto& block) { return 10 * block.lba; }, "the buffer"); };

    CHECK(may_read(1, 5, 3));
    CHECK_THAT(explain(), StartsWith("no block that was read lacks a write") && ContainsSubstring("at 0.002000 s"));
    CHECK(may_read(1, 4, 1));
    CHECK(explain() ==
          "block 4 of namespace 1 lacks the write of 512 bytes at block 4, which the drive acknowledged at 0.002000 s "
          "(1000.0 us before the cut), and which no flush followed; it was last stored then, in the buffer, "
          "and the block had last gone to flash page 900, at 0.001000 s (2000.0 us before the cut)");
}

TEST_CASE("the trail remembers the end of a write whose start others have covered") {
    bench::WriteTrail trail([] { return Time{1ms}; });
    for (const auto& [lba, blocks] : {std::pair{1008U, 16U}, {1000U, 16U}, {1000U, 8U}})
        trail.acknowledged({0, 1, lba}, blocks, false);
    trail.cut();
    trail.found_missing({0, 1, 1016});
    CHECK_THAT(trail.explain([](const auto&) { return std::nullopt; }, "the buffer"),
               ContainsSubstring("the write of 8192 bytes at block 1008"));
}

} // namespace
} // namespace coffer::test
