// The checks can fail: each bug here goes unseen in ordinary use and is caught, and the product passes the same test.
#include "tests/platform/cli/program.hpp"

namespace coffer::test {
namespace {

namespace fs = std::filesystem;

class Planted : public Program {
public:
    static std::string image(const std::string& name) { return COFFER_GUESTS "/" + name + ".elf"; }

    /// Installs a program beside the product's firmware, and runs a scenario with this body.
    Finished run_installed(const fs::path& program, const fs::path& kernel, const std::string& body, Words options) {
        const fs::path root = scratch / "installed", firmware = root / "share/coffer/firmware";
        fs::remove_all(root);
        fs::create_directories(root / "bin");
        fs::create_directories(firmware);
        fs::copy_file(program, root / "bin/coffer");
        for (const fs::path& shipped : fs::directory_iterator(COFFER_FIRMWARE))
            fs::create_symlink(shipped.filename() == "kernel.elf" ? kernel : shipped, firmware / shipped.filename());
        const auto file = scratch.write("test.lua", "scenario { run = function()\n" + body + "\nend }");
        options.insert(options.begin(), {root / "bin/coffer", "run", file, "--out", scratch / "kept"});
        return execute(options);
    }
};

const fs::path own_kernel = COFFER_FIRMWARE "/kernel.elf";

TEST_CASE_METHOD(Planted, "the scoreboard catches SSD firmware that loses what it has acknowledged") {
    const auto [bug, buffer] = GENERATE(table<std::string, std::string>({
        {"early-acknowledgement", "acm"},
        {"early-free", "acm"},
        {"idle-flush", "volatile"},
    }));
    CAPTURE(bug);
    const std::string work = R"(
        local function work()
            for page = 0, 2 do host.write(8 * page, sim.random(4096)) end
            host.flush()
            sim.wait('10ms')
        end
        local function check() host.read(0, 24) end
    )";
    const std::string explore = work + "power.explore{work = work, check = check}";
    Words options{"--set", "ssd.buffer.kind=" + buffer};
    require_status(run(explore, options), 0);

    options.insert(options.end(), {"--ssd-firmware", image(bug)});
    require_status(run(work + "work() check() power.cut() power.on() check()", options), 0);
    require_status(run(explore, options), 1,
                   {"scoreboard: block ", "00 00 00 00 00 00 00 00 ... (zeros), instead of digest ", "(durable)",
                    "after a cut at point", "--ssd-firmware"});
}

TEST_CASE_METHOD(Planted, "an exploration catches SSD firmware that does not protect paired pages") {
    const std::string work = R"(
        local function work()
            for run = 0, 5 do host.write(32 * run, sim.random(16384)) end
            sim.wait('50ms')
        end
        local function check() host.read(0, 192) end
    )";
    const std::string explore = work + "power.explore{work = work, check = check}";
    Words options;
    for (const char* setting :
         {"capacity=6MiB", "ftl.spare=0.6", "ftl.slc_cache=0", "nand.channels=1", "nand.dies=1", "nand.planes=2",
          "nand.page_size=8KiB", "nand.pages_per_block=9", "buffer.idle_after=2ms"})
        options.insert(options.end(), {"--set", std::string("ssd.") + setting});
    require_status(run_on("tlc-plain", explore, options), 0);

    options.insert(options.end(), {"--ssd-firmware", image("unpaired-pages")});
    require_status(run_on("tlc-plain", work + "work() power.cycle() check()", options), 0);
    require_status(run_on("tlc-plain", explore, options), 1, {"Unrecovered Read Error", "after a cut at point"});
}

TEST_CASE_METHOD(Planted, "an exploration catches a kernel that omits a fence in psync") {
    const std::string work = R"(
        pmo.create('object', 4096, 'key')
        local object, data = pmo.attach('object', 'key'), sim.random(64)
        local function work() object:store(0, data) object:psync() end
        local function check()
            local found = pmo.attach('object', 'key'):load(0, 64)
            assert(found == data or found == ('\0'):rep(64))
        end
    )";
    const std::string explore = work + "power.explore{work = work, check = check, one_in = 64, unfenced_one_in = 1}";
    Words options{"-p", "loapp-sp"};
    for (const char* setting :
         {"host.harts=1", "host.files.kdf_rounds=2", "host.cache.l3.size=512KiB", "nvdimm.capacity=16MiB"})
        options.insert(options.end(), {"--set", setting});
    require_status(run_installed(COFFER_PROGRAM, own_kernel, explore, options), 0);
    const std::string kernel = image("unfenced-psync");
    require_status(run_installed(COFFER_PROGRAM, kernel, work + "work() power.cut() power.on() check()", options), 0);
    require_status(run_installed(COFFER_PROGRAM, kernel, explore, options), 1, {"after a cut at point"});
}

TEST_CASE_METHOD(Planted, "an exploration catches an undo log that lacks its fence or its clean, and repeats the cut") {
    const std::string bug = GENERATE("unfenced-undo-log", "uncleaned-undo-log");
    const std::string timing = GENERATE("lt", "at");
    CAPTURE(bug, timing);
    const auto run_with = [&](const std::string& program, const std::string& body) {
        return run_on("nvm-bmt", "local program = '" + program + R"('
            host.exec(program, 'create', 16)
            local function work() host.exec(program, 'run', 1) end
            local function check() host.exec(program, 'check') end
        )" + body,
                      {"--timing", timing});
    };
    const std::string explore = "power.explore{work = work, check = check}";
    require_status(run_with("arrswp", explore), 0);
    require_status(run_with(image(bug), "work() power.cycle() check()"), 0);
    const Finished failed = run_with(image(bug), explore);
    require_status(failed, 1, {"after a cut at point"});
    CHECK(after("FAILED", shell(after("repeat: ", failed))) == after("FAILED", failed));
}

TEST_CASE_METHOD(Planted, "a replay of the whole module catches an engine that skips the root check") {
    const std::string honest = R"(
        local function write(word) pmem.store(0, word) pmem.persist(0, 3) power.cut() end
        write('old')
        local earlier = attacker.snapshot('nvdimm')
        power.on()
        write('new')
    )";
    const std::string attack = honest + R"(
        attacker.restore(earlier)
        power.on()
        local accepted, found = pcall(pmem.load, 0, 3)
        assert(not accepted, 'the replay gave ' .. found)
        assert(found:find('bus error')))";
    const Words options{"-p", "nvm-bmt"};
    require_status(run_installed(COFFER_PROGRAM, own_kernel, attack, options), 0);
    require_status(
        run_installed(COFFER_ROOTLESS, own_kernel, honest + "power.on() expect.equal(pmem.load(0, 3), 'new')", options),
        0);
    require_status(run_installed(COFFER_ROOTLESS, own_kernel, attack, options), 1, {"the replay gave old"});
}

} // namespace
} // namespace coffer::test
