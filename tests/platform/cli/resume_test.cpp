#include "tests/platform/cli/program.hpp"

namespace coffer::test {
namespace {

/// Each run leaves a line in made.txt. It spells that name with an empty variable, or the file would be an input.
struct Resuming : Program {
    Resuming() {
        write_scenario("");
        scratch.write("made.txt", "");
    }

    void write_scenario(const std::string& more) const {
        scratch.write("it.lua", R"(
            scenario {
              platforms = { "ssd-plain", "fessd" },
              set = { ["ssd.capacity"] = "64MiB" },
              sweep = { ["ssd.aes.latency"] = { "1us", "2us" } },
              run = function(platform)
                print(math.random(1000))
                host.fio { rw = "randwrite", bs = "4k", size = "64k" }
                )" + more + R"(
                os.execute("echo >>made$NOTHING.txt")
              end,
              compare = function(runs)
                local row = report.table { title = "Times", columns = { "mean" } }
                for _, run in ipairs(runs) do row(run.platform, { mean = run.metrics["io.mean_ns"] }) end
              end,
            })");
    }

    /// Returns how many of the runs it made.
    std::size_t resume(const std::string& before = "", const std::string& options = "", int status = 0) const {
        scratch.write("made.txt", "");
        require_status(shell(before + " coffer run it.lua -j 1 --resume kept --json resumed.json " + options), status);
        return scratch.read("made.txt").size();
    }
};

TEST_CASE_METHOD(Resuming, "a command that was killed goes on where it was, and writes what an unbroken one does") {
    // The third run kills the process that gathers the results, which is its parent.
    write_scenario(R"(os.execute("test $(cat made$NOTHING.txt | wc -l) = ${DIE_AT:-9} && kill -9 " ..
                                 "$(cut -d' ' -f4 /proc/$PPID/stat) && sleep 10"))");
    const std::string outputs = "--junit r.xml --csv r.csv --report r.html";
    const Finished unbroken = shell("coffer run it.lua -j 1 --json unbroken.json " + outputs + " && cat r.*");
    require_status(unbroken, 0);
    CHECK(resume("DIE_AT=2", "", 128 + 9) == 2);
    CHECK(resume("", outputs) == 2);
    CHECK(scratch.read("resumed.json") == scratch.read("unbroken.json"));
    CHECK(resume() == 0);
    CHECK(shell("coffer run it.lua --resume kept " + outputs + " 2>said && cat r.*").output == unbroken.output);
    CHECK(scratch.read("said") == "4 of the 4 runs have been made already\n");
}

TEST_CASE_METHOD(Resuming, "a run is kept only for the same options, script and program") {
    CHECK(resume() == 4);
    CHECK(resume("", "--seed 2") == 4);
    CHECK(resume("", "--timing lt") == 4);
    CHECK(resume("", "--set ssd.clock=1GHz") == 4);
    CHECK(resume("", "--time-limit 10s") == 0);
    CHECK(resume("cp -r " COFFER_FIRMWARE "/../.. share; mkdir bin; cp " COFFER_PROGRAM " bin; echo >>bin/coffer;"
                 "coffer() { bin/coffer \"$@\"; };") == 4);
    write_scenario("-- Edited");
    CHECK(resume() == 4);
}

TEST_CASE_METHOD(Resuming, "a run is made again when the image that it put in persistent memory has changed") {
    scratch.write("it.lua", R"(
        scenario {
          platforms = { "nvm-plain" },
          run = function()
            pmem.import("image")
            os.execute("echo >>made$NOTHING.txt")
          end,
        })");
    scratch.write("image", "old");
    CHECK(resume() == 1);
    CHECK(resume() == 0);
    scratch.write("image", "new");
    CHECK(resume() == 1);
}

TEST_CASE_METHOD(Resuming, "a run is made again when a file or a variable that it read has changed") {
    write_scenario(R"(local scrap = os.tmpname()
                      io.open(scrap):close()
                      os.remove(scrap)
                      if platform == "fessd" then
                        print(os.getenv("SIZE"), io.open("absent"), io.lines("data")())
                        loadfile("module.lua")()
                        os.execute("cat 'named' >/dev/null")
                        host.replay("trace.spc")
                      end)");
    for (const char* file : {"data", "module.lua", "named"})
        scratch.write(file, "");
    scratch.write("trace.spc", "0,8,4096,w,0.1\n");
    CHECK(resume() == 4);
    CHECK(resume("touch data; UNREAD=1") == 0);
    for (const char* change : {"echo >data;", "echo >module.lua;", "echo >named;", "touch absent;",
                               "echo 0,16,4096,w,0.2 >>trace.spc;", "SIZE=1"}) {
        CAPTURE(change);
        CHECK(resume(change) == 2);
    }
}

TEST_CASE_METHOD(Resuming, "a run that calls the simulator, as the studies in the guest do, is kept") {
    write_scenario("local path = '" COFFER_SOURCE "/scenarios/debian/_rig.lua'"
                   R"(local rig = loadfile(path)("_rig", path)
                      assert(rig.outside(rig.coffer(), "list")))");
    CHECK(resume() == 4);
    CHECK(resume() == 0);
}

TEST_CASE_METHOD(Resuming, "a run that failed is made again, and so is one whose file is damaged") {
    write_scenario(R"(if platform == "fessd" then os.execute("echo >>made$NOTHING.txt") error("no") end)");
    CHECK(resume("", "", 1) == 4);
    CHECK(resume("", "", 1) == 2);
    CHECK(resume("sed -i s/passed/Passed/ kept/*;", "", 1) == 4);
    CHECK(resume("truncate -s 64 kept/*;", "", 1) == 4);
    require_refusal(shell("coffer run it.lua --resume it.lua"), {"--resume it.lua", "name a folder"});
    require_refusal(shell("coffer run it.lua --resume kept --trace t.json"), {"--resume keeps only results"});
}

} // namespace
} // namespace coffer::test
