#include "platform/cli/options.hpp"

#include "platform/bench/drivers/precondition.hpp"
#include "platform/cli/files_in_use.hpp"
#include "platform/support/firmware.hpp"
#include "platform/support/lists.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <charconv>
#include <sched.h>
#include <unistd.h>

namespace coffer::cli {
namespace {

namespace fs = std::filesystem;

/// Says which option a mistake is in.
template <typename Action>
auto within(std::string_view option, Action action) {
    try {
        return action();
    } catch (const kit::InputError& error) {
        throw kit::InputError("--{}: {}", option, error.what());
    }
}

/// A command's options, as values of each kind.
struct Given {
    const Command& command;

    bool has(std::string_view name) const { return command.options.contains(name); }
    Words words(const char* name) const { return has(name) ? command.options.at(name) : Words{}; }

    std::string word(const char* name, const std::string& default_value = "") const {
        if (has(name) && words(name).front().empty())
            throw kit::InputError("--{} is empty; give it a value, or leave it out", name);
        return has(name) ? words(name).front() : default_value;
    }

    /// The items of all its lists, each once.
    Words items(const char* name) const {
        Words found;
        for (const std::string& list : words(name))
            for (const std::string& item : support::split(list, ','))
                if (std::ranges::count(found, item) == 0)
                    found.push_back(item);
        return found;
    }

    std::vector<std::pair<std::string, std::string>> pairs(const char* name, const char* form) const {
        std::vector<std::pair<std::string, std::string>> found;
        for (const std::string& pair : words(name)) {
            const std::size_t equals = pair.find('=');
            if (equals == std::string::npos)
                throw kit::InputError("--{} {}: write it as {}", name, pair, form);
            found.emplace_back(boost::trim_copy(pair.substr(0, equals)), boost::trim_copy(pair.substr(equals + 1)));
        }
        return found;
    }

    /// Of two for one name, the later holds.
    kit::Settings assignments(const char* name, const char* form) const {
        const auto found = pairs(name, form);
        return {found.rbegin(), found.rend()};
    }

    template <typename T>
    std::optional<T> quantity(const char* name) const {
        const std::string text = word(name);
        return has(name) ? std::optional(within(name, [&] { return kit::parse<T>(text); })) : std::nullopt;
    }

    std::uint64_t count(const char* name, std::uint64_t default_value) const {
        const std::uint64_t number = quantity<std::uint64_t>(name).value_or(default_value);
        if (number == 0)
            throw kit::InputError("--{} 0: use 1 or more", name);
        return number;
    }

    template <typename T>
    std::optional<T> limit(const char* name, std::optional<T> default_value) const {
        if (boost::to_lower_copy(word(name)) == "none")
            return std::nullopt;
        if (quantity<T>(name) == T{})
            throw kit::InputError("--{} {} would stop every run; for no limit, say none", name, word(name));
        return has(name) ? quantity<T>(name) : default_value;
    }

    /// Messages give addresses in hexadecimal, so it must be possible to paste one.
    std::optional<std::uint64_t> place(const char* name) const {
        if (!has(name))
            return std::nullopt;
        const std::string text = word(name);
        const bool is_hexadecimal = text.starts_with("0x");
        const char *first = text.data() + (is_hexadecimal ? 2 : 0), *last = text.data() + text.size();
        std::uint64_t number = 0;
        const auto [rest, error] = std::from_chars(first, last, number, is_hexadecimal ? 16 : 10);
        if (error != std::errc{} || rest != last)
            throw kit::InputError("--{} {}: give a whole number, such as 4096 or 0x1000", name, text);
        return number;
    }
};

bool is_approximate(const std::string& timing) {
    const std::string word = boost::to_lower_copy(timing);
    if (word != "lt" && word != "at")
        throw kit::InputError("'{}' is not a timing; use lt or at", timing);
    return word == "at";
}

void check_combinations(const Given& given) {
    constexpr std::array<std::array<const char*, 3>, 9> exclusive{{
        {"state", "state-from", "copy the folder to go on from it"},
        {"state", "cut", "a cut is only a part of a scenario, so use --state-from"},
        {"state", "sweep", "each point would go on from the last, so use --state-from"},
        {"state", "shard", "each shard would miss what the others saved, so use --state-from"},
        {"shard", "baseline", "give the baseline to `coffer merge`"},
        {"shard", "executor", "Slurm's tasks are shards already"},
        {"resume", "executor", "only runs that are made here are kept"},
        {"resume", "state", "a run that is kept saves no state"},
        {"resume", "state-from", "a saved state is not among what a kept run is checked against"},
    }};
    for (const auto& [one, other, remedy] : exclusive)
        if (given.has(one) && given.has(other))
            throw kit::InputError("--{} and --{} exclude each other; {}", one, other, remedy);
    for (const char* option : {"tolerance", "update-baseline"})
        if (given.has(option) && !given.has("baseline"))
            throw kit::InputError("--{} needs --baseline FILE", option);
    if (given.command.name == "boot" && !given.has("host-firmware"))
        throw kit::InputError("boot needs --host-firmware ELF");
}

void read_machine(const Given& given, Options& options) {
    const std::string& command = given.command.name;
    const std::string timing = given.word("timing", command == "run" || command == "replay" ? "at" : "lt");
    bench::Setup& setup = options.setup;
    setup.settings = given.assignments("set", "name=value");
    setup.approximately_timed = within("timing", [&] { return is_approximate(timing); });
    setup.fast_forwards = given.has("fast-forward");
    setup.seed = given.quantity<std::uint64_t>("seed").value_or(setup.seed);
    setup.state = given.word("state", given.word("state-from"));
    setup.saves_state = given.has("state");
    setup.ssd_firmware = given.word("ssd-firmware", setup.ssd_firmware);
    setup.precondition =
        within("precondition", [&] { return bench::precondition_named(given.word("precondition", "none")); });
    if (given.has("cut"))
        setup.only_cut = bench::CutAddress::parse(given.word("cut"));

    for (const auto& axis : given.pairs("sweep", "name=a,b,c")) {
        within("sweep", [&] { options.sweep.add(axis.first, support::split(axis.second, ',')); });
        for (const std::string& name : support::Sweep::parameters_of(axis.first))
            if (setup.settings.contains(name) || (is_swept_option(name) && given.has(name)))
                throw kit::InputError("--sweep: {} is also given one value; leave out one of the two", name);
    }
}

report::Shard parse_shard(const std::string& text) {
    const Words parts = support::split(text, '/');
    const auto number = [&](std::size_t part) {
        return parts.size() == 2 ? kit::parse<std::uint64_t>(parts[part]) : 0;
    };
    report::Shard shard{number(0), number(1)};
    if (shard.number == 0 || shard.number > shard.count || shard.count > 1'000'000)
        throw kit::InputError("write it as I/N, with I from 1 to N and N up to a million, not {}", text);
    return shard;
}

void read_execution(const Given& given, Options& options) {
    cpu_set_t cores{};
    sched_getaffinity(0, sizeof cores, &cores);
    const auto memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * getpagesize());
    const bool has_scripts = given.command.name == "run" || given.command.name == "merge";
    // Runs that write to one shared folder would spoil each other's files.
    const int at_once = given.has("share") ? 1 : std::max(CPU_COUNT(&cores), 1);
    options.jobs = std::min<std::uint64_t>(given.count("jobs", at_once), 256);
    options.time_limit = given.limit<Time>("time-limit", has_scripts ? std::optional<Time>(1h) : std::nullopt);
    options.memory_limit = given.limit<Bytes>("memory-limit", Bytes{memory / 5 * 4 >> 20 << 20});
    options.setup.memory_limit = options.memory_limit;
    options.resume = given.word("resume");
    options.only_lists = given.has("list");
    if (const std::string shard = given.word("shard"); !shard.empty())
        options.shard = within("shard", [&] { return parse_shard(shard); });

    const std::string executor = boost::to_lower_copy(given.word("executor", "local"));
    if (executor != "local" && executor != "slurm")
        throw kit::InputError("--executor {}: use local or slurm", executor);
    if (executor != "slurm" && given.has("tasks"))
        throw kit::InputError("--tasks needs --executor slurm");
    options.slurm_tasks = executor == "slurm" ? given.count("tasks", 100) : 0;
}

/// Each shard has a file of its own for what `merge` does not join: log.txt becomes log.shard2.txt.
std::string own_file(const Options& options, const std::string& name) {
    std::error_code not_there;
    if (!options.shard || name.empty() || name == "-" || fs::is_other(name, not_there) || name.starts_with("/dev/"))
        return name;
    fs::path path = name;
    return path.replace_extension(fmt::format("shard{}{}", options.shard->number, path.extension().string()));
}

void read_outputs(const Given& given, Options& options) {
    options.json = given.word("json");
    options.csv = given.word("csv");
    options.junit = given.word("junit");
    options.out = given.word("out");
    options.latencies = own_file(options, given.word("latencies"));
    options.baseline = given.word("baseline");
    options.tolerances = given.assignments("tolerance", "io.mean_ns=2%");
    options.updates_baseline = given.has("update-baseline");
    for (const std::string& report : given.words("report"))
        if (const fs::path kind = options.reports.emplace_back(report).extension();
            kind != ".html" && kind != ".md" && kind != ".csv")
            throw kit::InputError("--report {}: name it FILE.html, or FILE.md or FILE.csv for the papers' figures",
                                  report);
}

void read_particulars(const Given& given, Options& options) {
    options.filter = {given.word("scenario"), given.words("name"), given.items("tag"), given.items("skip-tag")};
    options.format = given.word("format");
    options.unit = given.word("unit");
    options.columns = given.word("columns");
    options.placement = given.word("placement");
    options.clock = given.quantity<Hertz>("clock");
    options.fit = given.quantity<Bytes>("fit");
    options.window = {given.quantity<std::uint64_t>("warmup").value_or(0), given.limit<Time>("runtime", {}),
                      given.limit<std::uint64_t>("requests", {})};
    options.fio_jobs = {given.words("section"), given.limit<Time>("job-runtime", {})};
    options.boot = {given.word("host-firmware"), given.word("kernel"), given.word("initrd"),
                    given.has("append") ? given.words("append").front() : ""};
    options.boot.offers.aia = given.has("aia");
    options.debian = {given.word("guest", options.debian.folder), options.boot.kernel, options.boot.command_line,
                      given.word("share", options.debian.share), given.has("share")};
    for (const auto& [place, file] : given.assignments("add-file", "/bin/program=FILE"))
        options.boot.files[place] = file;
    options.size = given.quantity<Bytes>("size");
    options.query = {.drive = given.place("drive"),
                     .page = given.place("page"),
                     .block = given.place("block"),
                     .slot = given.place("slot"),
                     .lba = given.place("lba"),
                     .nsid = given.place("nsid"),
                     .line = given.place("line"),
                     .torn = given.has("torn"),
                     .erases = given.has("erases"),
                     .buffer = given.has("buffer"),
                     .medium = given.word("medium")};
    options.markdown = given.has("markdown");
    options.registers = given.has("registers");
}

FilesInUse check_files(const Options& options) {
    FilesInUse files;
    for (const std::string& file :
         Words{options.boot.firmware, options.boot.kernel, options.boot.initrd, options.setup.ssd_firmware})
        files.read(file);
    for (const auto& [place, file] : options.boot.files)
        files.read(file);
    if (!options.setup.state.empty())
        for (const std::string_view file : bench::StateFolder::files)
            files.read(options.setup.state / file);
    for (const std::string& input : options.command.ends_with_command() ? Words{} : options.command.inputs)
        options.command.name == "export" ? files.write(input) : files.read(input);
    options.updates_baseline ? files.write(options.baseline) : files.read(options.baseline);

    std::error_code seen_later; // The other outputs may be in it.
    if (!options.out.empty() && !options.only_lists)
        fs::create_directories(options.out, seen_later);
    if (const std::string& name = options.command.name; options.json != "-" || (name != "list" && name != "describe"))
        files.write(options.json);
    for (const fs::path& output : {options.csv, options.junit, options.latencies})
        files.write(output);
    for (const fs::path& report : options.reports)
        files.write(report);
    return files;
}

instruments::Instruments make_instruments(const Given& given, const Options& options) {
    FilesInUse files = check_files(options);
    instruments::Instruments made;
    for (const instruments::Kind& kind : instruments::kinds()) {
        instruments::Kind::Given values;
        for (const instruments::Kind::Option& option : kind.options) {
            const std::string value =
                option.is_output ? own_file(options, given.word(option.name)) : given.word(option.name);
            if (given.has(option.name))
                values[option.name] = value;
            if (option.is_output && !(value == "-" && std::string_view(option.value).ends_with("|-")))
                files.write(value);
        }
        if (!values.empty())
            made.push_back(kind.make(values));
    }
    return made;
}

} // namespace

bool Options::gives_firmware() const {
    const auto is_firmware = [](const std::string& axis) {
        return std::ranges::count(support::Sweep::parameters_of(axis), "ssd-firmware") > 0;
    };
    return command.options.contains("ssd-firmware") || std::ranges::any_of(sweep.axes(), is_firmware);
}

bench::Setup Options::setup_at(const kit::Settings& point) const {
    bench::Setup at = setup;
    within("sweep", [&] {
        for (const auto& [name, value] : support::Sweep::settings_at(point)) {
            if (name == "seed")
                at.seed = kit::parse<std::uint64_t>(value);
            else if (name == "timing")
                at.approximately_timed = is_approximate(value);
            else if (name == "ssd-firmware")
                at.ssd_firmware = value;
            else
                at.settings[name] = value;
        }
    });
    return at;
}

Options interpret(const Command& command) {
    const Given given{command};
    check_combinations(given);
    Options options{command};
    if (command.name == "run" || command.name == "replay")
        for (std::string& input : options.command.inputs)
            input = support::sample_path(input);
    read_machine(given, options);
    read_execution(given, options);
    read_outputs(given, options);
    read_particulars(given, options);
    options.instruments = make_instruments(given, options);
    if (options.slurm_tasks > 0 &&
        (options.setup.saves_state || given.has("latencies") || !options.instruments.empty()))
        throw kit::InputError("Slurm's tasks return only results; for a state, latencies, a trace or a log, run here");
    if (!options.resume.empty() && !options.instruments.empty())
        throw kit::InputError("--resume keeps only results; leave it out for a trace, a log or a debugger");
    return options;
}

} // namespace coffer::cli
