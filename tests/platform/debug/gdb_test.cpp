#include "tests/platform/debug/debuggee.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include <cstdio>
#include <sys/wait.h>

namespace coffer::test {
namespace {

/// Coffer in the background, waiting for GDB on ports of its own choice.
struct Debugged : Debuggee {
    void start(const Words& arguments) {
        std::string command = "exec timeout 60 '" COFFER_PROGRAM "'";
        for (const std::string& word : arguments)
            command += " '" + word + "'";
        coffer_.reset(popen((command + " --gdb 0 2>&1 </dev/null").c_str(), "r"));
    }
    void start_guest(const std::string& source, Words options = {}) {
        options.insert(options.begin(), {"boot", "--host-firmware", compile(source)});
        start(options);
    }
    Words scenario(const std::string& body, const std::string& platform = "fessd") const {
        const std::string size = platform == "fessd" ? "set = {['ssd.capacity'] = '64MiB'}, " : "";
        return {"run", scratch.write("test.lua", "scenario { " + size + "run = function()\n" + body + "\nend }"), "-p",
                platform};
    }

    /// The command that Coffer has suggested for a chip, with these after it.
    std::string command_for(const std::string& chip, const Words& commands) {
        const std::string label = "  " + chip + ": ";
        while (output_.find(label) == std::string::npos && read_line()) {
        }
        require_in_order(output_, {label, "127.0.0.1:"});
        const std::size_t first = output_.find(label) + label.size();
        std::string command = "timeout 60 " + output_.substr(first, output_.find('\n', first) - first) + " -nx -batch";
        for (const std::string& each : commands)
            command += " -ex '" + each + "'";
        return command;
    }
    std::string gdb(const std::string& chip, const Words& commands) {
        return execute({"sh", "-c", command_for(chip, commands)}).output;
    }

    Finished finish() {
        while (read_line()) {
        }
        const int status = pclose(coffer_.release());
        return {WEXITSTATUS(status), output_};
    }

private:
    bool read_line() {
        std::array<char, 4096> line{};
        const bool has_more = std::fgets(line.data(), line.size(), coffer_.get()) != nullptr;
        output_ += line.data();
        return has_more;
    }

    std::unique_ptr<std::FILE, int (*)(std::FILE*)> coffer_{nullptr, pclose};
    std::string output_;
};

TEST_CASE_METHOD(Debugged, "next steps over a call while other harts run through the same code") {
    start_guest(R"(volatile long counters[4];
        void work(long hart, int rounds) { while (rounds--) ++counters[hart]; }
        int main(long hart) { for (int round = 0; round < 200; ++round) {
            work(hart, 5000 + 3000 * hart);
            work(hart, 20000 / (hart + 1));
            work(hart, 7000);
        } })",
                {"--set", "host.harts=4"});
    const std::string answer = gdb("host", {"tbreak guest.c:4 thread 1", "continue", "next", "next", "kill"});
    require_in_order(answer, {"4\t", "5\t", "6\t"});
    CHECK_THAT(answer, !ContainsSubstring("SIGTRAP"));
    finish();
}

TEST_CASE_METHOD(Debugged, "GDB breaks, watches, calls, and reads and writes registers and memory on the host") {
    start_guest(R"(volatile int written, read = 5, both, status = 1;
        double scale(double x) { return 2 * x; }
        int main(void) {
            written = scale(1.5);
            both = read;
            __atomic_fetch_add(&both, 1, __ATOMIC_RELAXED);
            return status + written;
        })",
                {"-p", GENERATE("ssd-plain", "dshield"), "--set", "host.harts=1"});
    require_in_order(gdb("host", {"break *scale",
                                  "continue",
                                  "print $fa0.double",
                                  "set $fa0.double = 10",
                                  "set $mscratch = 0x1234",
                                  "maintenance flush register-cache",
                                  "print/x $mscratch",
                                  "print $priv",
                                  "delete",
                                  "watch written",
                                  "continue",
                                  "delete",
                                  "rwatch read",
                                  "continue",
                                  "delete",
                                  "next",
                                  "awatch both",
                                  "continue",
                                  "delete",
                                  "print scale(4)",
                                  "print *(int*)8",
                                  "set status = 3",
                                  "continue"}),
                     {"Breakpoint 1, scale", "= 1.5", "= 0x1234", "= 3", "Old value = 0\nNew value = 20", "Value = 5",
                      "Old value = 5\nNew value = 6", "= 8", "Cannot access memory at address 0x8",
                      "exited with code 027"});
    require_status(finish(), 23);
}

TEST_CASE_METHOD(Debugged, "a step takes no interrupt, and a breakpoint leaves the code alone") {
    start_guest(R"(volatile int ticks, first;
        __attribute__((interrupt, aligned(4))) void tick(void) { ++ticks; __asm__("csrw mie, zero"); }
        int main(void) {
            *(volatile long*)0x2004000 = 0;
            __asm__("csrw mtvec, %0; csrw mie, %1" : : "r"(tick), "r"(0x80));
            __asm__("csrsi mstatus, 8");
            first = *(volatile short*)tick;
            __asm__("csrci mstatus, 8");
            return ticks;
        })");
    require_in_order(gdb("host", {"print *(short*)tick", "break 6", "break *tick", "continue", "step", "step",
                                  "print ticks", "print first == $1", "print/x $mip", "continue", "continue"}),
                     {"Breakpoint 1, main", "\n7\t", "\n8\t", "$2 = 0", "$3 = 1", "$4 = 0x80", "Breakpoint 2, tick",
                      "exited with code 01"});
    require_status(finish(), 1);
}

TEST_CASE_METHOD(Debugged, "harts are threads, and none slips past a breakpoint") {
    start_guest(R"(int arrived;
        void meet(long hart) { __atomic_fetch_add(&arrived, 1, __ATOMIC_RELAXED); }
        int main(long hart) { meet(hart); while (*(volatile int*)&arrived < 3) {} return 0; })",
                {"--set", "host.harts=3"});
    const std::string answer =
        gdb("host", {"break meet", "continue", "info threads", "continue", "continue", "continue"});
    for (const char* part : {"(host.hart_2", "meet (hart=0)", "meet (hart=1)", "meet (hart=2)", "exited normally"})
        CHECK_THAT(answer, ContainsSubstring(part));
    require_status(finish(), 0);
}

TEST_CASE_METHOD(Debugged, "Ctrl-C stops a guest that spins or sleeps, and changed code runs") {
    start_guest(std::string("void stay(void) { ") + GENERATE("", "__asm__(\"wfi\");") + R"( }
        int main(void) { for (;;) stay(); })",
                {"--set", "sim.watchdog=24h"});
    require_in_order(gdb("host", {"tbreak stay", "continue",
                                  "python gdb.events.cont.connect(lambda _: once and gdb.post_event(once.pop()))",
                                  "python once = [lambda: gdb.execute(\"interrupt\")]", "continue",
                                  "set *(int*)stay = 0", "jump *stay", "kill"}),
                     {"received signal SIGINT", "illegal instruction", "received signal SIGILL", "killed"});
    require_status(finish(), 1);
}

TEST_CASE_METHOD(Debugged, "GDB stays with the SSD's core across cuts, not in their copies, and changes no result") {
    Words command = scenario(R"(
        power.explore{work = function() host.write(0, string.rep('a', 512)) end, check = function() host.read(0, 1) end}
        power.cut_at{symbol = 'buffer_read'}
        expect.fails(function() host.read(0, 1) end, 'the power was cut')
        power.on()
        host.read(77, 1))");
    const boost::json::array alone = runs_of(command);
    command.insert(command.end(), {"--json", scratch / "debugged.json"});
    start(command);
    require_in_order(gdb("ssd", {"break *buffer_read", "break hardware_start", "continue", "continue", "continue",
                                 "continue", "print access->page", "backtrace", "next", "next",
                                 "watch cores[0].core.current", "continue", "monitor status", "delete", "continue"}),
                     {"Breakpoint 2, hardware_start", "Breakpoint 1, buffer_read", "Breakpoint 2, hardware_start",
                      "Breakpoint 1, buffer_read", "$1 = 9", "io_execute", "New value", "host.hart_0 ",
                      "exited normally"});
    require_status(finish(), 0);
    CHECK(serialize(boost::json::parse(scratch.read("debugged.json")).at("runs")) == serialize(alone));
}

TEST_CASE_METHOD(Debugged, "each of a drive's cores is a thread in GDB") {
    Words command = scenario("host.write(0, string.rep('a', 512))");
    command.insert(command.end(), {"--set", "ssd.cores=2"});
    start(command);
    require_in_order(gdb("ssd", {"break io_execute", "break slot_commit", "continue", "continue", "info threads",
                                 "backtrace", "detach"}),
                     {"Thread 1 hit Breakpoint 1", "Thread 2 hit Breakpoint 2", "ssd.core1", "io_execute"});
    require_status(finish(), 0);
}

TEST_CASE_METHOD(Debugged, "two GDBs have an address space each, and the machine stands while either has it stopped") {
    start(scenario("host.read(0, 1)"));
    const std::string inner =
        scratch.write("inner.sh", command_for("host", {"monitor status", "x/gx 0x80000020", "detach"}));
    const std::string answer = gdb("ssd", {"break io_execute", "continue", "monitor status", "x/gx 0x80000020",
                                           "shell sh " + inner, "monitor status", "detach"});
    require_status(finish(), 0);
    const std::size_t end = answer.find(" ns, power on"), first = answer.rfind('\n', end);
    const std::string time = answer.substr(first, end - first) + " ns";
    require_in_order(answer, {time, time, time});
    const auto word_after = [&](std::size_t at) { return answer.substr(answer.find('\t', at), 19); };
    CHECK(word_after(answer.find("0x80000020 <")) != word_after(answer.rfind("0x80000020 <")));
}

TEST_CASE_METHOD(Debugged, "GDB sees a user program through its page tables") {
    start(scenario("file.format() pcall(host.exec, 'exercise', 'fault', 'load')", "dax-plain"));
    require_in_order(gdb("host", {"add-symbol-file " + std::string(COFFER_FIRMWARE) + "/kernel.elf",
                                  "add-symbol-file " + std::string(COFFER_FIRMWARE) + "/exercise.elf",
                                  "break process_start", "continue", "continue", "print $priv", "delete",
                                  "break *make_fault", "continue", "print $priv", "print kind", "backtrace", "detach"}),
                     {"$1 = 1", "$2 = 0", "\"load\"", "in main"});
    require_status(finish(), 0);
}

TEST_CASE_METHOD(Debugged, "a trap with no handler and the watchdog stop in GDB, where they happened") {
    const auto [statement, report, signal] = GENERATE(table<std::string, std::string, std::string>(
        {{"*(volatile int*)8 = 0;", "store access fault", "SIGSEGV"}, {"for (;;) {}", "watchdog", "SIGABRT"}}));
    start_guest("void fail(int why) { " + statement + " }\n int main(void) { fail(42); }",
                {"--set", "sim.watchdog=10ms"});
    require_in_order(gdb("host", {"continue", "backtrace", "continue"}),
                     {report, signal, "fail (why=42)", "in main ()", "exited with code 01"});
    require_status(finish(), 1, {report});
}

TEST_CASE_METHOD(Debugged, "a run goes on without a GDB that has gone, and ends if that kills it") {
    const auto [last, status, message] = GENERATE(table<std::string, int, std::string>(
        {{"disconnect", 0, "connection to GDB is lost"}, {"kill", 1, "killed from GDB"}}));
    start(scenario("host.read(0, 1) host.read(0, 1)"));
    gdb("ssd", {"set breakpoint always-inserted on", "break io_execute", "continue", last});
    require_status(finish(), status, {message});
}

TEST_CASE_METHOD(Debugged, "a bad port, one that is in use, and several runs are refused") {
    for (const char* port : {"", "gdb", "65536", "127.0.0.1:", "-1"})
        require_refusal(run("", {"--gdb", port}), {"--gdb"});
    require_refusal(run("", {"--gdb", "0", "-p", "fessd,ssd-plain"}), {"--gdb serves one run", "-p"});

    start(scenario(""));
    const std::string command = command_for("host", {});
    const std::size_t first = command.find("127.0.0.1:");
    require_refusal(run("", {"--gdb", command.substr(first, command.find('\'', first) - first)}),
                    {"cannot listen", "in use"});
    gdb("host", {});
    require_status(finish(), 0);
}

} // namespace
} // namespace coffer::test
