#include "models/cpu/elf_image.hpp"

#include "models/kit/error.hpp"
#include "models/kit/units.hpp"

#include <gelf.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <tuple>

namespace coffer::cpu {
namespace {

constexpr std::string_view give_an_elf = "give the ELF file that the linker wrote";
constexpr std::string_view build_for_the_core =
    "build it with riscv64-unknown-elf-gcc -march=rv64imac_zicsr_zifencei -mabi=lp64";

std::uint64_t images_read = 0;

} // namespace

/// An open ELF file. It trusts no size or offset that the file states.
class ElfImage::Reader {
public:
    Reader(const std::filesystem::path& path, std::optional<std::uint64_t> base) : path_(path) {
        open();
        check_header(base.has_value());
        bias_ = header_.e_type == ET_DYN && header_.e_entry < *base ? *base : 0;
    }

    Reader(const std::filesystem::path& name, ByteView contents) : path_(name), copy_(text_of(contents)) {
        elf_version(EV_CURRENT);
        elf_.reset(elf_memory(copy_.data(), copy_.size()));
        require_intact(elf_ && gelf_getehdr(elf_.get(), &header_) != nullptr);
        check_header(false);
    }

    std::uint64_t entry() const { return header_.e_entry + bias_; }

    std::vector<ElfImage::Segment> segments() const {
        std::vector<ElfImage::Segment> found;
        for (int index = 0; index < header_.e_phnum; ++index) {
            GElf_Phdr segment;
            require_intact(gelf_getphdr(elf_.get(), index, &segment) != nullptr);
            if (segment.p_type == PT_INTERP)
                refuse("is dynamically linked", "link it with -static");
            if (segment.p_type != PT_LOAD || segment.p_memsz == 0)
                continue;
            segment.p_paddr += bias_;
            segment.p_vaddr += bias_;
            require_intact(segment.p_filesz <= segment.p_memsz && segment.p_memsz - 1 <= ~segment.p_paddr);
            // A linker maps the file's own headers just below the code if it can, which may be below the start of RAM.
            const std::uint64_t headers = segment.p_offset == 0 ? std::min(first_section(), segment.p_filesz) : 0;
            const ByteView whole = part(segment.p_offset, segment.p_filesz), bytes = whole.subspan(headers);
            if (headers < segment.p_memsz)
                found.push_back({segment.p_paddr + headers,
                                 {bytes.begin(), bytes.end()},
                                 segment.p_memsz - headers,
                                 segment.p_vaddr + headers,
                                 {whole.begin(), bytes.begin()}});
        }
        if (found.empty())
            refuse("has no loadable segment", "check that the linker script places the code in memory");
        return found;
    }

    bool has_abi_note() const {
        GElf_Phdr segment;
        for (int index = 0; gelf_getphdr(elf_.get(), index, &segment) != nullptr; ++index) {
            if (segment.p_type != PT_NOTE)
                continue;
            Elf_Data* const notes = elf_getdata_rawchunk(elf_.get(), static_cast<std::int64_t>(segment.p_offset),
                                                         segment.p_filesz, ELF_T_NHDR);
            GElf_Nhdr note;
            for (std::size_t at = 0, name = 0, data = 0; (at = gelf_getnote(notes, at, &note, &name, &data)) > 0;)
                if (note.n_type == NT_GNU_ABI_TAG && note.n_namesz == sizeof ELF_NOTE_GNU &&
                    std::memcmp(static_cast<const char*>(notes->d_buf) + name, ELF_NOTE_GNU, note.n_namesz) == 0)
                    return true;
        }
        return false;
    }

    std::vector<ElfImage::Symbol> symbols() const {
        std::vector<ElfImage::Symbol> found;
        for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
            const GElf_Shdr table = header_of(section);
            if (table.sh_type != SHT_SYMTAB)
                continue;
            Elf_Data* const data = elf_getdata(section, nullptr);
            require_intact(data != nullptr);
            GElf_Sym symbol;
            for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
                const char* const name = elf_strptr(elf_.get(), table.sh_link, symbol.st_name);
                require_intact(name != nullptr);
                // Names that begin with $ only tell a disassembler code from data.
                if (GELF_ST_TYPE(symbol.st_info) <= STT_FUNC && symbol.st_shndx != SHN_UNDEF && *name != '$')
                    found.push_back(convert(symbol, name));
            }
        }
        return found;
    }

private:
    [[noreturn]] void refuse(std::string_view cause, std::string_view remedy) const {
        throw kit::InputError("{}: {}; {}", path_.string(), cause, remedy);
    }

    void require_intact(bool intact) const {
        if (!intact)
            refuse("is truncated or damaged", "build or copy it again");
    }

    void open() {
        std::error_code error;
        const std::filesystem::file_status status = std::filesystem::status(path_, error);
        if (!error && !is_regular_file(status))
            refuse(is_directory(status) ? "is a folder" : "is not a regular file", give_an_elf);
        file_.reset(std::fopen(path_.c_str(), "rb"));
        if (!file_)
            refuse(fmt::format("cannot be opened ({})", std::strerror(errno)), "check the path and its permissions");

        std::array<char, SELFMAG> magic{};
        if (std::fread(magic.data(), magic.size(), 1, file_.get()) != 1 ||
            std::string_view(magic.data(), magic.size()) != ELFMAG)
            refuse("is not an ELF file", give_an_elf);

        elf_version(EV_CURRENT);
        elf_.reset(elf_begin(fileno(file_.get()), ELF_C_READ_MMAP, nullptr));
        require_intact(elf_ && gelf_getehdr(elf_.get(), &header_) != nullptr);
    }

    void check_header(bool may_move) const {
        if (header_.e_machine != EM_RISCV)
            refuse(fmt::format("is not for RISC-V (its ELF machine is {})", header_.e_machine), build_for_the_core);
        if (header_.e_ident[EI_CLASS] != ELFCLASS64)
            refuse("is a 32-bit program", build_for_the_core);
        if (header_.e_ident[EI_DATA] != ELFDATA2LSB)
            refuse("is big-endian", build_for_the_core);
        if (header_.e_type != ET_EXEC && !(may_move && header_.e_type == ET_DYN))
            refuse("is not an executable with fixed addresses",
                   "link it with -static, and without -c, -shared or -pie");
        // libelf takes a section table that is cut short for an empty one.
        part(header_.e_shoff, std::uint64_t{header_.e_shnum} * header_.e_shentsize);
    }

    ByteView part(std::uint64_t offset, std::uint64_t length) const {
        std::size_t size = 0;
        const char* const start = elf_rawfile(elf_.get(), &size);
        if (length == 0)
            return {};
        require_intact(start != nullptr && offset <= size && length <= size - offset);
        return view_of({start + offset, length});
    }

    GElf_Shdr header_of(Elf_Scn* section) const {
        GElf_Shdr header;
        require_intact(gelf_getshdr(section, &header) != nullptr);
        return header;
    }

    /// The offset in the file of the first section that is loaded, or zero if the file lists none.
    std::uint64_t first_section() const {
        std::optional<std::uint64_t> first;
        for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;)
            if (const GElf_Shdr header = header_of(section); (header.sh_flags & SHF_ALLOC) != 0)
                first = std::min(first.value_or(header.sh_offset), header.sh_offset);
        return first.value_or(0);
    }

    ElfImage::Symbol convert(const GElf_Sym& symbol, const char* name) const {
        ElfImage::Symbol result{name, symbol.st_value + bias_, symbol.st_size, false,
                                GELF_ST_BIND(symbol.st_info) != STB_LOCAL};
        if (symbol.st_shndx < SHN_LORESERVE) {
            const GElf_Shdr section = header_of(elf_getscn(elf_.get(), symbol.st_shndx));
            const std::uint64_t offset = symbol.st_value - section.sh_addr;
            result.code = (section.sh_flags & SHF_EXECINSTR) != 0 && offset < section.sh_size &&
                          GELF_ST_TYPE(symbol.st_info) != STT_OBJECT;
            if (result.code && result.size == 0)
                result.size = section.sh_size - offset;
        }
        return result;
    }

    const std::filesystem::path& path_;
    std::string copy_; ///< Of contents that come from no file
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
    std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
    GElf_Ehdr header_{};
    std::uint64_t bias_ = 0; ///< From the addresses in the file to those in memory
};

ElfImage::ElfImage(const std::filesystem::path& path, std::optional<std::uint64_t> base)
    : path_(path), serial_(++images_read) {
    take(Reader(path, base));
}

ElfImage::ElfImage(const std::string& name, ByteView contents) : path_(name), serial_(++images_read) {
    take(Reader(path_, contents));
}

void ElfImage::take(const Reader& reader) {
    entry_ = reader.entry();
    segments_ = reader.segments();
    symbols_ = reader.symbols();
    has_abi_note_ = reader.has_abi_note();
}

std::optional<std::uint64_t> ElfImage::symbol(std::string_view name) const {
    std::optional<std::uint64_t> address;
    for (const Symbol& candidate : symbols_)
        if (candidate.name == name && (candidate.global || !address))
            address = candidate.address;
    return address;
}

const ElfImage::Segment* ElfImage::segment_at(std::uint64_t address) const {
    for (const Segment& segment : segments_)
        if (address - segment.linked_at < segment.bytes.size())
            return &segment;
    return nullptr;
}

const ElfImage::Symbol* ElfImage::function_at(std::uint64_t address) const {
    const auto distance = [&](const Symbol& symbol) { return std::tuple(address - symbol.address, symbol.size); };
    const Symbol* nearest = nullptr;
    for (const Symbol& candidate : symbols_)
        if (candidate.code && address - candidate.address < candidate.size &&
            (nearest == nullptr || distance(candidate) < distance(*nearest)))
            nearest = &candidate;
    return nearest;
}

std::string ElfImage::locate(std::uint64_t address) const {
    const Symbol* const nearest = function_at(address);
    if (nearest == nullptr)
        return "";
    return address == nearest->address ? nearest->name
                                       : fmt::format("{}+{:#x}", nearest->name, address - nearest->address);
}

} // namespace coffer::cpu
