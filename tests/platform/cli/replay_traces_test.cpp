#include "tests/platform/cli/program.hpp"

#include <boost/json/serialize.hpp>

#include <regex>

using namespace coffer::test;

namespace {

std::string case_named(const std::string& name) {
    return COFFER_SOURCE "/tests/platform/workload/cases/" + name;
}

/// The value that a refusal advises for `option`, such as "--fit " or "ssd.capacity=".
std::string advised(const Finished& refused, const std::string& option) {
    const std::string rest = after(option, refused);
    std::smatch value;
    REQUIRE(std::regex_search(rest, value, std::regex("^[0-9]+[A-Za-z]*")));
    return value.str();
}

/// Trims, which take no time, of `mebibytes` in all and far apart. Then it writes and reads the last block.
std::string trace_touching(int mebibytes) {
    const std::string last = std::to_string((1ULL << 50) + (mebibytes - 1) * (1ULL << 20) - 512);
    return "fio version 2 iolog\nf trim 0 1048576\nf trim 1125899906842624 " +
           std::to_string((mebibytes - 1) * (1ULL << 20)) + "\nf write " + last + " 512\nf read " + last + " 512\n";
}

} // namespace

TEST_CASE_METHOD(Program, "block traces as people have them give their reads and writes") {
    const auto [file, reads, read_bytes] = GENERATE(table<std::string, int, int>({
        {"alibaba.csv", 2, 20480},
        {"tencent.csv", 2, 20480},
        {"systor.csv", 2, 20480},
        {"cloudphysics.csv", 2, 20480},
        {"fiu.txt", 2, 20480},
        {"ftrace.txt", 2, 20480},
        {"binary.blktrace.0", 2, 20480},
        {"extra-column.msr.csv", 2, 20480},
        {"requeue.blkparse", 0, 0},
        {"wrapped-time.blkparse", 3, 24576},
        {"no-dispatch.blkparse", 1, 4096},
    }));
    CAPTURE(file);
    const auto run = runs_of({"replay", case_named(file), "-p", "ssd-plain"}).at(0);
    CHECK(metric(run, "io.reads") == reads);
    CHECK(metric(run, "io.read_bytes") == read_bytes);
    CHECK(metric(run, "io.verified_bytes") == read_bytes);
    CHECK(metric(run, "io.writes") == 1);
    CHECK(metric(run, "io.write_bytes") == 8192);
}

TEST_CASE_METHOD(Program, "a note says which events stood in for a device's issues") {
    require_status(coffer({"replay", case_named("no-dispatch.blkparse"), "-p", "ssd-plain"}), 0, {"Q (queue) events"});
}

TEST_CASE_METHOD(Program, "DiskSim's flags may have other bits than that of a read") {
    const auto run = runs_of({"replay", case_named("flags.disksim"), "--format", "disksim", "-p", "ssd-plain"}).at(0);
    CHECK(metric(run, "io.reads") == 2);
    CHECK(metric(run, "io.writes") == 1);
}

TEST_CASE_METHOD(Program, "memory traces as people have them give their reads and writes") {
    const auto [file, reads] =
        GENERATE(table<std::string, int>({{"nvmain.nvt", 2}, {"usimm.trace", 2}, {"ramulator-cpu.trace", 3}}));
    CAPTURE(file);
    const auto run = runs_of({"replay", case_named(file), "-p", "nvm-plain"}).at(0);
    CHECK(metric(run, "mem.reads") == reads);
    CHECK(metric(run, "mem.read_bytes") == 64 * reads);
    CHECK(metric(run, "mem.writes") == 1);
    CHECK(metric(run, "mem.write_bytes") == 64);
}

TEST_CASE_METHOD(Program, "a Git LFS pointer is refused as one") {
    require_refusal(coffer({"replay", case_named("lfs-pointer.stl"), "-p", "nvm-plain"}),
                    {"lfs-pointer.stl", "Git LFS pointer"});
}

TEST_CASE_METHOD(Program, "columns and placement reach the reader, and the command that repeats a run") {
    const std::string file = scratch.write("t.txt", "a w 8 8\nb r 8 8\n");
    const std::string columns = "device,op,offset:sectors,size:sectors";
    const auto runs = runs_of({"replay", file, "-p", "ssd-plain", "--columns", columns, "--placement", "mqsim",
                               "--latencies", scratch / "l.csv"});
    CHECK_THAT(scratch.read("l.csv"), ContainsSubstring(",write,8,8,") && ContainsSubstring(",read,8,8,"));
    CHECK_THAT(boost::json::serialize(runs.at(0)),
               ContainsSubstring(columns) && ContainsSubstring("--placement mqsim"));
    require_status(run("local io = host.replay('" + file + "', { columns = '" + columns +
                       "', placement = 'mqsim' }) expect.equal(io['io.reads'], 1)"),
                   0, {"share the drive's addresses"});
    require_refusal(coffer({"replay", sample("hash-table.stl"), "--placement", "mqsim"}), {"leave out --placement"});
}

TEST_CASE_METHOD(Program, "the capacity that a refusal advises holds the trace on every platform") {
    const auto [mebibytes, settings] = GENERATE(table<int, Words>({
        {53, {}},
        {640, {"--set", "ssd.namespaces=3", "--set", "ssd.ftl.spare=0.4", "-p", "ssd-plain,fessd"}},
    }));
    Words command{"replay", scratch.write("t.log", trace_touching(mebibytes)), "--timing", "lt"};
    command.insert(command.end(), settings.begin(), settings.end());
    command.insert(command.end(), {"--set", "ssd.capacity=64MiB"});
    const Finished refused = coffer(command);
    require_refusal(refused, {"t.log", "the trace touches"});
    command.back() = "ssd.capacity=" + advised(refused, "ssd.capacity=");
    for (const auto& run : runs_of(command))
        CHECK(metric(run, "io.verified_bytes") == 512);
}

TEST_CASE_METHOD(Program, "a scenario's replay is advised a capacity that holds the trace") {
    const std::string body = "host.replay('" + scratch.write("t.log", trace_touching(300)).string() + "')";
    const Finished refused = run_on("fessd", body, {"--set", "ssd.capacity=64MiB"});
    require_status(run_on("fessd", body, {"--set", "ssd.capacity=" + advised(refused, "--set ssd.capacity=")}), 0);
}

TEST_CASE_METHOD(Program, "a trace that only --fit is too small for is advised a larger one") {
    const std::string file = scratch.write("t.log", trace_touching(3));
    const Finished refused = coffer({"replay", file, "-p", "ssd-plain", "--fit", "1MiB"});
    require_status(coffer({"replay", file, "-p", "ssd-plain", "--fit", advised(refused, "give --fit ")}), 0);
}

TEST_CASE_METHOD(Program, "a trace that no drive holds is advised to wrap round") {
    std::string trace = "fio version 2 iolog\n";
    for (int file = 0; file < 3200; ++file)
        trace += std::to_string(file) + " trim 0 6000000000\n";
    const Words command{"replay", scratch.write("t.log", trace), "-p", "ssd-plain", "--list"};
    require_refusal(coffer(command), {"at most 16000GiB", "--placement mqsim"});
    require_status(coffer({"replay", scratch / "t.log", "-p", "ssd-plain", "--list", "--placement", "mqsim"}), 0);
}

TEST_CASE_METHOD(Program, "the capacity that a refusal advises holds a memory trace, in a file or an object too") {
    std::string trace;
    for (int page = 0; page < 512; ++page)
        trace += "ST " + std::to_string(page * 8192) + "\n";
    Words command{"replay", scratch.write("t.trace", trace), "-p", "nvm-plain,imiv,fsencr,loapp-bp", "--timing", "lt",
                  "--set",  "nvdimm.capacity=1MiB"};
    command.back() = "nvdimm.capacity=" + advised(coffer(command), "nvdimm.capacity=");
    for (const auto& run : runs_of(command))
        CHECK(metric(run, "mem.writes") == 512);
}
