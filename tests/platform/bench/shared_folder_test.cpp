#include "models/kit/error.hpp"
#include "models/kit/random.hpp"
#include "platform/bench/guest/shared_folder.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

#include <fcntl.h>

namespace coffer::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
constexpr std::uint64_t root = bench::FolderTree::root;

template <typename T>
std::string raw(const T& value) {
    return std::string(text_of(bytes_of(value)));
}

/// A folder with a file and two links that lead out of it, to a secret beside it.
struct Served {
    explicit Served(bool is_writable = true) {
        fs::create_directory(scratch / "share");
        scratch.write("secret", "secret");
        scratch.write("share/file", "contents");
        fs::create_symlink("../secret", scratch / "share/link");
        fs::create_symlink("..", scratch / "share/up");
        folder.emplace(scratch / "share", is_writable, [] { return 77s; });
    }

    /// Returns errno, and leaves the rest of the answer in `body`.
    int ask(std::uint32_t opcode, std::uint64_t node, const std::string& arguments = "") {
        const std::string request = raw(fuse_in_header{.opcode = opcode, .nodeid = node}) + arguments;
        body = text_of(folder->serve(view_of(request), 4096));
        const int error = -answered<fuse_out_header>().error;
        body.erase(0, sizeof(fuse_out_header));
        return error;
    }
    template <typename T>
    T answered(std::size_t offset = 0) const {
        T value;
        REQUIRE(body.size() >= offset + sizeof value);
        std::memcpy(&value, &body[offset], sizeof value);
        return value;
    }
    std::uint64_t look_up(std::uint64_t parent, const std::string& name) {
        REQUIRE(ask(FUSE_LOOKUP, parent, name + '\0') == 0);
        return answered<fuse_entry_out>().nodeid;
    }
    std::string read(std::uint64_t node) {
        REQUIRE(ask(FUSE_OPEN, node, raw(fuse_open_in{O_RDONLY})) == 0);
        REQUIRE(ask(FUSE_READ, node, raw(fuse_read_in{.fh = answered<fuse_open_out>().fh, .size = 100})) == 0);
        return body;
    }

    Scratch scratch;
    std::optional<bench::SharedFolder> folder;
    std::string body;
};

TEST_CASE_METHOD(Served, "a file of the shared folder keeps its number when its folder is renamed") {
    REQUIRE(ask(FUSE_MKDIR, root, raw(fuse_mkdir_in{0755}) + "a\0"s) == 0);
    const std::uint64_t parent = answered<fuse_entry_out>().nodeid;
    REQUIRE(ask(FUSE_CREATE, parent, raw(fuse_create_in{.mode = 04755}) + "new\0"s) == 0);
    const std::uint64_t node = answered<fuse_entry_out>().nodeid,
                        handle = answered<fuse_open_out>(sizeof(fuse_entry_out)).fh;
    REQUIRE(ask(FUSE_WRITE, node, raw(fuse_write_in{.fh = handle, .size = 3}) + "abc") == 0);
    REQUIRE(ask(FUSE_RENAME, root, raw(fuse_rename_in{root}) + "a\0b\0"s) == 0);
    CHECK(read(node) == "abc");
    CHECK(scratch.read("share/b/new") == "abc");
    CHECK((fs::status(scratch / "share/b/new").permissions() & fs::perms::set_uid) == fs::perms::none);

    REQUIRE(ask(FUSE_UNLINK, parent, "new\0"s) == 0);
    REQUIRE(ask(FUSE_GETATTR, node) == 0); // It is still open.
    CHECK((answered<fuse_attr_out>().attr.size == 3 && answered<fuse_attr_out>().attr.mtime == 77));
}

TEST_CASE_METHOD(Served, "no name or link leads out of the shared folder") {
    CHECK(read(look_up(root, "file")) == "contents");
    for (const std::string name : {"..", "../secret", "up/secret", "/etc", ""})
        CHECK(ask(FUSE_LOOKUP, root, name + '\0') == EINVAL);
    const std::uint64_t link = look_up(root, "link"), up = look_up(root, "up");
    CHECK(ask(FUSE_OPEN, link, raw(fuse_open_in{O_RDONLY})) == EPERM);
    CHECK(ask(FUSE_LOOKUP, up, "secret\0"s) == ENOTDIR);
    CHECK(ask(FUSE_CREATE, root, raw(fuse_create_in{}) + "link\0"s) == EEXIST);
    CHECK(ask(FUSE_SETATTR, link, raw(fuse_setattr_in{.valid = FATTR_SIZE})) == EPERM);
    CHECK(ask(FUSE_SETATTR, link, raw(fuse_setattr_in{.valid = FATTR_MODE})) != 0);
    CHECK(scratch.read("secret") == "secret");
}

TEST_CASE("random requests change nothing outside the shared folder, or in one that is read-only") {
    const bool is_writable = GENERATE(false, true);
    Served served(is_writable);
    const auto before = fs::status(served.scratch / "secret").permissions();
    const std::array names{"file"s, "link"s, "up"s, "secret"s, ".."s, "new"s, "../new"s};
    constexpr std::array sizes{0UL, 8UL, sizeof(fuse_create_in), sizeof(fuse_write_in), sizeof(fuse_setattr_in)};
    kit::Random random(1);
    unsigned succeeded = 0;
    for (unsigned round = 0; round < 20'000; ++round) {
        std::string arguments;
        for (const std::size_t size = sizes.at(random.below(sizes.size())); arguments.size() < size;)
            arguments += raw(random.below(10));
        for (int count = 0; count < 2; ++count)
            arguments += names.at(random.below(names.size())) + '\0';
        succeeded += served.ask(random.below(FUSE_CREATE + 1), random.below(8), arguments) == 0;
    }
    CHECK(succeeded > 1000);
    CHECK(served.scratch.read("secret") == "secret");
    CHECK(fs::status(served.scratch / "secret").permissions() == before);
    CHECK(std::distance(fs::directory_iterator(served.scratch / ""), {}) == 2);
    if (!is_writable) {
        CHECK(served.scratch.read("share/file") == "contents");
        CHECK(std::distance(fs::directory_iterator(served.scratch / "share"), {}) == 3);
    }
}

TEST_CASE("what is no folder cannot be shared") {
    const Scratch scratch;
    CHECK_THROWS_AS(bench::FolderTree(scratch.write("file", "")), kit::InputError);
}

} // namespace
} // namespace coffer::test
