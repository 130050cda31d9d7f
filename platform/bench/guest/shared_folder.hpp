#pragma once

#include "models/kit/units.hpp"
#include "platform/bench/guest/folder_tree.hpp"

#include <functional>
#include <linux/fuse.h>
#include <sys/stat.h>

namespace coffer::bench {

/// Serves a folder to a guest by the FUSE protocol. A write goes to the folder at once.
///
/// So that a run goes the same way each time, the guest sees nothing of the computer that simulates but names, modes,
/// contents and the times at which its inputs were modified. What it changes itself gets its own clock's time, though
/// only in its own eyes. Every file seems to be root's.
class SharedFolder {
public:
    using Message = std::vector<std::uint8_t>;
    using Clock = std::function<std::chrono::nanoseconds()>;

    /// Throws InputError if it is no folder.
    SharedFolder(const std::filesystem::path& folder, bool is_writable, Clock clock);

    /// The answer is empty for a request that wants none.
    Message serve(ByteView request, std::size_t room);

private:
    using Id = FolderTree::Id;
    using Inode = std::pair<dev_t, ino_t>;
    class Arguments;
    struct Handle {
        Id node;
        support::Descriptor file;
        std::vector<std::tuple<std::string, unsigned, ino_t>> entries = {}; ///< Of a folder, with types and inodes
    };

    Message read_only_request(const fuse_in_header& header, Arguments& arguments, std::size_t room);
    Message changing_request(const fuse_in_header& header, Arguments& arguments);

    int descriptor_of(Id node) const;
    struct stat status_of(Id node) const;
    std::uint64_t number_of(const Inode& inode);
    fuse_attr attributes_of(Id node);
    fuse_entry_out entry_of(Id parent, const std::string& name);
    fuse_entry_out created(Id parent, const std::string& name);
    fuse_open_out open(Id node, std::uint32_t flags);
    fuse_open_out open_folder(Id node);
    Message read_folder(Id node, const fuse_read_in& read, std::size_t room);
    void set_attributes(Id node, const fuse_setattr_in& change);
    Handle& handle(std::uint64_t number);
    void touch(Id node) { modified_[node] = clock_(); }

    FolderTree tree_;
    bool is_writable_;
    Clock clock_;
    std::map<std::uint64_t, Handle> handles_;
    std::map<Inode, std::uint64_t> numbers_;
    std::uint64_t next_handle_ = 1, next_number_ = 1;
    std::map<Id, std::chrono::nanoseconds> modified_;
};

} // namespace coffer::bench
