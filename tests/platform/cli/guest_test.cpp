#include "tests/platform/cli/program.hpp"

#include <cstring>

using namespace coffer::test;

namespace {

/// Prompts, and answers each letter with its capital. '.' ends with status 7, and '!' restarts.
const std::string echo = R"(
        li s0, 0x10000000
        li s1, 0x100000
        li t0, '>'
        sb t0, 0(s0)
    next:
        lbu t0, 5(s0)
        andi t0, t0, 1
        beqz t0, next
        lbu t0, 0(s0)
        li t1, '.'
        li t2, 0x73333
        beq t0, t1, tell
        li t1, '!'
        li t2, 0x7777
        beq t0, t1, tell
        xori t0, t0, 0x20
        sb t0, 0(s0)
        j next
    tell:
        sw t2, 0(s1)
    1:  wfi
        j 1b)";

/// Prints the start of what follows it at 2 MiB, and the 8 KiB that end at the device tree and the tree itself.
const std::string dump = R"(
        li s0, 0x10000000
        li a2, 0x80200000
        addi a3, a2, 8
        jal print
        li t0, 8192
        sub a2, a1, t0
        add a3, a1, t0
        jal print
        li t0, 0x100000
        li t1, 0x5555
        sw t1, 0(t0)
    1:  j 1b
    print:
        lbu t0, 0(a2)
        sb t0, 0(s0)
        addi a2, a2, 1
        bne a2, a3, print
        ret)";

std::string linux_image(std::uint64_t extent) {
    std::string image = "a kernel" + std::string(56, '\0');
    std::memcpy(&image[16], &extent, sizeof extent);
    return image.replace(56, 4, "RSC\x05");
}

struct Guest : Program {
    Finished with_echo(const std::string& body, const Words& options = {}) const {
        return run("local function boot() host.boot { firmware = '" + assemble(echo) + "' } end\n" + body, options);
    }
    Finished boot_dump(Words options) const {
        options.insert(options.begin(), {"boot", "--host-firmware", assemble(dump)});
        return coffer(options);
    }
};

} // namespace

TEST_CASE_METHOD(Guest, "a scenario boots firmware, talks to it through a restart, and gets the agent back") {
    require_status(with_echo(R"(
        local data = sim.random(512)
        host.write(5, data)
        boot()
        console.type('abc')
        expect.equal(console.wait('B'), '>AB')
        console.type('d!')
        expect.equal(console.wait('>'), 'CD>')
        console.type('e.')
        expect.equal({ console.wait_for_end() }, { 7, 'E' })
        expect.fails(function() console.type('f') end, 'the power is off')
        power.on()
        expect.equal(host.read(5, 1), data))",
                             {"-p", "ssd-plain", "--timing", GENERATE("lt", "at")}),
                   0);
}

TEST_CASE_METHOD(Guest, "a wait for text that does not come says what did") {
    require_status(with_echo("boot() console.type('ab') console.wait('Z', '1ms')"), 1, {"ran out of time", ">AB"});
    require_status(with_echo("boot() console.type('a.') console.wait('Z')"), 1, {"ended with status 7", ">A"});
    require_status(with_echo("boot() console.wait('Z')", {"--set", "sim.watchdog=10ms", "--timing", "lt"}), 1,
                   {"watchdog", "it last printed:\n>"});
    require_status(with_echo("power.cut_at { after = '1ms' } boot() console.wait('>') console.wait('Z')"), 1,
                   {"the power was cut"});
}

TEST_CASE_METHOD(Guest, "a guest that prints and sleeps for ever is stopped before simulated time overflows") {
    const std::string sleeper = assemble(R"(
            bnez a0, 2f; li t0, 0x80; csrw mie, t0; li s0, 0x2004000; li s1, 0x10000000; li s2, 500000000000
        1:  rdtime t0; add t0, t0, s2; sd t0, (s0); wfi; sb s0, (s1); j 1b
        2:  wfi)");
    require_status(run("host.boot { firmware = '" + sleeper + "' } console.wait_for_end()",
                       {"-p", "ssd-plain", "--set", "sim.watchdog=24h"}),
                   1, {"over 100 days"});
}

TEST_CASE_METHOD(Guest, "the agent and a guest do not have the host together") {
    require_refusal(with_echo("boot() host.read(0, 1)"), {"bring the agent back"});
    require_refusal(with_echo("boot() power.cut() power.on() console.type('a')"), {"call host.boot"});
}

TEST_CASE_METHOD(Guest, "boot lays out a kernel, its initramfs with added files, and its command line") {
    const std::string initrd = scratch.write("initrd", "first archive");
    require_status(execute({"gzip", initrd}), 0);
    const Finished finished = boot_dump({"--kernel", scratch.write("Image", linux_image(4096)), "--initrd",
                                         initrd + ".gz", "--append", "root=/dev/nvme0n1 quiet", "--add-file",
                                         "/opt/my tool=" + scratch.write("tool", "its bytes").string()});
    require_status(finished, 0, {"a kernel", "root=/dev/nvme0n1 quiet", "linux,initrd-end"});
    const std::size_t start = finished.output.find("first archive");
    REQUIRE(start == 8 + 4096);
    const std::string added = finished.output.substr(start + 16, 4096 - 16);
    CHECK(execute({"cpio", "--quiet", "--list"}, added).output == "opt\nopt/my tool\n");
    CHECK(execute({"cpio", "--quiet", "--extract", "--to-stdout"}, added).output == "its bytes");
}

TEST_CASE_METHOD(Guest, "a guest's device tree has entropy, which follows from the seed") {
    const auto seeded = [&](const std::string& seed) {
        const Finished finished = boot_dump({"--kernel", scratch.write("Image", linux_image(4096)), "--seed", seed});
        require_status(finished, 0, {"rng-seed"});
        return finished.output;
    };
    CHECK(seeded("1") == seeded("1"));
    CHECK(seeded("1") != seeded("2"));
}

TEST_CASE_METHOD(Guest, "for a guest with a kernel, a fence alone makes a store to persistent memory durable") {
    const std::string firmware = assemble(R"(
        li t0, 0x2000000000
        li t1, 'x'
        sb t1, 0(t0)
        fence ow, ow
        sb t1, 64(t0)
        li t0, 0x10000000
        sb t1, 0(t0)
    1:  j 1b)");
    const auto finds = [&](const std::string& kernel, const std::string& first) {
        return run_on("imiv", "host.boot{firmware = '" + firmware + "', " + kernel + "} console.wait('x') " +
                                  "power.cycle() expect.equal(pmem.load(0, 65), '" + first + "' .. ('\\0'):rep(64))");
    };
    require_status(finds("kernel = '" + scratch.write("Image", linux_image(4096)).string() + "'", "x"), 0);
    require_status(finds("", "\\0"), 0);
}

TEST_CASE_METHOD(Guest, "an added file leaves the folders and links that the initramfs has as they are") {
    require_status(execute({"sh", "-ec",
                            "cd \"$0\"; mkdir -p root/usr/bin; cd root; ln -s usr/bin bin; echo text >init; "
                            "find . | cpio --quiet -o -H newc >../initrd",
                            scratch / ""}),
                   0);
    const auto adding = [&](const std::string& place) {
        return boot_dump({"--kernel", scratch.write("Image", linux_image(4096)), "--initrd", scratch / "initrd",
                          "--add-file", place + "=" + scratch.write("tool", "its bytes").string()});
    };
    const Finished finished = adding("/bin/new/tool");
    require_status(finished, 0);
    const std::string added = finished.output.substr(finished.output.find("070701") + scratch.read("initrd").size());
    CHECK(execute({"cpio", "--quiet", "--list"}, added).output == "bin/new\nbin/new/tool\n");
    require_refusal(adding("/init/tool"), {"/init is a file"});
    require_refusal(adding("/usr/bin"), {"like /usr/bin/program"});
}

TEST_CASE_METHOD(Guest, "boot says when the guest's output has nowhere to go, or its input has ended") {
    require_refusal(
        execute({"sh", "-c", R"("$0" boot --host-firmware "$1" >/dev/full)", COFFER_PROGRAM, assemble(echo)}, "a."),
        {"standard output cannot be written"});
    const std::string sleeper = assemble("li s0, 0x10000000\n li t0, 1\n sb t0, 1(s0)\n 1: wfi\n j 1b");
    require_status(coffer({"boot", "--host-firmware", sleeper, "--set", "sim.watchdog=10ms"}), 1,
                   {"waits for input, which has ended"});
}

TEST_CASE_METHOD(Guest, "boot refuses what cannot be a kernel, or does not fit") {
    const std::string image = scratch.write("Image", linux_image(4096));
    require_refusal(boot_dump({"--kernel", "/bin/true"}), {"/bin/true", "not vmlinux"});
    require_refusal(boot_dump({"--kernel", scratch / "absent"}), {"absent"});
    require_refusal(boot_dump({"--kernel", scratch / ""}), {"no file that can be read"});
    require_refusal(boot_dump({"--kernel", scratch.write("big", linux_image(~0ULL))}), {"raise host.ram.size"});
    require_refusal(boot_dump({"--kernel", image, "--initrd", scratch.write("empty", "")}), {"empty: it is empty"});
    require_refusal(boot_dump({"--kernel", image, "--append", std::string(1024, 'x')}), {"at most 1023"});
    require_refusal(boot_dump({"--kernel", image, "--add-file", "tool=" + image}), {"like /bin/program"});
    require_refusal(boot_dump({"--kernel", image, "--json", image}), {"something else"});
}

TEST_CASE_METHOD(Guest, "the scenarios for Linux are skipped, with the reason, until it has been built") {
    const Finished finished = execute({"env", "XDG_CACHE_HOME=" + (scratch / "cache").string(), COFFER_PROGRAM, "run",
                                       std::string(COFFER_SOURCE) + "/scenarios/linux", "--timing", "lt"});
    require_status(finished, 0, {"Linux has not been built; run ./dev linux", "\n0 passed, 0 failed"});
}
