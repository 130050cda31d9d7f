#include "platform/bench/silence.hpp"

#include <boost/container_hash/hash.hpp>

namespace coffer::bench {
namespace {

/// What a core's work so far would have taken on a generous estimate: two cycles for an instruction, and a trip to
/// persistent memory or across PCIe for a transaction.
Time default_time_of(const cpu::Hart& hart) {
    return hart.processor().default_clock.duration_of(2 * hart.core().instructions()) +
           static_cast<std::int64_t>(hart.core().transfers()) * Time{300ns};
}

} // namespace

Silence::Silence(machines::Machine& machine, Time timeout)
    : machine_(machine), timeout_(timeout), behind_(machine.cores().size()) {}

Time Silence::measure(Time last_progress, bool may_sleep) {
    constexpr int longest_work = 30;
    const Time excused = slowness();
    const std::uint64_t before = std::exchange(operations_, drive_operations());
    if (std::exchange(progress_, last_progress) != last_progress || most_operations_ == 0) {
        began_ = last_progress;
        most_operations_ = operations_ + operations_of_longest_job();
        states_.clear();
    }
    began_ = std::max(began_, std::min(began_ + excused, kit::now()));
    const bool is_working = operations_ != before;
    if (is_working && operations_ <= most_operations_)
        began_ = kit::now();
    else if (is_computing() || is_working || may_sleep)
        began_ = std::max(began_, std::min(kit::now(), last_progress + longest_work * timeout_));
    return kit::now() - began_;
}

bool Silence::is_computing() {
    bool is_new = false;
    for (const cpu::Hart& hart : machine_.host.harts) {
        if (hart.time_awake() < timeout_ / 2)
            continue;
        std::size_t digest = 0;
        for (unsigned index = 1; index < 32; ++index)
            boost::hash_combine(digest, hart.core().reg(index));
        is_new |= states_.insert(digest).second;
    }
    return is_new;
}

Time Silence::slowness() {
    Time most{};
    for (std::size_t index = 0; const cpu::Hart* hart : machine_.cores()) {
        const Time behind = hart->processor().clock->duration_of(hart->cycles_awake()) - default_time_of(*hart);
        most = std::max(most, behind - std::exchange(behind_[index++], behind));
    }
    return most;
}

std::uint64_t Silence::drive_operations() const {
    std::uint64_t count = 0;
    for (const ssd::Drive& drive : machine_.drives)
        count += *drive.flash.reads + *drive.flash.programs + *drive.flash.erases +
                 *drive.buffer->written_bytes / SSD_PAGE_SIZE;
    return count;
}

/// A recovery reads each page in use a few times. A drain programs each slot, with the collection that this causes.
std::uint64_t Silence::operations_of_longest_job() const {
    constexpr std::uint64_t for_page = 4, for_slot = 32;
    std::uint64_t count = 1;
    for (const ssd::Drive& drive : machine_.drives)
        count += for_page * drive.flash.cells.pages_present() + for_slot * drive.buffer->slot_count();
    return count;
}

} // namespace coffer::bench
