#include "platform/support/files.hpp"

#include "models/kit/error.hpp"

#include <cryptopp/sha.h>
#include <fmt/format.h>

#include <array>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <iostream>
#include <unistd.h>

namespace coffer::support {
namespace {

namespace fs = std::filesystem;

/// False, with errno set, if it cannot be read.
bool by_piece(const fs::path& path, const std::function<void(std::string_view)>& take) {
    std::ifstream file(path, std::ios::binary);
    std::vector<char> piece(1 << 16);
    while (file.read(piece.data(), std::ssize(piece)).gcount() > 0)
        take({piece.data(), static_cast<std::size_t>(file.gcount())});
    return file.eof();
}

class Digest {
public:
    void add(std::string_view text) { hash_.Update(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()); }
    std::string finish() {
        std::array<std::uint8_t, CryptoPP::SHA256::DIGESTSIZE> bytes{};
        hash_.Final(bytes.data());
        return fmt::format("{:02x}", fmt::join(bytes, ""));
    }

private:
    CryptoPP::SHA256 hash_;
};

[[noreturn]] void cannot_write(const fs::path& path) {
    throw kit::InputError("{}: cannot be written: {}", path.string(), std::strerror(errno));
}

} // namespace

bool flush_to_disk(const fs::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY);
    const bool flushed = descriptor >= 0 && fsync(descriptor) == 0;
    const int error = errno;
    close(descriptor);
    errno = error;
    return flushed;
}

std::string read_file(const fs::path& path) {
    std::string text;
    const auto append = [&](std::string_view piece) {
        if (text.size() + piece.size() > 1 << 30)
            throw kit::InputError("{}: it is larger than 1 GiB; check the path", path.string());
        text += piece;
    };
    if (!by_piece(path, append))
        throw kit::InputError("{}: cannot be read: {}; check the path", path.string(), std::strerror(errno));
    return text;
}

void write_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
    std::fflush(stdout);
    if (std::error_code other; fs::equivalent(path, "/dev/stdout", other)) // Opening it again would empty it.
        return write(std::cout);
    std::ofstream file(path, std::ios::binary);
    write(file);
    file.close();
    if (!file)
        cannot_write(path);
}

void write_file(const fs::path& path, std::string_view text) {
    write_file(path, [&](std::ostream& file) { file << text; });
}

void replace_file(const fs::path& path, std::string_view text) {
    const fs::path target = fs::weakly_canonical(path), draft = fmt::format("{}.{}", target.string(), getpid());
    std::error_code ignored;
    try {
        write_file(draft, text);
        if (fs::exists(target))
            fs::permissions(draft, fs::status(target).permissions(), ignored);
        if (!flush_to_disk(draft) || std::rename(draft.c_str(), target.c_str()) != 0)
            cannot_write(path);
    } catch (const kit::InputError&) {
        fs::remove(draft, ignored);
        throw;
    }
}

std::string sha256(std::string_view text) {
    Digest digest;
    digest.add(text);
    return digest.finish();
}

std::string sha256_of_file(const fs::path& path) {
    Digest digest;
    std::error_code not_there;
    const bool is_read = fs::is_regular_file(path, not_there) && by_piece(path, std::bind_front(&Digest::add, &digest));
    return is_read ? digest.finish() : "";
}

} // namespace coffer::support
