#include "platform/bench/guest/shared_folder.hpp"

#include <climits>
#include <dirent.h>
#include <fcntl.h>
#include <memory>

namespace coffer::bench {
namespace {

using Message = SharedFolder::Message;

/// No set-user-ID program can be made, as it would run with the rights of whoever simulates.
constexpr mode_t permissions = 0777;
constexpr std::uint32_t page = 4096, pages_in_request = 64;

template <typename... Parts>
Message message_of(const Parts&... parts) {
    Message message;
    (message.insert(message.end(), bytes_of(parts).begin(), bytes_of(parts).end()), ...);
    return message;
}

/// So that the guest's `df` does not depend on the computer that simulates. A disk that is full still fails a write.
fuse_statfs_out ample_room() {
    constexpr std::uint64_t blocks = 1 << 28;
    return {{.blocks = blocks, .bfree = blocks, .bavail = blocks, .bsize = page, .namelen = NAME_MAX, .frsize = page}};
}

} // namespace

/// What follows a request's header, to be taken in order.
class SharedFolder::Arguments {
public:
    explicit Arguments(ByteView bytes) : rest_(bytes) {}

    ByteView take(std::size_t length) {
        if (length > rest_.size())
            refuse(EINVAL);
        return std::exchange(rest_, rest_.subspan(length)).first(length);
    }
    template <typename T>
    T take() {
        T value;
        copy_bytes(take(sizeof value), bytes_of(value).data());
        return value;
    }
    std::string name() {
        std::string text(text_of(take(text_of(rest_).find('\0'))));
        take(1);
        return text;
    }

private:
    ByteView rest_;
};

SharedFolder::SharedFolder(const std::filesystem::path& folder, bool is_writable, Clock clock)
    : tree_(folder), is_writable_(is_writable), clock_(std::move(clock)) {}

Message SharedFolder::serve(ByteView request, std::size_t room) {
    if (room < sizeof(fuse_out_header) || request.size() < sizeof(fuse_in_header))
        return {};
    Arguments arguments(request);
    const auto header = arguments.take<fuse_in_header>();
    Message body;
    int error = 0;
    try {
        body = read_only_request(header, arguments, room - sizeof(fuse_out_header));
    } catch (const std::system_error& refusal) {
        error = -refusal.code().value();
    }
    Message answer = message_of(
        fuse_out_header{static_cast<std::uint32_t>(sizeof(fuse_out_header) + body.size()), error, header.unique});
    answer.insert(answer.end(), body.begin(), body.end());
    return answer;
}

Message SharedFolder::read_only_request(const fuse_in_header& header, Arguments& arguments, std::size_t room) {
    const Id node = header.nodeid;
    switch (header.opcode) {
    case FUSE_INIT:
        handles_.clear();
        return message_of(fuse_init_out{.major = FUSE_KERNEL_VERSION,
                                        .minor = 31,
                                        .max_readahead = pages_in_request * page,
                                        .flags = FUSE_BIG_WRITES | FUSE_MAX_PAGES,
                                        .max_write = pages_in_request * page,
                                        .max_pages = pages_in_request});
    case FUSE_DESTROY:
        return {};
    case FUSE_LOOKUP:
        return message_of(entry_of(node, arguments.name()));
    case FUSE_GETATTR:
        return message_of(fuse_attr_out{.attr = attributes_of(node)});
    case FUSE_STATFS:
        return message_of(ample_room());
    case FUSE_READLINK: {
        const FolderTree::Place place = tree_.place_of(node);
        std::array<char, PATH_MAX> target;
        return {target.begin(),
                target.begin() + checked(readlinkat(*place.folder, place.name.c_str(), target.data(), target.size()))};
    }
    case FUSE_OPEN:
        return message_of(open(node, arguments.take<fuse_open_in>().flags));
    case FUSE_OPENDIR:
        return message_of(open_folder(node));
    case FUSE_READ: {
        const auto read = arguments.take<fuse_read_in>();
        Message data(std::min<std::size_t>(read.size, room));
        data.resize(checked(pread(*handle(read.fh).file, data.data(), data.size(), static_cast<off_t>(read.offset))));
        return data;
    }
    case FUSE_READDIR:
        return read_folder(node, arguments.take<fuse_read_in>(), room);
    case FUSE_FSYNC:
        checked(fsync(*handle(arguments.take<fuse_fsync_in>().fh).file));
        return {};
    case FUSE_RELEASE:
    case FUSE_RELEASEDIR:
        handles_.erase(arguments.take<fuse_release_in>().fh);
        return {};
    default:
        return changing_request(header, arguments);
    }
}

/// The guest's kernel does without the requests that are not here, or carries them out itself.
Message SharedFolder::changing_request(const fuse_in_header& header, Arguments& arguments) {
    const Id node = header.nodeid;
    const auto changing = [&](Id parent, const std::string& name) {
        if (!is_writable_)
            refuse(EROFS);
        touch(parent);
        return tree_.place_in(parent, name);
    };
    switch (header.opcode) {
    case FUSE_WRITE: {
        const auto write = arguments.take<fuse_write_in>();
        const long written = checked(pwrite(*handle(write.fh).file, arguments.take(write.size).data(), write.size,
                                            static_cast<off_t>(write.offset)));
        touch(node);
        return message_of(fuse_write_out{static_cast<std::uint32_t>(written)});
    }
    case FUSE_SETATTR:
        set_attributes(node, arguments.take<fuse_setattr_in>());
        return message_of(fuse_attr_out{.attr = attributes_of(node)});
    case FUSE_CREATE: {
        const auto create = arguments.take<fuse_create_in>();
        const auto [folder, name] = changing(node, arguments.name());
        support::Descriptor file(static_cast<int>(
            checked(openat(*folder, name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, create.mode & permissions))));
        const fuse_entry_out entry = created(node, name);
        handles_.emplace(next_handle_, Handle{entry.nodeid, std::move(file)});
        return message_of(entry, fuse_open_out{next_handle_++});
    }
    case FUSE_MKDIR: {
        const auto mode = arguments.take<fuse_mkdir_in>().mode;
        const auto [folder, name] = changing(node, arguments.name());
        checked(mkdirat(*folder, name.c_str(), mode & permissions));
        return message_of(created(node, name));
    }
    case FUSE_SYMLINK: {
        const auto [folder, name] = changing(node, arguments.name());
        checked(symlinkat(arguments.name().c_str(), *folder, name.c_str()));
        return message_of(created(node, name));
    }
    case FUSE_LINK: {
        const FolderTree::Place old = tree_.place_of(arguments.take<fuse_link_in>().oldnodeid);
        const auto [folder, name] = changing(node, arguments.name());
        checked(linkat(*old.folder, old.name.c_str(), *folder, name.c_str(), 0));
        return message_of(created(node, name));
    }
    case FUSE_UNLINK:
    case FUSE_RMDIR: {
        const auto [folder, name] = changing(node, arguments.name());
        checked(unlinkat(*folder, name.c_str(), header.opcode == FUSE_RMDIR ? AT_REMOVEDIR : 0));
        tree_.removed(node, name);
        return {};
    }
    case FUSE_RENAME: {
        const Id new_parent = arguments.take<fuse_rename_in>().newdir;
        const FolderTree::Place from = changing(node, arguments.name()), to = changing(new_parent, arguments.name());
        checked(renameat(*from.folder, from.name.c_str(), *to.folder, to.name.c_str()));
        tree_.renamed(node, from.name, new_parent, to.name);
        return {};
    }
    default:
        refuse(ENOSYS);
    }
}

SharedFolder::Handle& SharedFolder::handle(std::uint64_t number) {
    const auto found = handles_.find(number);
    if (found == handles_.end())
        refuse(EBADF);
    return found->second;
}

/// A file that is open may have lost its name, and is then found only so. Negative if it is not open.
int SharedFolder::descriptor_of(Id node) const {
    const auto open = std::ranges::find(handles_, node, [](const auto& entry) { return entry.second.node; });
    return open != handles_.end() ? *open->second.file : -1;
}

struct stat SharedFolder::status_of(Id node) const {
    struct stat status {};
    if (const int file = descriptor_of(node); file >= 0) {
        checked(fstat(file, &status));
    } else {
        const FolderTree::Place place = tree_.place_of(node);
        checked(fstatat(*place.folder, place.name.c_str(), &status, AT_SYMLINK_NOFOLLOW));
    }
    return status;
}

/// Files are numbered as the guest meets them, and a file's names share its number.
std::uint64_t SharedFolder::number_of(const Inode& inode) {
    const auto [entry, is_new] = numbers_.try_emplace(inode, next_number_);
    next_number_ += is_new;
    return entry->second;
}

fuse_attr SharedFolder::attributes_of(Id node) {
    const struct stat status = status_of(node);
    std::uint64_t seconds = status.st_mtim.tv_sec;
    std::uint32_t fraction = status.st_mtim.tv_nsec;
    if (const auto own = modified_.find(node); own != modified_.end()) {
        seconds = own->second / 1s;
        fraction = (own->second % 1s).count();
    }
    const std::uint64_t size = S_ISDIR(status.st_mode) ? page : status.st_size;
    return {.ino = number_of({status.st_dev, status.st_ino}),
            .size = size,
            .blocks = (size + 511) / 512,
            .atime = seconds,
            .mtime = seconds,
            .ctime = seconds,
            .atimensec = fraction,
            .mtimensec = fraction,
            .ctimensec = fraction,
            .mode = status.st_mode,
            .nlink = S_ISDIR(status.st_mode) ? 1 : static_cast<std::uint32_t>(status.st_nlink),
            .blksize = page};
}

/// It is valid for no time, so the guest sees at once what others do to the folder.
fuse_entry_out SharedFolder::entry_of(Id parent, const std::string& name) {
    const FolderTree::Place place = tree_.place_in(parent, name);
    struct stat status {};
    checked(fstatat(*place.folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW));
    const Id node = tree_.id_of(parent, name);
    return {.nodeid = node, .attr = attributes_of(node)};
}

fuse_entry_out SharedFolder::created(Id parent, const std::string& name) {
    tree_.removed(parent, name);
    const Id node = tree_.id_of(parent, name);
    touch(node);
    // Whether a new file has the inode of one that was removed depends on the computer that simulates.
    if (const struct stat status = status_of(node); S_ISDIR(status.st_mode) || status.st_nlink == 1)
        numbers_.erase({status.st_dev, status.st_ino});
    return entry_of(parent, name);
}

fuse_open_out SharedFolder::open(Id node, std::uint32_t flags) {
    const auto access = static_cast<int>(flags & O_ACCMODE);
    if (access != O_RDONLY && !is_writable_)
        refuse(EROFS);
    support::Descriptor file = tree_.open(node, access);
    // The system clears these at a write, but not for root.
    if (const mode_t mode = status_of(node).st_mode; access != O_RDONLY && (mode & (S_ISUID | S_ISGID)))
        checked(fchmod(*file, mode & permissions));
    handles_.emplace(next_handle_, Handle{node, std::move(file)});
    return {next_handle_++};
}

fuse_open_out SharedFolder::open_folder(Id node) {
    Handle opened{node, tree_.open(node, O_RDONLY | O_DIRECTORY)};
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(static_cast<int>(checked(dup(*opened.file)))),
                                                      closedir);
    while (const dirent* entry = listing ? readdir(listing.get()) : nullptr)
        opened.entries.emplace_back(entry->d_name, entry->d_type, entry->d_ino);
    std::ranges::sort(opened.entries);
    handles_.emplace(next_handle_, std::move(opened));
    return {next_handle_++};
}

Message SharedFolder::read_folder(Id node, const fuse_read_in& read, std::size_t room) {
    const auto& entries = handle(read.fh).entries;
    const dev_t device = status_of(node).st_dev;
    Message listing;
    for (std::uint64_t index = read.offset; index < entries.size(); ++index) {
        const auto& [name, type, inode] = entries[index];
        Message entry =
            message_of(number_of({device, inode}), index + 1, static_cast<std::uint32_t>(name.size()), type);
        entry.insert(entry.end(), name.begin(), name.end());
        entry.resize(FUSE_DIRENT_ALIGN(entry.size()));
        if (listing.size() + entry.size() > std::min<std::size_t>(read.size, room))
            break;
        listing.insert(listing.end(), entry.begin(), entry.end());
    }
    return listing;
}

/// A change of owner is accepted, and does nothing.
void SharedFolder::set_attributes(Id node, const fuse_setattr_in& change) {
    if (!is_writable_)
        refuse(EROFS);
    if (change.valid & FATTR_SIZE) {
        const support::Descriptor opened = change.valid & FATTR_FH ? support::Descriptor() : tree_.open(node, O_WRONLY);
        checked(ftruncate(*opened < 0 ? *handle(change.fh).file : *opened, static_cast<off_t>(change.size)));
        touch(node);
    }
    const int file = descriptor_of(node);
    const auto [folder, name] = file < 0 ? tree_.place_of(node) : FolderTree::Place{support::Descriptor(), ""};
    if (change.valid & FATTR_MODE)
        checked(file < 0 ? fchmodat(*folder, name.c_str(), change.mode & permissions, AT_SYMLINK_NOFOLLOW)
                         : fchmod(file, change.mode & permissions));
    if ((change.valid & FATTR_MTIME) && !(change.valid & FATTR_SIZE)) {
        const bool is_now = change.valid & FATTR_MTIME_NOW;
        const std::array times{timespec{0, UTIME_OMIT},
                               timespec{static_cast<time_t>(change.mtime), is_now ? UTIME_NOW : change.mtimensec}};
        checked(file < 0 ? utimensat(*folder, name.c_str(), times.data(), AT_SYMLINK_NOFOLLOW)
                         : futimens(file, times.data()));
        modified_.erase(node);
        if (is_now)
            touch(node);
    }
}

} // namespace coffer::bench
