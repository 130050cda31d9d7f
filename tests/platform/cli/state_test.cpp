#include "tests/platform/cli/program.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace coffer::test;
namespace fs = std::filesystem;

namespace {

const Words files{"state.json", "flash.img", "chip.img", "bench.img"};

/// Leaves one marker on flash and one in the buffer.
const std::string store = "host.write(0, ('on flash'):rep(512)) sim.wait('10ms') host.write(8, ('buffered'):rep(512))";
const std::string recall = "expect.equal(host.read(0, 16), ('on flash'):rep(512) .. ('buffered'):rep(512))";

class Folder : public Program {
public:
    Finished run_in(const std::string& folder, const std::string& body, Words options = {}) const {
        options.insert(options.end(), {"--state", scratch / folder});
        return run(body, options);
    }

    Words contents(const std::string& folder) const {
        Words all;
        for (const std::string& file : files)
            all.push_back(scratch.read((fs::path(folder) / file).string()));
        return all;
    }

    void replace(const std::string& file, const std::string& text, const std::string& with) const {
        std::string bytes = scratch.read(file);
        REQUIRE(bytes.find(text) != std::string::npos);
        scratch.write(file, bytes.replace(bytes.find(text), text.size(), with));
    }
};

} // namespace

TEST_CASE_METHOD(Folder, "a saved machine opens with its data, under another seed and timing") {
    require_status(run_in("s", store), 0);
    require_status(
        run_in("s", recall + "expect.equal(sim.stat('io.verified_bytes'), 8192)", {"--seed", "9", "--timing", "lt"}),
        0);
}

TEST_CASE_METHOD(Folder, "cycling the power in one process equals saving the state and opening it in another") {
    const std::string first = "host.fio{rw='randwrite', size='2m', iodepth=8} power.cut_at{after='300us'} "
                              "pcall(host.write, 0, sim.random(1 << 20)) ";
    const std::string second = "host.write(77, sim.random(1 << 20)) sim.wait('1ms')";
    require_status(run_in("one", first + "power.on() " + second), 0);
    require_status(run_in("two", first), 0);
    require_status(run_in("two", second), 0);
    CHECK((scratch.read("one/flash.img") == scratch.read("two/flash.img")));
    CHECK((scratch.read("one/chip.img") == scratch.read("two/chip.img")));
}

TEST_CASE_METHOD(Folder, "what a thief could take holds plaintext only on the unprotected drive") {
    const std::string platform = GENERATE("ssd-plain", "ssd-encrypted", "fessd");
    require_status(run_in("s", store, {"-p", platform}), 0);
    for (const char* marker : {"on flashon flash", "bufferedbuffered"})
        CHECK((scratch.read("s/flash.img").find(marker) != std::string::npos) == (platform == "ssd-plain"));
}

TEST_CASE_METHOD(Folder, "fresh random bytes do not repeat after reopening") {
    const std::string body = "print(('%02x'):rep(8):format(sim.random(8):byte(1, 8)))";
    CHECK(run_in("s", body).output != run_in("s", body).output);
}

TEST_CASE_METHOD(Folder, "a run that fails, or only reads the folder, leaves it as it was") {
    require_status(run_in("s", store), 0);
    const Words before = contents("s");
    require_status(run_in("s", "host.trim(0, 16) error('failed')"), 1);
    require_status(run_in("s", "host.trim(0, 16) os.execute('kill -KILL $PPID')"), 3);
    require_status(run(recall + " host.trim(0, 16)", {"--state-from", scratch / "s"}), 0);
    CHECK((contents("s") == before));
    require_status(run_in("new", "error('failed')"), 1);
    CHECK_FALSE(fs::exists(scratch / "new"));
}

TEST_CASE_METHOD(Folder, "a save that was interrupted leaves the old state or the new") {
    require_status(run_in("s", ""), 0);
    fs::copy(scratch / "s", scratch / "next");
    require_status(run_in("next", store), 0);
    SECTION("before it was committed") {
        fs::copy(scratch / "next", scratch / "s/.saving");
        require_status(run_in("s", "expect.equal(host.read(0, 1), ('\\0'):rep(512))"), 0);
    }
    SECTION("after it was committed") {
        fs::copy(scratch / "next", scratch / "s/.committed");
        fs::rename(scratch / "s/.committed/chip.img", scratch / "s/chip.img");
        require_status(run(recall, {"--state-from", scratch / "s"}), 0);
        require_status(run_in("s", recall), 0);
    }
    CHECK(std::distance(fs::directory_iterator(scratch / "s"), {}) == std::ssize(files));
}

TEST_CASE_METHOD(Folder, "a folder of another machine is refused with the setting that would open it") {
    require_status(run_in("s", store), 0);
    require_refusal(run_in("s", "", {"-p", "ssd-plain"}), {"-p fessd"});
    require_refusal(run_in("s", "", {"--set", "ssd.buffer.size=32KiB"}), {"--set ssd.buffer.size=1MiB"});
    require_refusal(run_in("s", "", {"-p", "fessd,ssd-plain"}), {"one machine"});
    require_refusal(run("", {"--state-from", scratch / "none"}), {"none"});
    require_status(run_in("s", recall, {"--set", "ssd.nand.read_time=50us"}), 0);
}

TEST_CASE_METHOD(Folder, "a folder brings its platform and its geometry to every command") {
    const std::string check = "expect.equal(sim.parameter('ssd.buffer.size'), '32KiB') " + recall;
    require_status(run_in("s", store, {"--set", "ssd.capacity=128MiB", "--set", "ssd.buffer.size=32KiB"}), 0);
    require_status(run_in("s", check), 0,
                   {"the saved machine has ssd.capacity=128MiB, which is used in place of 64MiB"});
    const auto runs = runs_of({"replay", scratch.write("t.spc", "0,0,4096,r,0\n"), "--state-from", scratch / "s"});
    REQUIRE(runs.size() == 1);
    CHECK(runs[0].at("platform") == "fessd");
    CHECK(runs[0].at("parameters").at("ssd.capacity") == "128MiB");
    require_status(shell("coffer export disk.img --state-from s --size 4KiB && head -c 8 disk.img"), 0, {"on flash"});
}

TEST_CASE_METHOD(Folder, "a setting that is contrary to a folder's geometry is refused, and nothing is lost") {
    require_status(run_in("s", store), 0);
    const Words before = contents("s");
    require_refusal(run_in("s", "", {"--set", "ssd.capacity=128MiB"}), {"has ssd.capacity=64MiB, not 128MiB"});
    require_refusal(run("", {"--state-from", scratch / "s", "--sweep", "ssd.nand.channels=2,4"}), {"geometry"});
    CHECK((contents("s") == before));
    require_status(run_in("s", recall, {"--set", "ssd.capacity=65536KiB"}), 0);
}

TEST_CASE_METHOD(Folder, "a folder opens after the file of its platform and that one's firmware have gone") {
    scratch.write("store.lua", "scenario { run = function() " + store + " end }");
    scratch.write("recall.lua", "scenario { run = function() assert(sim.has 'dshield') " + recall + " end }");
    scratch.write("mine.lua", "platform { name = 'mine', base = 'dshield', drive = 'fessd', ssd_firmware = 'own.elf',"
                              "set = { ['ssd.capacity'] = '64MiB', ['ssd.nand.read_time'] = '30us' } }");
    require_status(shell("cp \"$(dirname \"$(command -v coffer)\")/../share/coffer/firmware/ssd.elf\" own.elf && "
                         "coffer run store.lua -p mine.lua --state first && rm own.elf && mv first s"),
                   0);
    SECTION("a file whose parts have changed is refused") {
        scratch.write("mine.lua", "platform { name = 'mine', base = 'fessd' }");
        require_refusal(shell("coffer run store.lua -p mine.lua --state s"), {"had other parts"});
    }
    fs::remove(scratch / "mine.lua");
    require_status(shell("coffer run recall.lua --state s && coffer run recall.lua -p mine --state s"), 0);
    const auto runs = runs_of({"run", scratch / "recall.lua", "--state-from", scratch / "s"});
    CHECK(runs.at(0).at("parameters").at("ssd.nand.read_time") == "30us");
    CHECK(runs.at(0).at("firmware").as_object().contains((scratch / "s/ssd-firmware.elf").string()));
    require_status(coffer({"inspect", scratch / "s"}), 0, {"Platform mine"});

    replace("s/state.json", R"("summary":")", R"("summary":"\u001b)");
    require_refusal(coffer({"inspect", scratch / "s"}), {"state.json", "damaged"});
}

TEST_CASE_METHOD(Folder, "a damaged folder is refused by file, and left alone") {
    require_status(run_in("s", store), 0);
    const std::string file = GENERATE(from_range(files)), path = "s/" + file;
    SECTION("cut short") {
        fs::resize_file(scratch / path, fs::file_size(scratch / path) / 2);
    }
    SECTION("missing") {
        fs::remove(scratch / path);
    }
    SECTION("of a later format") {
        if (file == "state.json")
            replace(path, "\"format\":1", "\"format\":2");
        else
            replace(path, "COFFERIM\2", "COFFERIM\3");
    }
    const Words before = contents("s");
    require_refusal(run_in("s", ""), {file});
    CHECK((contents("s") == before));
}

TEST_CASE_METHOD(Folder, "guarded state that was edited is refused") {
    require_status(run_in("s", store), 0);
    replace("s/chip.img", "buffered", "tampered");
    require_refusal(run_in("s", ""), {"chip.img", "not the file that was saved"});
}

TEST_CASE_METHOD(Folder, "an edited flash image is the simulated hardware's to judge") {
    const Words plain{"-p", "ssd-plain"};
    require_status(run_in("s", store, plain), 0);
    replace("s/flash.img", "buffered", "tampered");
    replace("s/flash.img", "on flash", "tampered");
    require_status(run_in("s",
                          "expect.fails(function() host.read(0, 1) end, 'Unrecovered Read Error') "
                          "expect.equal(host.read(8, 1):sub(1, 16), 'tamperedbuffered')",
                          plain),
                   0);
}

TEST_CASE_METHOD(Folder, "an earlier flash image shows a scenario old data, and fails a replay") {
    require_status(run_in("s", "host.write(0, ('a'):rep(4096)) host.shut_down()"), 0);
    const std::string earlier = scratch.read("s/flash.img");
    require_status(run_in("s", "host.write(0, ('b'):rep(4096)) host.shut_down()"), 0);
    scratch.write("s/flash.img", earlier);
    require_status(coffer({"replay", scratch.write("t.spc", "0,0,4096,r,0\n"), "-p", "fessd", "--set",
                           "ssd.capacity=64MiB", "--state", scratch / "s"}),
                   1, {"scoreboard"});
    require_status(run_in("s", "expect.equal(host.read(0, 8), ('a'):rep(4096))"), 0);
}

TEST_CASE_METHOD(Folder, "a replay does not prefill what the folder has stored") {
    require_status(run_in("s", store), 0);
    const auto runs = runs_of({"replay", scratch.write("t.spc", "0,0,16384,r,0\n"), "-p", "fessd", "--set",
                               "ssd.capacity=64MiB", "--state", scratch / "s"});
    CHECK(metric(runs[0], "io.verified_bytes") == 16384);
    require_status(run_in("s", recall + " assert(host.read(16, 1) ~= ('\\0'):rep(512))"), 0);
}

TEST_CASE_METHOD(Folder,
                 "after foreign firmware has had a drive with a block layer, a replay says what it could not verify") {
    const Words machine{"--set", "ssd.capacity=64MiB", "--state", scratch / "s"};
    Words boot{"boot", "-p", "nvme-crypt", "--host-firmware",
               assemble("li t0, 0x100000\n li t1, 0x5555\n sw t1, 0(t0)\n wfi")};
    Words replay{"replay", scratch.write("t.spc", "0,0,4096,r,0\n")};
    for (Words* command : {&boot, &replay})
        command->insert(command->end(), machine.begin(), machine.end());
    require_status(coffer(boot), 0);
    require_status(coffer(replay), 0, {"neither prefilled nor verified", "[nvme-crypt]"});
}

TEST_CASE_METHOD(Folder, "a drive that was stolen is still without its owner when it is opened again") {
    require_status(run_in("s", store + " attacker.steal()"), 0);
    require_status(run_in("s", "assert(owner.status().locked) owner.unlock() " + recall), 0);
}

TEST_CASE_METHOD(Folder, "a folder serves one run at a time") {
    require_status(run_in("s", store), 0);
    const int held = open((scratch / "s").c_str(), O_RDONLY);
    REQUIRE(flock(held, LOCK_SH) == 0);
    require_refusal(run_in("s", ""), {"another run"});
    close(held);
    require_status(run_in("s", recall), 0);
}

TEST_CASE_METHOD(Folder, "a drive that a fault has damaged is formatted in a later run, which is saved") {
    const Words in{"--state", scratch / "s", "--set", "ssd.capacity=256MiB"};
    require_status(run_on("dshield", store + " fault.hold_up('dshield', {share = 0.5})", in), 0);
    require_status(run_on("dshield", "expect.fails(function() host.read(0, 8) end, 'saved at a power cut')", in), 0);
    require_status(run_on("dshield", "host.wait(host.submit{opcode = 'format', nsid = 1}) " + store, in), 0);
    require_status(run_on("dshield", recall + "expect.equal(sim.stat('scoreboard.alarms'), 0)", in), 0);
}

TEST_CASE_METHOD(Folder, "a fault in persistent memory excuses the alarms of later runs, until it is formatted") {
    const std::string platform = GENERATE("fsencr", "imiv");
    const Words in{"--state", scratch / "s", "--set", "host.files.kdf_rounds=2"};
    const std::string write = "file.write('/a', 0, 'a file', 'pw') ";
    require_status(run_on(platform, write + "power.cycle() fault.flip('nvdimm', attacker.locate(0).counters)", in), 0);
    require_status(run_on(platform, "expect.fails(function() file.list('/') end, 'bus error')", in), 0);
    require_status(run_on(platform, "file.format() " + write, in), 0);
    require_status(run_on(platform, "expect.equal(file.read('/a', 0, 6, 'pw'), 'a file')", in), 0);
    CHECK(scratch.read("s/state.json").find(R"("excused_alarms":[])") != std::string::npos);
}
