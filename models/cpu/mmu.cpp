#include "models/cpu/mmu.hpp"

#include "models/cpu/bits.hpp"

#include <utility>

namespace coffer::cpu {
namespace {

constexpr unsigned address_bits = 39;
constexpr std::uint64_t table_entries = 512;
constexpr std::uint64_t largest_page = page_size * table_entries * table_entries;
constexpr std::uint64_t frame_mask = (std::uint64_t{1} << 44) - 1;
constexpr unsigned asid_shift = 44;

/// A page table entry.
struct Pte {
    static constexpr std::uint64_t valid = 1 << 0, read = 1 << 1, write = 1 << 2, execute = 1 << 3, user = 1 << 4,
                                   global = 1 << 5, accessed = 1 << 6, dirty = 1 << 7;
    static constexpr std::uint64_t reserved = ~std::uint64_t{0} << 54;

    std::uint64_t bits = 0;

    bool has(std::uint64_t any) const { return (bits & any) != 0; }
    bool is_leaf() const { return has(read | write | execute); }
    bool is_well_formed() const {
        return has(valid) && !has(reserved) && (is_leaf() ? has(read) || !has(write) : !has(user | accessed | dirty));
    }
    std::uint64_t target() const { return (bits >> 10 & frame_mask) * page_size; }
};

/// Rights are a PTE's R, W and X bits, moved up for a user's page.
constexpr Tlb::Rights rights_to(std::uint64_t permissions, bool user_page) {
    return static_cast<Tlb::Rights>(permissions << (user_page ? 4 : 0));
}

/// A clean page gives no right to store, so that the first store walks again and sets D.
Tlb::Rights rights_of(Pte leaf) {
    return rights_to(leaf.bits & (Pte::read | Pte::execute | (leaf.has(Pte::dirty) ? Pte::write : 0)),
                     leaf.has(Pte::user));
}

Cause page_fault_of(Use use) {
    if (use == Use::fetch)
        return Cause::fetch_page_fault;
    return use == Use::load ? Cause::load_page_fault : Cause::store_page_fault;
}

} // namespace

Cause access_fault_of(Use use) {
    if (use == Use::fetch)
        return Cause::fetch_fault;
    return use == Use::load ? Cause::load_fault : Cause::store_fault;
}

bool Mmu::configure(const Regime& regime) {
    const auto translated = [&](Privilege privilege) {
        return Regime::mode_of(regime.satp) == Regime::sv39 && privilege != Privilege::machine;
    };
    const auto to_data = [&](std::uint64_t permissions) -> Tlb::Rights {
        return rights_to(permissions, regime.data == Privilege::user) |
               (regime.reaches_user_memory ? rights_to(permissions, true) : 0);
    };
    const Tlb::Rights to_load = to_data(Pte::read | (regime.reads_executable ? Pte::execute : 0));
    wanted_ = {to_load, to_data(Pte::write), rights_to(Pte::execute, regime.code == Privilege::user), to_load};
    root_ = (regime.satp & frame_mask) * page_size;

    const std::uint64_t mode =
        (translated(regime.code) ? code_translated : 0) | (translated(regime.data) ? data_translated : 0);
    const auto asid = static_cast<std::uint16_t>(regime.satp >> asid_shift);
    const bool changed = std::exchange(mode_, mode) != mode || asid != code_.asid();
    code_.switch_to(asid);
    data_.switch_to(asid);
    return changed;
}

void Mmu::forget(std::optional<std::uint64_t> address, std::optional<std::uint16_t> asid) {
    code_.forget(address, asid);
    data_.forget(address, asid);
}

Mmu::Translation Mmu::look_up(std::uint64_t address, Use use) {
    if (const Tlb::Shortcut* hit = tlb_for(use).search(address, wanted(use)))
        return {address + hit->offset};
    ++misses_;
    Translation result;
    while (!walk(address, use, result)) {
    }
    page_faults_ += result.fault == page_fault_of(use) ? 1 : 0;
    return result;
}

/// The privileged specification's "Virtual Address Translation Process". False if it must begin again, because another
/// hart changed the leaf before A or D could be set.
bool Mmu::walk(std::uint64_t address, Use use, Translation& result) {
    const auto fail = [&](Cause cause) {
        result.fault = cause;
        return true;
    };
    if (static_cast<std::uint64_t>(sign_extend(address, address_bits)) != address)
        return fail(page_fault_of(use));

    Pte pte;
    std::uint64_t place = 0;
    std::uint64_t size = largest_page;
    bool global = false;
    for (std::uint64_t table = root_;; table = pte.target(), size /= table_entries) {
        place = table + address / size % table_entries * sizeof pte.bits;
        ++result.accesses;
        if (!memory_.load(place, bytes_of(pte.bits)))
            return fail(access_fault_of(use));
        if (!pte.is_well_formed() || (!pte.is_leaf() && size == page_size))
            return fail(page_fault_of(use));
        global |= pte.has(Pte::global);
        if (pte.is_leaf())
            break;
    }

    const Pte marked{pte.bits | Pte::accessed | (use == Use::store ? Pte::dirty : 0)};
    if ((rights_of(marked) & wanted(use)) == 0 || pte.target() % size != 0)
        return fail(page_fault_of(use));
    if (marked.bits != pte.bits) {
        std::uint64_t cell = 0;
        bool unchanged = false;
        const auto mark = [&] { return unchanged = std::exchange(cell, marked.bits) == pte.bits; };
        ++result.accesses;
        if (!memory_.modify(place, bytes_of(cell), std::cref(mark)))
            return fail(access_fault_of(use));
        if (!unchanged)
            return false;
    }

    const std::uint64_t first = address - address % size;
    Tlb& tlb = tlb_for(use);
    tlb.insert({first, size, pte.target() - first, rights_of(marked), global, tlb.asid()}, address);
    result.physical = pte.target() + address % size;
    return true;
}

} // namespace coffer::cpu
