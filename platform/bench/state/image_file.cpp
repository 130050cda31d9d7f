#include "platform/bench/state/image_file.hpp"

#include "models/kit/checksum.hpp"
#include "models/kit/error.hpp"

#include <cstring>
#include <fstream>

namespace coffer::bench {
namespace {

constexpr std::uint32_t image_format = 2;
constexpr std::array<char, 8> magic{'C', 'O', 'F', 'F', 'E', 'R', 'I', 'M'};

struct FileHeader {
    std::array<char, 8> magic;
    std::uint32_t format;
    std::uint32_t stores;
};

struct StoreHeader {
    std::array<char, 40> name;
    std::uint64_t chunks;
    std::uint64_t chunk_size;
    std::uint64_t runs;
};

/// Consecutive chunks that are present. Their bytes follow, unbroken.
struct Run {
    std::uint64_t first, count;
};

std::vector<Run> runs_of(const kit::Store& store) {
    std::vector<Run> runs;
    for (std::uint64_t chunk = store.next_present(0); chunk < store.layout().chunks;
         chunk = store.next_present(chunk + 1)) {
        if (runs.empty() || runs.back().first + runs.back().count != chunk)
            runs.push_back({chunk, 0});
        ++runs.back().count;
    }
    return runs;
}

StoreHeader header_of(const std::string& name, const kit::Store& store) {
    StoreHeader header{{}, store.layout().chunks, store.layout().chunk_size, 0};
    if (name.size() >= header.name.size())
        throw kit::InputError("the medium {} cannot be saved; give it a name of at most {} characters", name,
                              header.name.size() - 1);
    name.copy(header.name.data(), header.name.size() - 1);
    return header;
}

void add_to(std::uint32_t& sum, ByteView bytes) {
    sum = kit::checksum(bytes_of(std::array{sum, kit::checksum(bytes)}));
}

} // namespace

std::uint32_t write_image(const std::filesystem::path& path, const Stores& stores) {
    std::ofstream file(path, std::ios::binary);
    std::error_code unknown;
    std::uint64_t room = std::filesystem::space(path, unknown).available;
    std::uint32_t sum = 0;
    const auto put = [&](ByteView bytes) {
        file.write(text_of(bytes).data(), std::ssize(bytes));
        add_to(sum, bytes);
    };
    put(bytes_of(FileHeader{magic, image_format, static_cast<std::uint32_t>(stores.size())}));
    for (const auto& [name, store] : stores) {
        StoreHeader header = header_of(name, *store);
        const std::vector<Run> runs = runs_of(*store);
        for (const Run& run : runs) {
            if (run.count * header.chunk_size > room)
                throw kit::InputError(
                    "{}: there is no room for all that {} holds, which is saved byte for byte; save a "
                    "smaller drive, or to another disk",
                    path.string(), name);
            room -= run.count * header.chunk_size;
        }
        header.runs = runs.size();
        put(bytes_of(header));
        std::vector<std::uint8_t> bytes(header.chunk_size);
        for (const Run& run : runs) {
            put(bytes_of(run));
            for (std::uint64_t chunk = run.first; chunk < run.first + run.count; ++chunk) {
                store->read(chunk * bytes.size(), bytes);
                put(bytes);
            }
        }
    }
    file.close();
    if (!file)
        throw kit::InputError("{}: cannot be written: {}", path.string(), std::strerror(errno));
    return sum;
}

std::uint32_t read_image(const std::filesystem::path& path, const Stores& stores) {
    std::ifstream file(path, std::ios::binary);
    const auto require = [&](bool condition, std::string_view problem) {
        if (!condition)
            throw kit::InputError("{}: {}; put back a copy, or use a new state folder", path.string(), problem);
    };
    std::uint32_t sum = 0;
    const auto get = [&](ByteSpan bytes) {
        require(file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)).good(), "it is cut short");
        add_to(sum, bytes);
    };
    require(file.is_open(), std::strerror(errno));
    FileHeader start{};
    get(bytes_of(start));
    require(start.magic == magic, "it is not an image that Coffer wrote");
    require(start.format == image_format,
            fmt::format("it has format {}, and this Coffer reads {}", start.format, image_format));
    require(start.stores <= stores.size(), "it holds the media of another platform");

    auto next = stores.begin();
    for (std::uint32_t index = 0; index < start.stores; ++index) {
        StoreHeader header{};
        get(bytes_of(header));
        next = std::find_if(next, stores.end(),
                            [&](const auto& own) { return header_of(own.first, *own.second).name == header.name; });
        require(next != stores.end(), "it holds the media of another platform");
        const auto& [name, store] = *next++;
        const StoreHeader expected = header_of(name, *store);
        require(header.chunks == expected.chunks && header.chunk_size == expected.chunk_size,
                fmt::format("its {} has another geometry", name));
        store->clear();
        std::vector<std::uint8_t> bytes(header.chunk_size);
        for (std::uint64_t count = 0, chunk = 0; count < header.runs; ++count) {
            Run run{};
            get(bytes_of(run));
            require(run.first >= chunk && run.first < header.chunks && run.count - 1 < header.chunks - run.first,
                    "its index is damaged");
            for (chunk = run.first; chunk < run.first + run.count; ++chunk) {
                get(bytes);
                store->write(chunk * bytes.size(), bytes);
            }
        }
    }
    require(file.peek() == std::ifstream::traits_type::eof(), "it goes on past its end");
    return sum;
}

} // namespace coffer::bench
