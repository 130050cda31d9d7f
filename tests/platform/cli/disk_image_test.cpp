#include "tests/platform/cli/program.hpp"

using namespace coffer::test;

namespace {

struct Images : Program {
    const std::string secret = "plaintext in the middle of an image";
    /// With holes that are whole pieces, and an end that is not.
    const std::string contents =
        std::string(300'000, '\0') + secret + std::string((1 << 20) + 512 - 300'000 - secret.size(), '\0');
    const std::string image = scratch.write("disk.img", contents), state = scratch / "state", out = scratch / "out.img";

    Finished import(const std::string& file, const std::string& platform = "ssd-plain") const {
        return coffer({"import", file, "--state", state, "-p", platform, "--set", "ssd.capacity=64MiB"});
    }
    Finished export_to(const std::string& file, const std::string& size = "1049088") const {
        return coffer({"export", file, "--state-from", state, "--size", size, "--set", "ssd.capacity=64MiB"});
    }
};

} // namespace

TEST_CASE_METHOD(Images, "an image goes through a platform's protection, over older data, and comes back the same") {
    const std::string platform = GENERATE("ssd-plain", "ssd-encrypted", "nvme-crypt-integrity", "dshield-pro");
    require_status(import(scratch.write("older.img", std::string(256 << 10, 'x')), platform), 0);
    require_status(import(image, platform), 0);
    CHECK((scratch.read("state/flash.img").find(secret) != std::string::npos) == (platform == "ssd-plain"));
    require_status(export_to(out), 0);
    CHECK((scratch.read("out.img") == contents));
}

TEST_CASE_METHOD(Images, "an image that cannot be a disk's is refused, and the drive keeps what it had") {
    require_status(import(image), 0);
    require_refusal(import(scratch.write("odd.img", "short")), {"odd.img", "512-byte blocks"});
    require_refusal(import(scratch.write("a.qcow2", "QFI\xfb" + std::string(508, 0))), {"qcow2", "raw image"});
    require_refusal(import(scratch / "absent.img"), {"absent.img"});
    std::filesystem::resize_file(scratch.write("huge.img", ""), 1ULL << 40);
    require_refusal(import(scratch / "huge.img"), {"ssd.capacity"});
    require_refusal(coffer({"import", image}), {"--state"});
    require_refusal(coffer({"import", image, "--state", scratch / "other", "-p", "imiv"}), {"has a drive"});
    require_refusal(export_to(state + "/flash.img"), {"something else"});
    require_refusal(export_to(out, "1GiB"), {"ssd.capacity"});
    require_refusal(coffer({"export", out, "--state-from", state}), {"--size"});
    require_status(export_to(out), 0);
    CHECK((scratch.read("out.img") == contents));
}

TEST_CASE_METHOD(Images, "an export keeps a private file private") {
    using std::filesystem::perms;
    require_status(import(image), 0);
    std::filesystem::permissions(scratch.write("out.img", "earlier"), perms::owner_read | perms::owner_write);
    require_status(export_to(out), 0);
    CHECK(std::filesystem::status(out).permissions() == (perms::owner_read | perms::owner_write));
}

TEST_CASE_METHOD(Images, "an export that meets a tampered block leaves the file as it was") {
    scratch.write("out.img", "earlier");
    require_status(run("host.import('disk.img') host.shut_down() power.cut() attacker.erase('flash') power.on()\n"
                       "host.export('" +
                           out + "', '1MiB')",
                       {"-p", "dshield"}),
                   1, {"read of"});
    CHECK(scratch.read("out.img") == "earlier");
    CHECK(execute({"find", scratch / "", "-name", "out.img.*"}).output.empty());
}
