#include "models/ssd/system_control.hpp"

namespace coffer::ssd {

SystemControl::SystemControl(const sc_core::sc_module_name& name, kit::Context& context, unsigned cores)
    : Device(name, context) {
    for (unsigned core = 0; core < cores; ++core)
        interrupts.emplace_back(*this, core == 0 ? "interrupt" : fmt::format("interrupt{}", core));
    registers.declare({
        {.name = "event",
         .offset = SSD_SYSTEM_EVENT,
         .width = 8,
         .read = [this](unsigned) { return take(0); },
         .pops = true,
         .help = "Takes core 0's oldest event, or 0. Read all of it at once.",
         .fields = {{"value", SSD_EVENT_VALUE_MASK,
                     "A job's address, a command's slot, a bit for each notice, or a signal's value"},
                    {"detail", 0xffULL << SSD_EVENT_DETAIL_SHIFT, "A job's status, or a command's submission queue"},
                    {"kind", 0xffULL << SSD_EVENT_KIND_SHIFT,
                     "1: a job is done; 2: a command has come; 3: notices; 4: a signal"}}},
        {.name = "log",
         .offset = SSD_SYSTEM_LOG,
         .width = 8,
         .write = kit::method<&SystemControl::log>(this),
         .secret = true,
         .help =
             "Up to 8 characters of the log, the first in the low byte. Zeros are skipped, and a newline ends a line."},
        {.name = "signal",
         .offset = SSD_SYSTEM_SIGNAL,
         .width = 8,
         .write = [this](const auto& write) { spawn(signal(write)); },
         .help = "Sends a core an event. Write all of it at once.",
         .fields = {{"value", SSD_EVENT_VALUE_MASK, "The event's value"},
                    {"core", ~0ULL << SSD_CORE_SHIFT, "The core that gets it, if there is such a core"}}},
        {.name = "events",
         .offset = SSD_SYSTEM_EVENTS,
         .width = 8,
         .count = SSD_MAX_CORES,
         .read = kit::method<&SystemControl::take>(this),
         .pops = true,
         .help = "For each core: takes its oldest event, as `event` does for core 0"},
    });
    declare_configuration();
}

void SystemControl::declare_configuration() {
    const auto setting = [this](std::string_view label, const auto& member, std::string_view help) {
        const std::uint64_t offset = SSD_SYSTEM_CONFIG + (bytes_of(member).data() - bytes_of(config).data());
        return kit::read_only(label, offset, member).described(help);
    };
    registers.declare({
        setting("dram_size", config.dram_size, "Bytes of DRAM, without the 12 KiB of retained memory that follow them"),
        setting("idle_ticks", config.idle_ticks,
                "Idle time after which to drain the write buffer (`ssd.buffer.idle_after`), in ticks of `mtime`"),
        setting("age_ticks", config.age_ticks,
                "Time within which to drain a buffered page (`ssd.buffer.age_limit`), in ticks of `mtime`"),
        setting(
            "planes", config.planes,
            "Planes in the whole drive; those of a superblock count as one. Neighbouring planes are on different channels."),
        setting("blocks_per_plane", config.blocks_per_plane,
                "Erase blocks in each plane. Block b lies in plane b / `blocks_per_plane`."),
        setting("pages_per_block", config.pages_per_block, "Pages of 4 KiB in an erase block"),
        setting("endurance", config.endurance, "Erases that a flash block survives"),
        setting("namespaces", config.namespaces, "Namespaces that a new drive has"),
        setting("spare_nsids", config.spare_nsids,
                "Unused namespace identifiers. If there are any, the host may manage the namespaces."),
        setting("pages_per_namespace", config.pages_per_namespace, "Pages of 4 KiB in each namespace of a new drive"),
        setting("free_blocks", config.free_blocks, "Erase blocks that garbage collection is to keep free"),
        setting("lanes", config.lanes, "Open blocks: how many erase blocks each stream is to fill at once"),
        setting("wear_spread", config.wear_spread,
                "Erases by which a block may lag before wear levelling empties it (`ssd.ftl.wear_spread`)"),
        setting("buffer_slots", config.buffer_slots, "Slots of 4 KiB in the write buffer"),
        setting("drain_above", config.drain_above, "Slots in use above which to drain the write buffer to flash"),
        setting("serial", config.serial, "A serial number that tells the drives of one machine apart"),
        setting("buffer_kind", config.buffer_kind,
                "Kind of write buffer. 0: non-volatile; 1: access-control memory; 2: volatile; 3: with a capacitor"),
        setting("encryption", config.encryption,
                "Where to encrypt. 0: nowhere; 1: before the write buffer; 2: after it"),
        setting("cores", config.cores, "Cores in the controller"),
        setting("command_slots", config.command_slots, "Slots for commands, with the 16 for admin commands"),
        setting("pages_per_program", config.pages_per_program,
                "Pages of 4 KiB that are programmed at once: a NAND page in each plane of a block"),
        setting("pages_per_word_line", config.pages_per_word_line,
                "Pages of 4 KiB that share cells: `pages_per_program` for each bit of a cell"),
        setting("cache_blocks", config.cache_blocks,
                "Blocks at the start of each plane that hold one bit in a cell, and so fewer pages"),
        setting("ecc_bits", config.ecc_bits, "Bit errors that are corrected in a page; 0 if the cells make none"),
        setting("streams", config.streams, "Sets of open blocks; with 2, garbage collection is to have its own"),
        setting("buffer_writers", config.buffer_writers,
                "Transfers from the host into the write buffer that each core is to start at once"),
        setting("lba_size", config.lba_size, "Bytes in a logical block of a new drive's namespaces"),
        setting("reads_first", config.reads_first, "1 if the host's reads are to be urgent for the flash controller"),
        setting("own_key", config.own_key, "1 if the drive is to have a share of its keys from when it is provisioned"),
    });
}

void SystemControl::post(ssd_event_kind kind, std::uint8_t detail, std::uint64_t value, kit::Flow flow, unsigned core) {
    core = core < interrupts.size() ? core : 0;
    Event event{std::uint64_t{kind} << SSD_EVENT_KIND_SHIFT | std::uint64_t{detail} << SSD_EVENT_DETAIL_SHIFT |
                (value & SSD_EVENT_VALUE_MASK)};
    if (kind == SSD_EVENT_COMMAND) {
        live_->commands.at(value) = flow;
        event.ticket = events_.begin(kit::now(), flow, "command", kit::decimal("slot", value));
    } else if (kind == SSD_EVENT_JOB) {
        event.ticket = events_.begin(kit::now(), flow, "job", kit::decimal("status", detail));
    } else {
        event.ticket = events_.begin(kit::now(), flow, kind == SSD_EVENT_NOTICES ? "notices" : "signal");
    }
    live_->events[core].push_back(event);
    interrupts[core].set(true);
}

kit::Task SystemControl::signal(kit::RegisterWrite write) {
    if (!reserve_place())
        co_return;
    co_await cursor(write.time).sync();
    post(SSD_EVENT_SIGNAL, 0, write.value, 0, write.value >> SSD_CORE_SHIFT);
}

void SystemControl::notice(std::uint32_t notices) {
    if (std::exchange(live_->notices, live_->notices | notices) == 0)
        post(SSD_EVENT_NOTICES, 0, 0);
}

bool SystemControl::reserve_place() {
    if (live_->reserved == places_per_core * interrupts.size()) {
        context().fault(fmt::format("the SSD's firmware has more than {} jobs outstanding", live_->reserved));
        return false;
    }
    ++live_->reserved;
    return true;
}

std::uint64_t SystemControl::take(unsigned core) {
    std::deque<Event>& events = live_->events[core];
    if (events.empty())
        return 0;
    const auto [event, ticket] = events.front();
    events_.end(ticket, kit::now());
    events.pop_front();
    interrupts[core].set(!events.empty());
    const std::uint64_t kind = event >> SSD_EVENT_KIND_SHIFT;
    live_->reserved -= kind == SSD_EVENT_JOB || kind == SSD_EVENT_SIGNAL;
    return kind == SSD_EVENT_NOTICES ? event | std::exchange(live_->notices, 0) : event;
}

void SystemControl::log(const kit::RegisterWrite& write) {
    for (const std::uint8_t character : bytes_of(write.value)) {
        if (character == '\0')
            continue;
        if (character == '\n' || live_->line.size() == SSD_LOG_LINE) {
            on_log(write.time, live_->line);
            if (live_->logged.size() == lines_kept)
                live_->logged.pop_front();
            live_->logged.push_back(std::exchange(live_->line, {}));
        }
        // Firmware must not be able to drive the terminal that shows its log.
        if (character != '\n' && character != '\r')
            live_->line += character >= ' ' && character <= '~' ? static_cast<char>(character) : '?';
    }
}

} // namespace coffer::ssd
