#pragma once

#include "models/kit/registry.hpp"
#include "platform/machines/components.hpp"
#include "platform/machines/parts.hpp"

#include <memory>
#include <set>

namespace coffer::machines {

/// Where a platform comes from that is not compiled into the program.
struct Origin {
    // These are empty for a platform that a saved state has brought.
    std::string file = {};
    std::string place = {};                ///< "file:line" of its declaration
    std::string reference = {};            ///< What -p takes to choose just this platform
    kit::Settings sources = {};            ///< The SHA-256 of each Lua file that defines it, or one of its parents
    kit::Settings settings = {};           ///< Those that it gives itself, and does not inherit
    std::vector<std::string> parents = {}; ///< Its base and the platforms of its parts, if they come from files too

    std::string refit_of = {}; ///< The built-in platform whose refit it has, if it has one
};

/// A named way to set the machine up: one scheme from one paper.
struct Platform {
    std::string name;
    std::string summary;
    Parts parts;
    kit::Settings settings;
    RefitMaker refit = {}; ///< For hardware that is not Coffer's own
    /// The platforms of a family are one machine with different protection. It has the name of the one that has none,
    /// which is their baseline. Empty for a machine that is to be compared with no other.
    std::string family = {};
    Interface replays_through = Interface::device; ///< Of a memory trace; the same in all of a family
    Interface protects = Interface::device;        ///< What does not go through this passes the scheme by
    std::string ssd_firmware = {};                 ///< As --ssd-firmware takes it; empty for the stock firmware
    /// Capabilities that it has or lacks whatever its parts and settings imply; see capabilities.hpp.
    std::map<std::string, bool> capabilities = {};
    /// In reports, as "#rrggbb". No protection is grey, the papers' own schemes are blue or green, and what they are
    /// compared with is warm. A platform that has none, or the same as another, is given a spare one.
    std::string colour = {};
    /// Commands and scenarios that choose their platforms by parts or capabilities leave it out. The sizes that they
    /// set for other drives would not make one of its geometry.
    bool is_by_name_only = false;
    std::optional<Origin> origin = {};
};

/// The platforms that the program knows. Those that are *listed* are what `coffer list` shows and what scenarios choose
/// from by capability. An unlisted one is found only by its name, so loading a platform file for one scenario or option
/// changes the runs of no other.
class Catalog {
public:
    Components components;

    /// Adds a listed platform, which takes the place of one that has its name.
    void add(Platform platform);
    /// Adds an unlisted platform, which takes the place of an unlisted one that has its name.
    void add_unlisted(Platform platform);
    /// Those that have been added so far are the ones that come with Coffer.
    void mark_stock() { stock_ = platforms_.size(); }

    /// Those that are listed, in the order in which they were added.
    const std::vector<Platform>& platforms() const { return platforms_; }
    std::vector<const Platform*> all() const;
    std::vector<std::string> names_with(const Parts& needed) const;
    /// Throws InputError, with the nearest match, if there is none of that name.
    const Platform& find(std::string_view name) const;
    /// Null if there is none of that name.
    const Platform* lookup(std::string_view name) const;
    bool is_listed(std::string_view name) const { return position_of(name) < platforms_.size(); }
    /// One that has taken the place of a stock platform counts too.
    bool is_stock(std::string_view name) const { return position_of(name) < stock_; }

private:
    std::size_t position_of(std::string_view name) const;

    std::vector<Platform> platforms_;
    std::map<std::string, Platform, std::less<>> unlisted_;
    std::size_t stock_ = 0;
};

Catalog& catalog();

// One for each paper.
void add_fessd(Catalog& catalog);
void add_imiv(Catalog& catalog);
void add_dshield(Catalog& catalog);
void add_fsencr(Catalog& catalog);
void add_loapp(Catalog& catalog);
// And one that is made of their parts.
void add_full(Catalog& catalog);
// FESSD's three on a drive of today.
void add_tlc(Catalog& catalog);

} // namespace coffer::machines
