// What a guest is loaded from.
#include "platform/bench/guest/boot_request.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/models/cpu/board.hpp"

namespace coffer::fuzz {
namespace {

bool check_elf_file(std::string_view input) {
    const std::filesystem::path path = saved_as("program.elf", input);
    std::optional<cpu::ElfImage> image;
    if (!accepts([&] { image.emplace(path); }, path.string()))
        return false;
    require(!image->segments().empty(), "there is something to load");
    for (const cpu::ElfImage::Segment& segment : image->segments()) {
        require(segment.memory_size > 0 && segment.bytes.size() <= segment.memory_size, "a segment holds its bytes");
        require(segment.address + (segment.memory_size - 1) >= segment.address, "a segment ends within 64 bits");
        require(input.find(text_of(segment.bytes)) != input.npos, "a segment's bytes are the file's");
        require(segment.bytes.empty() || image->segment_at(segment.linked_at), "a segment is found by its address");
    }
    if (const cpu::ElfImage::Symbol* function = image->function_at(image->entry()))
        require(image->symbol(function->name) && image->locate(image->entry()).starts_with(function->name),
                "a function is found by its name and by its address");
    return true;
}

Samples elf_files() {
    return {
        content_of(test::Program(".type f, @function; f: ret; .size f, 4; .data; v: .byte 1; .bss; .skip 9").path())};
}

machines::BootFiles with_file_added(std::string_view archive, const std::string& name) {
    return bench::BootRequest{.initrd = archive.empty() ? "" : saved_as("initramfs", archive),
                              .files = {{name, saved_as("added", "the added file")}}}
        .read();
}

bool check_initramfs(std::string_view input) {
    machines::BootFiles files;
    if (!accepts([&] { files = with_file_added(input, "/usr/bin/added"); }, "initramfs"))
        return false;
    const std::string_view archive = text_of(files.initrd);
    require(archive.starts_with(input) || !input.starts_with("07070"), "the archive's own entries are kept");
    require(archive.size() % 4 == 0 && archive.rfind("the added file") % 4 == 0, "the file is added, and aligned");
    return true;
}

Samples archives() {
    Samples samples;
    for (const char* name : {"/usr/bin/added", "/usr/bim/added/file", "/usr/bim"})
        samples.emplace_back(text_of(with_file_added("", name).initrd));
    return samples;
}

} // namespace

const Target elf_file{"elf-file", check_elf_file, elf_files};
const Target initramfs{"initramfs", check_initramfs, archives};

} // namespace coffer::fuzz
