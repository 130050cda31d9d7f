#include "platform/bench/drivers/disk_image.hpp"

#include "platform/support/files.hpp"
#include "platform/support/inputs.hpp"

#include <boost/scope_exit.hpp>

#include <cstring>
#include <fstream>
#include <unistd.h>

namespace coffer::bench {
namespace {

namespace fs = std::filesystem;
using workload::Operation;
using namespace std::string_view_literals;

constexpr std::uint64_t piece_size = (128_KiB).count;

bool is_zero(ByteView bytes) {
    return std::ranges::all_of(bytes, [](std::uint8_t byte) { return byte == 0; });
}

void require_fit(Bench& bench, const fs::path& path, Bytes size) {
    bench.supervisor.require_power();
    const Bytes capacity{bench.agent.monitor.drive().sectors * NVME_BLOCK_SIZE};
    if (size.count == 0)
        throw kit::InputError("{}: a disk image cannot be empty", path.string());
    if (size.count % NVME_BLOCK_SIZE != 0)
        throw kit::InputError("{}: {} bytes are not a whole number of 512-byte blocks, as a raw disk image has",
                              path.string(), size.count);
    if (size > capacity)
        throw kit::InputError("{}: {} is more than the {} bytes that the drive holds; see ssd.capacity", path.string(),
                              kit::to_text(size), capacity.count);
}

/// These would go on to the drive as they are, and be of no use there.
void refuse_containers(const fs::path& path, std::string_view start) {
    constexpr std::pair<std::string_view, std::string_view> containers[]{{"QFI\xfb", "a qcow2 image"},
                                                                         {"\x1f\x8b\x08", "compressed by gzip"},
                                                                         {"\x28\xb5\x2f\xfd", "compressed by zstd"},
                                                                         {"\xfd\x37zXZ\0"sv, "compressed by xz"}};
    for (const auto& [magic, what] : containers)
        if (start.starts_with(magic))
            throw kit::InputError("{}: it is {}; make a raw image of it first", path.string(), what);
}

Disk::Request over(Disk::Request request, Operation operation, std::uint64_t offset, std::uint64_t length) {
    request.operation = operation;
    request.lba = offset / NVME_BLOCK_SIZE;
    request.blocks = length / NVME_BLOCK_SIZE;
    return request;
}

} // namespace

Bytes import_image(Bench& bench, const fs::path& path, const Disk::Request& where) {
    support::note_file(path);
    std::error_code error;
    const Bytes size{fs::file_size(path, error)};
    std::ifstream file(error ? fs::path() : path, std::ios::binary);
    if (!file)
        throw kit::InputError("{}: it is no file that can be read; check the path", path.string());
    std::string piece;
    const auto read_at = [&](std::uint64_t offset) {
        piece.resize(std::min(piece_size, size.count - offset));
        if (!file.seekg(static_cast<std::streamoff>(offset)).read(piece.data(), std::ssize(piece)))
            throw kit::InputError("{}: cannot be read at offset {}", path.string(), offset);
        return view_of(piece);
    };
    refuse_containers(path, text_of(read_at(0)));
    require_fit(bench, path, size);

    const Measurement::Interlude unmeasured(bench.measurement);
    bench.disk.perform(over(where, Operation::trim, 0, size.count));
    for (std::uint64_t offset = 0; offset < size.count; offset += piece_size) {
        bench.setup.report(Progress::Stage::prefilling, offset, size.count);
        const ByteView bytes = read_at(offset);
        Disk::Request write = over(where, Operation::write, offset, bytes.size());
        write.source = bytes;
        if (!is_zero(bytes))
            bench.disk.perform(write);
    }
    bench.disk.perform(over(where, Operation::flush, 0, 0));
    bench.setup.report(Progress::Stage::running);
    return size;
}

void export_image(Bench& bench, const fs::path& path, Bytes size, const Disk::Request& where) {
    require_fit(bench, path, size);
    std::error_code error;
    if (fs::exists(path, error) && !fs::is_regular_file(path, error))
        throw kit::InputError("{}: it is not a plain file; name another", path.string());
    const fs::path target = fs::weakly_canonical(path, error), draft = fmt::format("{}.{}", target.string(), getpid());
    BOOST_SCOPE_EXIT_ALL(&) {
        fs::remove(draft, error);
    };
    std::ofstream file(draft, std::ios::binary);
    // It gets the drive's plaintext, so it must be no easier to read than the file that it replaces.
    if (const fs::file_status earlier = fs::status(target, error); fs::exists(earlier))
        fs::permissions(draft, earlier.permissions() | fs::perms::owner_write, error);

    const Measurement::Interlude unmeasured(bench.measurement);
    for (std::uint64_t offset = 0; offset < size.count && file; offset += piece_size) {
        const std::uint64_t length = std::min(piece_size, size.count - offset);
        Disk::Request read = over(where, Operation::read, offset, length);
        read.destination = std::make_shared<std::vector<std::uint8_t>>(length);
        bench.disk.perform(read);
        if (!is_zero(*read.destination))
            file.seekp(static_cast<std::streamoff>(offset)) << text_of(*read.destination);
    }
    bench.require_clean();
    file.close();
    if (!file || truncate(draft.c_str(), static_cast<off_t>(size.count)) != 0 || !support::flush_to_disk(draft) ||
        std::rename(draft.c_str(), target.c_str()) != 0)
        throw kit::InputError("{}: cannot be written: {}", path.string(), std::strerror(errno));
}

} // namespace coffer::bench
