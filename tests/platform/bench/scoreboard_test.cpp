#include "tests/platform/bench/model_drive.hpp"

namespace coffer::test {
namespace {

using Contents = std::vector<std::uint64_t>;

constexpr std::uint64_t capacity = 1'000'000'000;
constexpr bool durable = true, cached = false;

struct Scored {
    void write(std::uint64_t first, const Contents& contents, bool is_durable, unsigned key = 0) {
        board.end_write(board.begin_write(first, sectors_of(contents), key), true, is_durable);
    }
    void flush() { board.end_flush(board.begin_flush(), 0, capacity); }

    /// What the scoreboard says of a read that returns these contents.
    std::string judge(std::uint64_t first, const Contents& contents, unsigned key = 0) {
        const auto read = board.begin_read(first, first + contents.size());
        const auto verdict = board.end_read(read, sectors_of(contents), key);
        if (verdict.wrong)
            return "wrong at " + std::to_string(*verdict.wrong);
        return verdict.verified == contents.size() ? "right" : "unjudged";
    }

    bench::Scoreboard board{capacity};
};

TEST_CASE("the scoreboard verifies every sector that a lawful drive returns") {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        ModelDrive drive(seed, seed % 2 == 0);
        for (int step = 0; step < 4000; ++step)
            drive.step();
        CHECK(drive.findings == 0);
        CHECK(drive.verified == drive.read);
        CHECK(drive.read > 200);
    }
}

TEST_CASE_METHOD(Scored, "losing an acknowledged durable write is a finding") {
    write(10, {1, 2}, durable);
    write(10, {3, 4}, durable);
    board.power_cut();
    CHECK(judge(10, {3, 2}) == "wrong at 11");
    CHECK(judge(10, {0}) == "wrong at 10");
    CHECK(judge(9, {0, 3, 4, 0}) == "right");
}

TEST_CASE_METHOD(Scored, "losing a flushed write is a finding and losing a later one is not") {
    write(10, {1, 2}, cached);
    flush();
    write(10, {3, 4}, cached);
    board.power_cut();
    CHECK(judge(10, {0}) == "wrong at 10");
    CHECK(judge(10, {1, 4}) == "right");
}

TEST_CASE_METHOD(Scored, "a flush covers only its own sectors and writes that had completed") {
    write(10, {1}, cached);
    const auto late = board.begin_write(30, sectors_of({2}), 0);
    const auto began = board.begin_flush();
    board.end_write(late, true, cached);
    board.end_flush(began, 20, 40);
    board.power_cut();
    CHECK(judge(10, {0}) == "right");
    CHECK(judge(30, {0}) == "right");
}

TEST_CASE_METHOD(Scored, "a stale read is a finding even while the newer write is only cached") {
    write(10, {1}, durable);
    write(10, {2}, cached);
    write(10, {3}, cached);
    CHECK(judge(10, {1}) == "wrong at 10");
    CHECK(judge(10, {2}) == "wrong at 10");
}

// Were each read or the flush to look at every version, this would take hours.
TEST_CASE_METHOD(Scored, "a block may be rewritten and read back any number of times between flushes") {
    constexpr std::uint64_t times = 100'000;
    board.begin_write(10, sectors_of({times + 1}), 0); // It never ends.
    std::uint64_t right = 0;
    for (std::uint64_t content = 1; content <= times; ++content) {
        write(10, {content}, cached);
        right += judge(10, {content}) == "right";
    }
    CHECK(right == times);
    CHECK(judge(10, {times - 1}) == "wrong at 10");
    CHECK(judge(10, {times + 1}) == "right");

    SECTION("a cut may leave any of them") {
        board.power_cut();
        CHECK(judge(10, {7}) == "right");
    }
    SECTION("but only the last once they are flushed") {
        flush();
        board.power_cut();
        CHECK(judge(10, {times - 1}) == "wrong at 10");
        CHECK(judge(10, {times}) == "right");
    }
}

TEST_CASE_METHOD(Scored, "data that comes back after a trim is a finding") {
    write(127, {1, 2}, durable);
    write(capacity - 2, {3, 4}, durable);
    board.end_write(board.begin_zeroing(128, capacity - 1), true, durable);
    board.power_cut();
    CHECK(judge(127, {1, 2}) == "wrong at 128");
    CHECK(judge(capacity - 2, {3}) == "wrong at 999999998");
    CHECK(judge(capacity - 2, {0, 4}) == "right");
    CHECK((board.is_stored(127) && !board.is_stored(128)));
}

TEST_CASE_METHOD(Scored, "a misdirected write is a finding both where it went and where it did not") {
    write(10, {1}, cached);
    CHECK(judge(10, {0}) == "wrong at 10");
    CHECK(judge(11, {1}) == "wrong at 11");
}

TEST_CASE_METHOD(Scored, "a sector in doubt must stay as it was first read") {
    write(10, {1}, durable);
    board.begin_write(10, sectors_of({2}), 0);
    board.power_cut();
    CHECK(judge(10, {9}) == "wrong at 10");
    CHECK(judge(10, {2}) == "right");
    CHECK(judge(10, {1}) == "wrong at 10");
}

TEST_CASE_METHOD(Scored, "a read under another key is not judged") {
    write(10, {1}, durable, 3);
    CHECK(judge(10, {9}, 4) == "unjudged");
    CHECK(judge(10, {9}, 3) == "wrong at 10");
}

TEST_CASE_METHOD(Scored, "contents that the scoreboard did not see are learnt from the first read") {
    write(10, {1}, durable);
    SECTION("after an unseen write") {
        board.end_write(board.begin_unseen_write(10, 11), true, durable);
    }
    SECTION("after forgetting") {
        board.forget_all();
    }
    SECTION("after saving them in doubt") {
        write(10, {2}, cached);
        board.power_cut();
        board.saved_form();
    }
    CHECK(judge(10, {7}) == "unjudged");
    CHECK(judge(10, {7}) == "right");
    CHECK(judge(10, {1}) == "wrong at 10");
}

} // namespace
} // namespace coffer::test
