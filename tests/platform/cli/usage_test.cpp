#include "tests/platform/cli/program.hpp"

#include <fstream>
#include <sstream>

using namespace coffer::test;

TEST_CASE_METHOD(Program, "list puts each platform's name first on a line of its own") {
    REQUIRE_THAT(coffer({"list"}).output, Matches("([a-z-]+  +\\w.*\n)+") && StartsWith("ssd-plain ") &&
                                              ContainsSubstring("\nfessd ") && ContainsSubstring("\nimiv "));
}

TEST_CASE_METHOD(Program, "describe shows the machine as it is set") {
    require_status(coffer({"describe", "fessd", "--set", "ssd.buffer.size=32KiB"}), 0,
                   {"write buffer, 32KiB (acm)", "0x30000000", "Access control", "ssd.buffer.tries", "io.p99_ns"});
    require_status(coffer({"describe", "imiv", "--set", "nvdimm.count=2"}), 0,
                   {"2 x NVDIMM, 512GiB (paper): IVE", "0x2000000000  1TiB", "nvm.link.write_blocks"});
}

TEST_CASE_METHOD(Program, "the manual's tables are those that the models declare") {
    std::ostringstream page;
    page << std::ifstream(COFFER_SOURCE "/docs/parameters.md").rdbuf();
    INFO("replace the tables with the output of `coffer describe fessd imiv nvm-promt dshield-pro fsencr --markdown`");
    REQUIRE(page.str().ends_with(
        "\n\n" + coffer({"describe", "fessd", "imiv", "nvm-promt", "dshield-pro", "fsencr", "--markdown"}).output));
}

TEST_CASE_METHOD(Program, "bad usage is refused with the remedy") {
    const auto [arguments, remedy] = GENERATE(table<Words, std::string>({
        {Words{}, "coffer --help"},
        {{"rnu"}, "'run'"},
        {{"run"}, "usage: coffer run"},
        {{"boot"}, "--host-firmware"},
        {{"describe", "fesd"}, "'fessd'"},
        {{"run", "x.lua", "--timming", "lt"}, "coffer run --help"},
        {{"run", "x.lua", "--timing", "fast"}, "lt or at"},
        {{"run", "x.lua", "--seed", "-1"}, "whole number"},
        {{"run", "x.lua", "-j", "0"}, "1 or more"},
        {{"run", "x.lua", "--set", "ssd.capacity"}, "name=value"},
        {{"run", "x.lua", "--json", "/no/such/folder/r.json"}, "folder that exists"},
        {{"run", "x.lua", "--state", ""}, "empty"},
        {{"run", "/no/such.lua"}, "/no/such.lua"},
    }));
    require_refusal(coffer(arguments), {remedy});
}

TEST_CASE_METHOD(Program, "a bad setting is refused by name") {
    const auto [setting, remedy] = GENERATE(table<std::string, std::string>({
        {"ssd.bufer.size=1MiB", "'ssd.buffer.size'"},
        {"capacity=1GiB", "'ssd.capacity'"},
        {"ssd.capacity=lots", "ssd.capacity: 'lots' is not a size"},
        {"ssd.capacity=1MiB", "raise it to 12MiB"},
        {"ssd.ftl.spare=0.04", "ssd.ftl.keep_free"},
        {"ssd.capacity=17TiB", "out of range"},
        {"ssd.buffer.size=5000", "4 KiB slots"},
        {"ssd.buffer.kind=flash", "nonvolatile, acm, volatile, capacitor"},
        {"ssd.nand.read_time=25", "with its unit"},
        {"pcie.link.lanes=3", "power of two"},
    }));
    require_refusal(coffer({"replay", sample("database.spc"), "--set", setting}), {remedy});
}

TEST_CASE_METHOD(Program, "a setting applies to the platforms that have it, and must suit one") {
    const Words tries{"replay", sample("database.spc"), "--set", "ssd.buffer.tries=3", "-p"};
    Words both = tries, neither = tries;
    both.emplace_back("ssd-plain,fessd");
    neither.emplace_back("ssd-plain");
    const auto runs = runs_of(both);
    CHECK_FALSE(runs.at(0).at("parameters").as_object().contains("ssd.buffer.tries"));
    CHECK(runs.at(1).at("parameters").at("ssd.buffer.tries") == "3");
    require_refusal(coffer(neither), {"no selected platform has"});
}

TEST_CASE_METHOD(Program, "results are never written over an input") {
    const auto trace = scratch.write("trace.spc", "0,0,512,w,0.0\n");
    require_refusal(coffer({"replay", trace, "--json", trace}), {"name another"});
    CHECK(scratch.read("trace.spc") == "0,0,512,w,0.0\n");
    require_refusal(coffer({"replay", trace, "--json", scratch / "out", "--latencies", scratch / "./out"}),
                    {"another"});
    require_refusal(coffer({"replay", trace, "--json", scratch / "state.json", "--state", scratch / ""}), {"another"});
    require_refusal(coffer({"run", scratch / "", "--json", scratch / "any.lua"}), {"another"});
}
