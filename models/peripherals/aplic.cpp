#include "models/peripherals/aplic.hpp"

namespace coffer::peripherals {
namespace {

constexpr std::uint32_t target_hart = kit::bits(31, APLIC_TARGET_HART_SHIFT), target_identity = kit::bits(10, 0);

} // namespace

Aplic::Aplic(const sc_core::sc_module_name& name, kit::Context& context, Imsic& imsic)
    : Device(name, context), imsic_(imsic) {
    for (unsigned number = 0; number < BOARD_IRQ_COUNT; ++number)
        sources.emplace_back([this, number](bool level) {
            if (Source& source = live_->sources[number]; source.mode == APLIC_INACTIVE)
                source.wire = level;
            else
                change(number, [level](Source& active) { active.wire = level; });
        });

    constexpr std::uint32_t always_set = 1U << 31, by_messages = 1 << 2;
    registers.declare({
        {.name = "domaincfg",
         .offset = APLIC_DOMAINCFG,
         .width = 4,
         .read = [this](unsigned) { return always_set | by_messages | (live_->enabled ? APLIC_DOMAINCFG_ENABLE : 0); },
         .write =
             [this](const kit::RegisterWrite& write) {
                 live_->enabled = write.value & APLIC_DOMAINCFG_ENABLE;
                 for (unsigned number = 1; number < BOARD_IRQ_COUNT; ++number)
                     change(number, [](Source&) {});
             },
         .help = "Configuration of the interrupt domain",
         .fields = {{"dm", by_messages, "Always 1: interrupts are delivered by messages"},
                    {"ie", APLIC_DOMAINCFG_ENABLE, "Lets the domain send messages"}}},
        {.name = "setipnum_le",
         .offset = APLIC_SETIPNUM_LE,
         .width = 4,
         .write = [this](const kit::RegisterWrite& write) { change(write.value, &Source::set_pending); },
         .help = "Makes this source pending, as `setipnum` does"},
        {.name = "genmsi",
         .offset = APLIC_GENMSI,
         .width = 4,
         .read = kit::value_of(live_->generated),
         .write =
             [this](const kit::RegisterWrite& write) {
                 send(live_->generated = write.value & (target_hart | target_identity));
             },
         .help = "Sends one message at once",
         .fields = {{"eiid", target_identity, "The identity that the message carries"},
                    {"hart", target_hart, "The hart that the message goes to"}}},
    });
    declare_sources();
    declare_action(
        "setip", APLIC_SETIP, "setipnum", APLIC_SETIPNUM, [](const Source& source) { return source.pending; },
        [](Source& source) { source.set_pending(); }, "Reads which sources are pending; writing ones makes them so",
        "Makes this source pending, unless it is level-sensitive and its input is low");
    declare_action(
        "in_clrip", APLIC_IN_CLRIP, "clripnum", APLIC_CLRIPNUM, [](const Source& source) { return source.input(); },
        [](Source& source) { source.pending = false; },
        "Reads the sources' inputs; writing ones makes them no longer pending", "Makes this source no longer pending");
    declare_action(
        "setie", APLIC_SETIE, "setienum", APLIC_SETIENUM, [](const Source& source) { return source.enabled; },
        [](Source& source) { source.enabled = source.mode != APLIC_INACTIVE; },
        "Reads which sources are enabled; writing ones enables them", "Enables this source");
    declare_action(
        "clrie", APLIC_CLRIE, "clrienum", APLIC_CLRIENUM, [](const Source&) { return false; },
        [](Source& source) { source.enabled = false; }, "Reads as zero; writing ones disables those sources",
        "Disables this source");
}

void Aplic::declare_sources() {
    const auto configure = [this](const kit::RegisterWrite& write) {
        constexpr std::uint64_t delegated = 1 << 10, modes = 7;
        const std::uint64_t mode = write.value & delegated ? 0 : write.value & modes;
        change(write.index + 1, [mode](Source& source) {
            if (mode == APLIC_DETACHED || mode >= APLIC_RISING)
                source.mode = static_cast<aplic_source_mode>(mode);
            else
                source = {.wire = source.wire};
        });
    };
    registers.declare({
        {.name = "sourcecfg",
         .offset = APLIC_SOURCECFG + 4,
         .width = 4,
         .count = BOARD_IRQ_COUNT - 1,
         .read = [this](unsigned index) { return live_->sources[index + 1].mode; },
         .write = configure,
         .help = "For each source from 1: how its wire makes it pending",
         .fields = {{"sm", kit::bits(2, 0),
                     "0: inactive; 1: detached; 4: rising edge; 5: falling edge; 6: high level; 7: low level"}}},
        {.name = "target",
         .offset = APLIC_TARGET + 4,
         .width = 4,
         .count = BOARD_IRQ_COUNT - 1,
         .read = [this](unsigned index) { return live_->sources[index + 1].target; },
         .write =
             [this](const kit::RegisterWrite& write) {
                 if (Source& source = live_->sources[write.index + 1]; source.mode != APLIC_INACTIVE)
                     source.target = write.value & (target_hart | target_identity);
             },
         .help = "For each active source from 1: the message that it sends",
         .fields = {{"eiid", target_identity, "The identity that the source's message carries"},
                    {"hart", target_hart, "The hart that the source's message goes to"}}},
    });
}

void Aplic::declare_action(std::string_view by_bits, std::uint64_t bits_at, std::string_view by_number,
                           std::uint64_t number_at, bool (*shown)(const Source&), Action action,
                           std::string_view bits_help, std::string_view number_help) {
    const auto read = [this, shown](unsigned word) {
        std::uint32_t bits = 0;
        for (unsigned bit = 0; bit < 32; ++bit)
            bits |= std::uint32_t{shown(live_->sources[32 * word + bit])} << bit;
        return bits;
    };
    const auto write_bits = [this, action](const kit::RegisterWrite& write) {
        for (unsigned bit = 0; bit < 32; ++bit)
            if (write.value >> bit & 1)
                change(32 * write.index + bit, action);
    };
    registers.declare({
        {.name = by_bits,
         .offset = bits_at,
         .width = 4,
         .count = BOARD_IRQ_COUNT / 32,
         .read = read,
         .write = write_bits,
         .help = bits_help},
        {.name = by_number,
         .offset = number_at,
         .width = 4,
         .write = [this, action](const kit::RegisterWrite& write) { change(write.value, action); },
         .help = number_help},
    });
}

void Aplic::change(std::uint64_t number, const std::function<void(Source&)>& action) {
    if (number == 0 || number >= BOARD_IRQ_COUNT)
        return;
    Source& source = live_->sources[number];
    const bool was_high = source.input();
    action(source);
    if (source.input() && !was_high)
        source.pending = true;
    else if (source.is_level_sensitive() && !source.input())
        source.pending = false;
    if (live_->enabled && source.enabled && std::exchange(source.pending, false))
        send(source.target);
}

void Aplic::send(std::uint32_t target) {
    imsic_.send(target >> APLIC_TARGET_HART_SHIFT, target & target_identity, kit::now());
}

} // namespace coffer::peripherals
