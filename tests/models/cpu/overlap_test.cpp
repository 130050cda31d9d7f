// A hart behind its caches in `at`: which of its waits for memory overlap, and that no byte skips a check to do so.

#include "models/cache/caches.hpp"
#include "models/cpu/hart.hpp"
#include "tests/models/cpu/program.hpp"
#include "tests/support/stand_ins.hpp"

namespace coffer::test {
namespace {

constexpr std::uint64_t pmem_base = 1 << 30, memory_size = 1 << 20;
/// In cycles of 1 ns. A miss finds that L3 lacks its line, and then waits for memory.
constexpr double l2_hit = 4, l3_hit = 20, miss = l3_hit + 180;

const kit::Settings in_order{{"cache.prefetcher", "none"}};
const kit::Settings out_of_order{{"cache.prefetcher", "none"}, {"chip.core.kind", "out-of-order"}};

kit::Settings with(kit::Settings base, kit::Settings changes) {
    changes.merge(base);
    return changes;
}

/// Its programs have the start of a megabyte of persistent memory in s1, and end with a WFI. A trap does too, and
/// leaves its cause in a6 and its value in a7.
struct Rig : Simulation {
    Rig(const kit::Settings& settings, std::string_view text, kit::Timing timing = kit::Timing::approximate)
        : Simulation(timing, settings) {
        const cpu::ElfImage image(Program(fmt::format(R"(
                la t0, 99f; csrw mtvec, t0; li s1, {}
                {}
                wfi
            99: csrr a6, mcause; csrr a7, mtval; wfi)",
                                                      pmem_base, text))
                                      .path());
        for (const cpu::ElfImage::Segment& segment : image.segments())
            ram.cells.write(segment.address - ram_base, segment.bytes);
        pmem.latency = [](std::uint64_t) { return 180ns; };
        caches.devices.bind(device.port);
        processor.cache = &caches;
        hart.bus.bind(caches.cores[0]);
        hart.reset_vector.pc = image.entry();
    }

    void finish() {
        run([&] { pass(10ms); });
        REQUIRE(hart.core().is_waiting());
    }
    std::uint64_t reg(Register index) const { return hart.core().reg(index); }
    void put(std::uint64_t offset, std::uint64_t value) { pmem.cells.write(offset, bytes_of(value)); }
    /// Makes a chain of so many lines, each of which points to the one that is a stride further on.
    void link(std::uint64_t first, unsigned count, std::uint64_t stride) {
        for (std::uint64_t at = first; count-- > 0; at += stride)
            put(at, pmem_base + (count == 0 ? first : at + stride));
    }
    std::size_t reads_of(std::uint64_t offset) const {
        return std::ranges::count(pmem.visits, offset, &Memory::Visit::address);
    }

    Memory ram{"ram", context}, pmem{"pmem", context, 64}, device{"device", context};
    memory::Persistency persistency{chip};
    memory::Caches caches{
        "cache",
        context,
        1,
        0,
        {{"ram", ram_base, memory_size, &ram.port}, {"pmem", pmem_base, memory_size, &pmem.port, &persistency}},
        0ns};
    cpu::Microarchitecture design{chip};
    cpu::Processor processor{chip, 1000_MHz, nullptr, &design};
    cpu::Hart hart{"hart", context, processor, 0, [](Time) { return 0; }};
};

/// Leaves in a0 the cycles that so many rounds take, and in a1 those until their stores have ended too. The loop adds
/// two instructions to the body. As many rounds come first, so that its code is decoded and its branch is learnt.
std::string timed(std::string_view body, unsigned rounds, std::string_view before = "") {
    return fmt::format(R"(
            mv s4, s1; li s3, 2
        8:  {2}
            li s2, {1}; fence; rdcycle s5
        9:  {0}
            addi s2, s2, -1; bnez s2, 9b
            rdcycle a0; fence; rdcycle a1; sub a0, a0, s5; sub a1, a1, s5
            addi s3, s3, -1; bnez s3, 8b)",
                       body, rounds, before);
}

/// For one round, on chains of lines that begin at s1 and half way through memory.
double cycles_for(const kit::Settings& settings, std::string_view body, std::string_view before = "") {
    constexpr unsigned rounds = 1000;
    Rig rig(settings, timed(body, rounds, before));
    rig.link(0, 2 * rounds, 192);
    rig.link(memory_size / 2, 2 * rounds, 192);
    rig.finish();
    return static_cast<double>(rig.reg(a0)) / rounds;
}

auto near(double value) {
    return Approx(value).epsilon(0.03);
}

constexpr std::string_view chase = "ld s4, (s4)", gather = "ld t1, (s4); add t2, t2, t1; addi s4, s4, 192";

TEST_CASE("misses that depend on each other take turns") {
    CHECK(cycles_for(out_of_order, chase) == near(miss));
}

TEST_CASE("independent misses take turns on an in-order core") {
    CHECK(cycles_for(in_order, gather) == near(miss + 7));
}

TEST_CASE("as many independent misses overlap as there are registers for") {
    CHECK(cycles_for(out_of_order, gather) == near(miss / 10));
}

TEST_CASE("with one register no miss overlaps another") {
    CHECK(cycles_for(with(out_of_order, {{"cache.l1.mshrs", "1"}}), gather) == near(miss));
}

TEST_CASE("as many independent misses overlap as the window holds") {
    CHECK(cycles_for(with(out_of_order, {{"chip.core.window", "20"}}), gather) == near(miss / 4));
}

TEST_CASE("two chains of misses take as long as one") {
    CHECK(cycles_for(out_of_order, "ld s4, (s4); ld s6, (s6)", "li s6, 1 << 19; add s6, s6, s4") == near(miss));
}

TEST_CASE("a dependence through a store keeps misses apart") {
    CHECK(cycles_for(out_of_order, "ld t1, (s4); sd t1, (s7); ld s4, (s7)", "li s7, DATA") == near(miss));
}

TEST_CASE("misses overlap past a branch that depends on one, if it is predicted") {
    CHECK(cycles_for(out_of_order, "ld t1, (s4); beqz t1, 99f; addi s4, s4, 192") == near(miss / 10));
}

TEST_CASE("misses overlap where each needs a walk of the page tables") {
    // Loads are made as the supervisor's, through a table in which the second gigabyte is mapped to itself.
    constexpr std::string_view paging = R"(
        open_memory; li t0, DATA; srli t1, s1, 2; ori t1, t1, 0xcf; li t2, 1 << 17; csrc mstatus, t2; sd t1, 8(t0)
        srli t0, t0, 12; li t1, 8 << 60; or t0, t0, t1; csrw satp, t0; li t0, 1 << 17 | 1 << 11; csrs mstatus, t0)";
    CHECK(cycles_for(out_of_order, gather, paging) == near(miss / 10));
}

const kit::Settings small_caches{{"cache.l1.size", "1KiB"}, {"cache.l2.size", "1KiB"}};

TEST_CASE("dependent hits in L3 take turns, also where another load of the line comes first") {
    CHECK(cycles_for(with(out_of_order, small_caches), "ld t1, 8(s4); ld s4, (s4)", "mv s4, s1") == near(l3_hit + 2));
}

TEST_CASE("independent hits in L3 overlap") {
    CHECK(cycles_for(with(out_of_order, small_caches), gather, "mv s4, s1") == near(l3_hit / 10));
}

TEST_CASE("a hit in L3 holds a register only once its address is known") {
    // Each round is a chain of 20 hops, with two instructions for each. So the window holds 5 or 6 chains.
    const double cycles = cycles_for(with(out_of_order, small_caches),
                                     "mv t1, s4; .rept 20; ld t1, (t1); nop; .endr; li t2, 3840; add s4, s4, t2; "
                                     "li t2, 1 << 17; add t2, t2, s1; bltu s4, t2, 1f; mv s4, s1; 1:",
                                     "mv s4, s1");
    CHECK(cycles < 20 * (l3_hit + 2) / 4);
}

TEST_CASE("short chains of hits in L3 have no more misses under way than there are registers") {
    const double cycles = cycles_for(with(out_of_order, small_caches),
                                     "mv t1, s4; .rept 4; ld t1, (t1); .endr; addi s4, s4, 768; "
                                     "li t2, 1 << 17; add t2, t2, s1; bltu s4, t2, 1f; mv s4, s1; 1:",
                                     "mv s4, s1");
    CHECK(cycles == Approx(4 * l3_hit / 10).epsilon(0.15));
}

TEST_CASE("a miss behind another starts no sooner than its address is known") {
    const double divisions = 20 * 21;
    const double cycles =
        cycles_for(out_of_order, "ld t1, (s4); li t2, 1; mv t3, s4; .rept 20; divu t3, t3, t2; .endr\n"
                                 "ld t1, 64(t3); addi s4, s4, 192; rdcycle t1");
    CHECK(cycles == near(divisions + miss));
}

/// It takes 12 cycles for each word, and so 96 for a line.
constexpr std::string_view stream = "ld t1, (s4); add t2, t2, t1; addi s4, s4, 8; .rept 5; nop; .endr";

double cycles_for_a_line(const kit::Settings& settings) {
    constexpr unsigned lines = 1024;
    Rig rig(settings, timed(stream, 8 * lines));
    rig.finish();
    CHECK(rig.pmem.visits.size() == 2 * lines); // None is fetched twice, and none in vain.
    return static_cast<double>(rig.reg(a0)) / lines;
}

TEST_CASE("without the prefetcher a stream waits for each line") {
    CHECK(cycles_for_a_line(in_order) == near(96 + miss));
}

TEST_CASE("the next line is fetched while the stream works on this one") {
    // So two lines take a miss and the work on one.
    CHECK(cycles_for_a_line({{"cache.prefetcher", "next-line"}}) == near((miss + 96) / 2));
}

TEST_CASE("with strides prefetched a stream waits only at the start of a page") {
    CHECK(cycles_for_a_line({}) == near(96 + miss / 64));
}

double loose_cycles_for_a_line(const kit::Settings& settings, std::string_view before = "") {
    constexpr unsigned lines = 1024;
    Rig rig(settings, timed(stream, 8 * lines, before), kit::Timing::loose);
    rig.finish();
    CHECK(*rig.caches.prefetches == 0);
    return static_cast<double>(rig.reg(a0)) / lines;
}

TEST_CASE("in lt a stream takes as long as in at, though nothing is fetched early") {
    CHECK(loose_cycles_for_a_line({}) == near(96 + miss / 64));
}

TEST_CASE("in lt the next line hides as much as in at") {
    CHECK(loose_cycles_for_a_line({{"cache.prefetcher", "next-line"}}) == near((miss + 96) / 2));
}

TEST_CASE("in lt a stream without the prefetcher waits for each line") {
    CHECK(loose_cycles_for_a_line(in_order) == near(96 + miss));
}

double loose_cycles_for_a_line_in_l3(const kit::Settings& settings) {
    return loose_cycles_for_a_line(with(settings, {{"cache.l1.size", "1KiB"}, {"cache.l2.size", "2KiB"}}),
                                   "li t1, 64 << 10; add s4, s1, t1; 1: addi s4, s4, -64; ld t1, (s4); bne s4, s1, 1b");
}

TEST_CASE("in lt the prefetcher hides a stream's hits in L3") {
    CHECK(loose_cycles_for_a_line_in_l3({}) == near(96 + l3_hit / 64));
}

TEST_CASE("in lt a stream without the prefetcher waits for each hit in L3") {
    CHECK(loose_cycles_for_a_line_in_l3(in_order) == near(96 + l3_hit));
}

TEST_CASE("a stride is followed downwards too, and random lines soon stop the prefetcher") {
    Rig rig({}, R"(
        li s4, 4032; add s4, s4, s1
    1:  ld t1, (s4); addi s4, s4, -192; bge s4, s1, 1b
        li a1, 6364136223846793005; li s2, 2000
    2:  mul a0, a0, a1; addi a0, a0, 1; srli t1, a0, 50; slli t1, t1, 6; add t1, t1, s1; ld t1, (t1)
        addi s2, s2, -1; bnez s2, 2b)");
    rig.finish();
    CHECK(*rig.caches.used_prefetches >= 22 - 3);
    CHECK(*rig.caches.prefetches < 100);
}

TEST_CASE("a prefetch does not push the line that caused it out of a direct-mapped cache") {
    // Each line would take the place of the one before it. It would then be lent without L1's knowledge.
    Rig rig({{"cache.l1.size", "1KiB"}, {"cache.l1.ways", "1"}},
            timed("ld t1, (s4); ld t1, 1024(s4); addi s4, s4, 1024; addi s4, s4, 1024", 100, "mv s4, s1"));
    rig.finish();
    unsigned lent = 0;
    for (std::uint64_t offset = 0; offset < memory_size; offset += 1024)
        lent += rig.hart.core().memory_port().peek(pmem_base + offset, 8) != nullptr;
    CHECK(lent == 1);
}

/// Bursts of so many stores that miss, each followed by more work than they take. Returns the cycles of a burst itself.
double cycles_for_stores(const kit::Settings& settings, unsigned stores) {
    constexpr unsigned rounds = 20, work = 1000;
    Rig rig(settings, timed(fmt::format("li t1, {}; 1: sd t1, (s4); addi s4, s4, 192; addi t1, t1, -1; bnez t1, 1b\n"
                                        "li t1, {}; 2: addi t1, t1, -1; bnez t1, 2b",
                                        stores, work),
                            rounds));
    rig.finish();
    return static_cast<double>(rig.reg(a0)) / rounds - (3 * work + 3);
}

TEST_CASE("stores that fit in the store buffer cost nothing") {
    CHECK(cycles_for_stores(in_order, 8) == Approx(8 * 5).margin(2));
}

TEST_CASE("a store that finds the buffer full waits for the oldest") {
    CHECK(cycles_for_stores(in_order, 9) == Approx(miss + 5).margin(5));
}

TEST_CASE("without a store buffer each store waits") {
    CHECK(cycles_for_stores(with(in_order, {{"chip.core.store_buffer", "0"}}), 8) == near(8 * (miss + 5)));
}

TEST_CASE("a fence waits for the store buffer") {
    Rig rig(in_order, timed("sd t1, (s4); addi s4, s4, 64", 1));
    rig.finish();
    CHECK(rig.reg(a0) < 10);
    CHECK(rig.reg(a1) == near(miss));
}

TEST_CASE("code that outgrows the instruction cache waits for L2 at each line") {
    const double cycles = cycles_for(with(in_order, {{"cache.l1i.size", "1KiB"}}), ".rept 510; nop; .endr");
    CHECK(cycles == near(512 + 33 * l2_hit));
}

TEST_CASE("code that fits in the instruction cache takes no room from data") {
    Rig rig(with(in_order, small_caches), timed(".rept 100; nop; .endr", 100));
    rig.finish();
    CHECK(rig.reg(a0) == Approx(100 * 103).margin(2 * l3_hit));
    CHECK(*rig.caches.l1_misses == 0);
    CHECK(*rig.caches.l1i_misses < 12);
}

/// Memory then refuses every line from that one on.
void refuse_from(Rig& rig, std::uint64_t line) {
    rig.pmem.cells = kit::SparseStore({line, 64});
}

constexpr std::string_view sweep = "mv s4, s1; 1: {} s5, (s4); addi a0, a0, 1; addi s4, s4, 64; j 1b";

void check_fault_is_precise(const kit::Settings& settings, std::string_view access, std::uint64_t cause) {
    Rig rig(settings, fmt::format(fmt::runtime(sweep), access));
    refuse_from(rig, 20);
    rig.finish();
    CHECK(rig.reg(a0) == 20);
    CHECK(rig.reg(a6) == cause);
    CHECK(rig.reg(a7) == pmem_base + 20 * 64);
    CHECK(rig.reads_of(20 * 64) > 1); // It had been asked for early.
}

TEST_CASE("a prefetched line that memory refuses faults the load that wants it") {
    check_fault_is_precise({}, "ld", 5);
}

TEST_CASE("a line that memory refuses to the window faults the load that wants it") {
    check_fault_is_precise(out_of_order, "ld", 5);
}

TEST_CASE("a line that memory refuses to the store buffer faults the store that wants it") {
    check_fault_is_precise(in_order, "sd", 7);
}

TEST_CASE("a refused line that nobody wants faults nothing") {
    Rig rig({}, "ld a0, (s1)");
    refuse_from(rig, 1);
    rig.finish();
    CHECK(rig.reads_of(64) == 1);
    CHECK(rig.reg(a6) == 0);
}

/// A branch is taken after many times that it was not. The load that it passes over would be of a page that PMP covers.
std::size_t reads_on_wrong_path(bool may_load) {
    Rig rig(out_of_order, fmt::format(R"(
            li t0, 1 << 16; add t0, t0, s1; srli t0, t0, 2; ori t0, t0, 511; csrw pmpaddr0, t0
            li t0, {}; csrw pmpcfg0, t0; mv s4, s1; li s6, 32768 + 64
        1:  ld t1, (s4); bnez t1, 2f; add t2, s4, s6; ld t2, (t2); addi s4, s4, 1024; j 1b
        2:)",
                                      may_load ? 0x99 : 0x98));
    rig.put(32768, 1);
    rig.finish();
    CHECK(rig.reg(a6) == 0);
    return rig.reads_of(65536 + 64);
}

TEST_CASE("a wrong path fetches lines") {
    CHECK(reads_on_wrong_path(true) == 1);
}

TEST_CASE("a wrong path fetches no line that the core may not load") {
    CHECK(reads_on_wrong_path(false) == 0);
}

/// The first page's second line is prefetched, and takes 200 ns to come. Memory then changes under it, as it does when
/// a page is cleared or loses its key. Returns which version the program loads afterwards.
std::uint64_t version_after(Time wait, std::optional<std::uint64_t> withdrawn_page) {
    Rig rig({}, "ld a0, (s1); li t1, 1000; 1: addi t1, t1, -1; bnez t1, 1b; ld a0, 64(s1)");
    rig.put(64, 1);
    rig.run([&] {
        while (rig.reads_of(64) == 0)
            pass(1ns);
        pass(wait);
        rig.caches.withdraw_guesses(withdrawn_page);
        pass(500ns);
        rig.put(64, 2);
        pass(10us);
    });
    return rig.reg(a0);
}

TEST_CASE("a prefetched line outlasts the withdrawal of another page") {
    CHECK(version_after(1us, 1) == 1);
}

TEST_CASE("a prefetched line is dropped with its page") {
    CHECK(version_after(1us, 0) == 2);
}

TEST_CASE("a prefetched line is dropped with all pages") {
    CHECK(version_after(1us, std::nullopt) == 2);
}

TEST_CASE("a prefetched line is dropped on its way") {
    CHECK(version_after(50ns, 0) == 2);
}

TEST_CASE("looking ahead survives more stores than it can remember, wherever the store buffer fills") {
    Rig rig(with(out_of_order, {{"chip.core.store_buffer", "1"}}), R"(
            li s2, 80; mv s4, s1
        1:  fence; sb s2, (s4); mv t0, s2
        2:  sb t0, 1(s4); addi t0, t0, -1; bnez t0, 2b
            .rept 4; sb s2, 64(s4); .endr
            addi s4, s4, 128; addi s2, s2, -1; bnez s2, 1b
            lbu a0, -64(s4))");
    rig.finish();
    CHECK(rig.reg(a0) == 1);
}

TEST_CASE("stores that are durable at once share a place with the one that missed") {
    const std::string_view burst = ".rept 32; sd t1, (s4); .endr; addi s4, s4, 64";
    Rig rig(with(in_order, {{"chip.eadr", "true"}}), timed(burst, 1));
    rig.finish();
    CHECK(rig.reg(a0) < 50);
}

struct Curious : cpu::Probe {
    bool wants(std::uint64_t pc, const cpu::Instruction&) const override { return pc % 12 == 0; }
    bool reach(const cpu::Instruction&) override { return true; }
};

TEST_CASE("a probe changes nothing that an out-of-order core and its prefetcher do") {
    Rig rig(with(small_caches, {{"chip.core.kind", "out-of-order"}}), R"(
            li a1, 6364136223846793005; li s2, 3000; rdcycle s5
        1:  mul a0, a0, a1; addi a0, a0, 1; srli t1, a0, 52; slli t1, t1, 7; add t1, t1, s1; srli t2, a0, 59
        2:  ld t3, (t1); addi t1, t1, 24; addi t2, t2, -1; bgez t2, 2b
            addi s2, s2, -1; bnez s2, 1b
            rdcycle a0; sub a0, a0, s5)");
    Curious probe;
    rig.run([&] {
        pass(10ms);
        const std::uint64_t alone = rig.reg(a0);
        rig.hart.core().attach(probe);
        rig.cycle_power();
        pass(10ms);
        CHECK(rig.reg(a0) == alone);
    });
}

} // namespace
} // namespace coffer::test
