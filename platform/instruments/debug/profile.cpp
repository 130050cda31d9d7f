#include "platform/bench/bench.hpp"
#include "platform/instruments/debug/options.hpp"
#include "platform/instruments/debug/page_notes.hpp"
#include "platform/support/files.hpp"
#include "platform/support/spool.hpp"

#include <unistd.h>

namespace coffer::debug {
namespace {

/// What each function has cost the harts of one chip. The counts lie in the measurement, which leaves out boots,
/// prefills and warm-ups as it does from the statistics.
class Accounts {
public:
    /// Of a function's cycles among the counts. Its instructions come next.
    using Place = std::uint32_t;
    static constexpr Place unknown = ~Place{0};
    struct Page {
        const cpu::ElfImage* program;
        std::vector<Place> places = std::vector<Place>(cpu::page_size / 2, unknown);
    };

    Accounts(std::string chip, std::vector<std::uint64_t>& counts) : chip_(std::move(chip)), counts_(counts) {}

    Page* page_of(const cpu::ElfImage* program, std::uint64_t page) {
        Page& found = pages_[{program != nullptr ? program->serial() : 0, page}];
        found.program = program;
        return &found;
    }

    Place open(const cpu::ElfImage* program, std::uint64_t pc, cpu::Privilege privilege) {
        constexpr std::array modes{"user", "supervisor", "", "machine"};
        Function function{.name = fmt::format("(other code in {} mode)", modes.at(static_cast<int>(privilege)))};
        if (program != nullptr) {
            const cpu::ElfImage::Symbol* const symbol = program->function_at(pc);
            function = {program->path(), symbol ? symbol->name : "(no symbol)", symbol ? symbol->address : 0};
        }
        const auto [entry, is_new] = functions_.try_emplace(function, counts_.size());
        if (is_new)
            counts_.resize(counts_.size() + 2);
        return entry->second;
    }

    void charge(Place place, cpu::Counts spent) {
        counts_[place] += spent.cycles;
        counts_[place + 1] += spent.instructions;
    }

    std::string table() const {
        std::vector<std::pair<Function, Place>> rows(functions_.begin(), functions_.end());
        std::erase_if(rows, [&](const auto& row) { return counts_[row.second] == 0; });
        std::ranges::stable_sort(rows, std::greater(), [&](const auto& row) { return counts_[row.second]; });
        cpu::Counts total{};
        for (const auto& [function, place] : rows)
            total = {total.cycles + counts_[place], total.instructions + counts_[place + 1]};

        std::string text = fmt::format("\n{}: {} cycles awake, {} instructions\n{:>14} {:>7} {:>14}  function\n", chip_,
                                       total.cycles, total.instructions, "cycles", "share", "instructions");
        for (const auto& [function, place] : rows)
            text += fmt::format("{:>14} {:>6.2f}% {:>14}  {}{}\n", counts_[place],
                                100.0 * static_cast<double>(counts_[place]) / static_cast<double>(total.cycles),
                                counts_[place + 1], function.name,
                                function.program.empty() ? "" : " [" + function.program.filename().string() + "]");
        return text;
    }

private:
    struct Function {
        std::filesystem::path program;
        std::string name;
        std::uint64_t address = 0; ///< Static functions may share a name
        auto operator<=>(const Function&) const = default;
    };

    std::string chip_;
    std::vector<std::uint64_t>& counts_;
    std::map<Function, Place> functions_;
    std::map<std::pair<std::uint64_t, std::uint64_t>, Page> pages_; ///< By the program's serial number, and page
};

/// Stops a hart only where it may leave a function. All that has passed since the last such place, except sleep, is
/// then the cost of the function that holds the pc.
class Meter : cpu::Probe {
public:
    Meter(cpu::Hart& hart, Accounts& accounts)
        : hart_(hart), accounts_(accounts), pages_(hart, std::bind_front(&Accounts::page_of, &accounts)) {
        hart.core().attach(*this);
    }

private:
    bool wants(std::uint64_t pc, const cpu::Instruction& instruction) const override {
        const cpu::Definition& definition = instruction.definition();
        const bool is_relative = definition.format == cpu::Format::b || definition.format == cpu::Format::j;
        if (definition.behaviour.kind == cpu::Kind::jump && (!is_relative || instruction.rd != cpu::destination(0)))
            return true;
        if (definition.behaviour.kind == cpu::Kind::mret || definition.behaviour.kind == cpu::Kind::sret)
            return false; // `changes_flow` is told of it.
        std::uint64_t& known_exit = known_exits_[pc / 2 % known_exits_.size()];
        const auto leaves_function = [&](const cpu::ElfImage* program) {
            const auto leads_out = [&](std::int64_t offset) {
                return program->function_at(pc + offset) != program->function_at(pc);
            };
            return (is_relative && leads_out(instruction.immediate)) || leads_out(cpu::length_of(instruction.encoding));
        };
        if (known_exit != pc && std::ranges::any_of(hart_.processor().programs, leaves_function))
            known_exit = pc;
        return known_exit == pc;
    }

    bool reach(const cpu::Instruction& instruction) override {
        settle({hart_.core().cycles_ahead(instruction), 1});
        return true;
    }
    void changes_flow(cpu::Counts cost) override { settle(cost); }
    /// The measured phase may begin or end before the hart goes on.
    void counted() override { settle({}); }

    /// What is charged in advance and then not spent is taken off again by the next call.
    void settle(cpu::Counts in_advance) {
        const cpu::Core& core = hart_.core();
        const cpu::Counts then{hart_.cycles_awake() + in_advance.cycles, core.instructions() + in_advance.instructions};
        if (then.cycles == settled_.cycles && then.instructions == settled_.instructions)
            return;
        Accounts::Page& page = *pages_.at_pc();
        Accounts::Place& place = page.places[decltype(pages_)::place_of(core.pc())];
        if (place == Accounts::unknown)
            place = accounts_.open(page.program, core.pc(), core.privilege());
        accounts_.charge(place, {then.cycles - settled_.cycles, then.instructions - settled_.instructions});
        settled_ = then;
    }

    cpu::Hart& hart_;
    Accounts& accounts_;
    PageNotes<Accounts::Page> pages_;
    cpu::Counts settled_{};
    /// It is asked again each time that it stops the hart, and finding a function is slow. A needless stop is harmless.
    mutable std::array<std::uint64_t, 4093> known_exits_{};
};

class Profile : public instruments::Instrument {
public:
    explicit Profile(std::filesystem::path file) : file_(std::move(file)) {}

private:
    /// The runs end in any order, so each has a part of a sparse file to itself, in which its text ends at a zero.
    static constexpr off_t room = off_t{1} << 30;

    void expect(std::size_t runs) override { runs_ = runs; }

    void attach(bench::Bench& bench, const Run& run) override {
        run_ = run;
        Accounts& host = chips_.emplace_back(bench.machine.host.name(), bench.measurement.unnamed);
        for (cpu::Hart& hart : bench.machine.host.harts)
            meters_.emplace_back(hart, host);
        // A drive's cores do different work, so each has a table.
        for (ssd::Drive& drive : bench.machine.drives)
            for (cpu::Hart& core : drive.cores)
                meters_.emplace_back(core, chips_.emplace_back(drive.cores.size() > 1 ? core.name() : drive.name(),
                                                               bench.measurement.unnamed));
    }

    void detach(bench::Bench& bench) override {
        if (bench.measurement.unnamed.empty())
            return;
        std::string text = fmt::format("== {} [{}]\n", run_.scenario, run_.platform);
        for (const Accounts& chip : chips_)
            text += chip.table();
        text += '\n';
        if (pwrite(tables_.descriptor(), text.data(), text.size(), room * run_.number) != std::ssize(text))
            throw std::system_error(errno, std::generic_category(), "cannot keep the profile");
    }

    void conclude() override {
        std::string all;
        for (std::size_t run = 0; run < runs_; ++run) {
            for (off_t at = room * run;;) {
                std::array<char, 4097> piece{};
                if (pread(tables_.descriptor(), piece.data(), piece.size() - 1, at) <= 0 || piece.front() == '\0')
                    break;
                all += piece.data();
                at += piece.size() - 1;
            }
        }
        if (all.empty())
            return fmt::print(stderr, "note: no firmware ran, so {} is not written\n", file_.string());
        support::write_file(file_, all);
    }

    std::filesystem::path file_;
    support::Spool tables_;
    std::size_t runs_ = 0;
    Run run_{};
    std::deque<Accounts> chips_;
    std::deque<Meter> meters_;
};

} // namespace

instruments::Kind profile_option() {
    return {{{"profile", "FILE", "Write the cycles that each function of the firmware took to this file", true}},
            [](const instruments::Kind::Given& given) -> std::shared_ptr<instruments::Instrument> {
                if (given.at("profile").empty())
                    throw kit::InputError("--profile: give a file to write");
                return std::make_shared<Profile>(given.at("profile"));
            }};
}

} // namespace coffer::debug
