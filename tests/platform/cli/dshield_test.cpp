#include "tests/platform/cli/program.hpp"

using namespace coffer::test;

namespace {

const std::string store_old = "host.write(800, ('old text'):rep(512)) ";
const std::string store_new = "host.write(800, ('new text'):rep(512)) ";
const std::string recall_old = "expect.equal(host.read(800, 8), ('old text'):rep(512)) ";

} // namespace

TEST_CASE_METHOD(Program, "a saved D-Shield machine opens with its data, and no image holds plaintext") {
    const std::string platform = GENERATE("dshield", "dshield-hyb", "dshield-pro");
    require_status(run_on(platform, store_old, in("s")), 0);
    for (const char* image : {"s/flash.img", "s/nvram.img", "s/chip.img"})
        CHECK(scratch.read(image).find("old text") == std::string::npos);
    const Words smaller_cache{"--state", scratch / "s", "--timing", "lt", "--set", "dshield.cmac_cache.size=1KiB"};
    require_status(run_on(platform, recall_old + store_new, smaller_cache), 0);
}

TEST_CASE_METHOD(Program, "cycling D-Shield's power equals saving its state and opening it in another process") {
    const std::string work = "host.fio, {rw='randwrite', size='1g', iodepth=16, number_ios=1000}";
    const std::string first = "power.cut_at{after='3ms'} assert(not pcall(" + work + ")) ";
    const std::string second = "assert(pcall(" + work + "))";
    require_status(run_on("dshield-pro", first + "power.on() " + second, in("one")), 0);
    require_status(run_on("dshield-pro", first, in("two")), 0);
    require_status(run_on("dshield-pro", second, in("two")), 0);
    for (const std::string image : {"flash.img", "nvram.img", "chip.img"})
        CHECK((scratch.read("one/" + image) == scratch.read("two/" + image)));
}

TEST_CASE_METHOD(Program,
                 "an earlier flash image gives old data under the software schemes, and an error under D-Shield") {
    const auto [platform, status] = GENERATE(table<std::string, int>(
        {{"nvme-crypt", 0}, {"nvme-crypt-integrity", 0}, {"dshield", 1}, {"dshield-hyb", 1}, {"dshield-pro", 1}}));
    require_status(run_on(platform, store_old, in("s")), 0);
    const std::string earlier = scratch.read("s/flash.img");
    require_status(run_on(platform, store_new, in("s")), 0);
    scratch.write("s/flash.img", earlier);
    require_status(run_on(platform, recall_old, in("s")), status, status == 0 ? Words{} : Words{"at 800 failed"});
}

TEST_CASE_METHOD(Program, "another machine's flash image is an error under D-Shield, even where nothing was written") {
    require_status(run_on("dshield", store_old + "host.shut_down()", in("theirs")), 0);
    require_status(run_on("dshield", "", {"--state", scratch / "ours", "--seed", "2"}), 0);
    scratch.write("ours/flash.img", scratch.read("theirs/flash.img"));
    require_status(run_on("dshield", "host.read(800, 8)", in("ours")), 1, {"Unrecovered Read Error"});
}

TEST_CASE_METHOD(Program, "settings that D-Shield cannot work with are refused") {
    require_refusal(run_on("dshield", "", {"--set", "host.memory.protection=macs"}), {"secure memory"});
    require_refusal(run_on("dshield", "", {"--set", "ssd.spare_nsids=0"}), {"use 1"});
    require_refusal(run_on("dshield-pro", "", {"--set", "host.ram.size=200MiB"}), {"dshield.fused_cache.size"});
    require_refusal(run_on("dshield", "host.read(0, 1, {drive = 1})"), {"ssd.count"});
}

TEST_CASE_METHOD(Program, "a job that names no size fits each platform's drive, less its metadata") {
    const auto job = scratch.write("whole.fio", "[whole]\nrw=write\nbs=64k\n");
    for (const char* platform : {"dshield", "nvme-crypt-integrity"}) {
        const auto runs = runs_of({"replay", job, "-p", platform, "--timing", "lt", "--set", "ssd.capacity=4MiB",
                                   "--set", "ssd.nand.pages_per_block=4", "--set", "ssd.ftl.spare=0.5"});
        CHECK(metric(runs.at(0), "io.write_bytes") > 1.7 * (1 << 20));
        CHECK(metric(runs.at(0), "io.write_bytes") < 2 << 20);
    }
}
