#pragma once

#include "models/memory/caches.hpp"
#include "models/memory/file_control.hpp"
#include "models/nvdimm/module.hpp"

namespace coffer::nvdimm {

/// Modules, their controller, and the scheme that protects them. Its parameters are under "nvdimm" for the modules,
/// "nvm" for the controller, and "host" for what the caches must do.
class PersistentMemory {
public:
    enum class Kind { paper, optane, pcm };

    explicit PersistentMemory(kit::Context& context);

    kit::Scope scope;
    kit::Choice<Kind> kind{scope,
                           "profile",
                           Kind::paper,
                           {"paper", "optane", "pcm"},
                           "The kind of module, and its usual timings: the iMIV paper's, a real one's, or FsEncr's"};
    kit::Param<Bytes> capacity{scope,
                               "capacity",
                               512_GiB,
                               {1_MiB, 4096_GiB},
                               "Of each module, for data; in whole pages",
                               kit::Shapes::storage};
    kit::Number count{scope, "count", 1, {1, 8}, "Modules, interleaved by 4 KiB page", kit::Shapes::storage};

    const Profile& profile = *kind == Kind::paper    ? paper_profile
                             : *kind == Kind::optane ? optane_profile
                                                     : pcm_profile;
    memory::Persistency persistency;
    memory::Protection protection;
    /// FsEncr's spill region lies beyond the capacity.
    const memory::Layout layout{Bytes{capacity->count + (protection.files ? protection.files->spill_bytes() : 0)},
                                static_cast<unsigned>(*count), protection.files.has_value()};
    Module::Spec module_spec{scope, profile};
    std::deque<Module> modules;
    memory::Controller controller;
    std::optional<memory::FileControl> file_control;

    /// Whether every write that the controller took has reached the media.
    bool is_settled() const;
    /// Calls `visit` for each block that the media have stored, in a range of the controller's addresses.
    void scan(std::uint64_t first, std::uint64_t end, const std::function<void(const PlacedBlock&)>& visit) const;
    /// Speeds the simulator up for a line that is about to be used, and changes nothing.
    void warm(std::uint64_t line, kit::SparseStore::Warm what) const;

private:
    memory::Controller::Plan plan_controller();
    Time scan_time() const;
    std::unique_ptr<memory::Freshness> make_freshness(const memory::Freshness::Means& means);
};

} // namespace coffer::nvdimm
