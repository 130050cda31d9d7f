#include "platform/cli/options.hpp"

#include "models/kit/error.hpp"
#include "models/kit/units.hpp"
#include "platform/bench/state_folder.hpp"
#include "platform/support/firmware.hpp"
#include "platform/support/spelling.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/program_options.hpp>

#include <charconv>
#include <iostream>
#include <thread>
#include <unistd.h>

namespace coffer::cli {
namespace {

namespace fs = std::filesystem;
namespace po = boost::program_options;
using Words = std::vector<std::string>;

struct Usage {
    std::string_view operands;
    std::size_t least, most;
    std::string_view summary;
};

const std::map<std::string, Usage, std::less<>> commands{
    {"list", {"", 0, 0, "Name the platforms"}},
    {"describe", {"PLATFORM ...", 1, SIZE_MAX, "Show its block diagram, memory maps, parameters and statistics"}},
    {"run", {"SCENARIO.lua|DIR ...", 1, SIZE_MAX, "Run scenarios"}},
    {"replay", {"TRACE|JOB.fio", 1, 1, "Replay a block trace, a fio job or a memory trace, verifying every read"}},
    {"boot", {"--host-firmware ELF", 0, 0, "Boot your own host firmware, or Linux, with the UART on the terminal"}},
    {"import", {"IMAGE --state DIR", 1, 1, "Write a raw disk image to the drive, through its protection"}},
    {"export", {"IMAGE --state-from DIR", 1, 1, "Read one back from it"}},
    {"inspect", {"DIR", 1, 1, "Show what a saved state holds, without changing it"}},
};

void print_commands() {
    for (const auto& [name, usage] : commands)
        fmt::print("coffer {:<30} {}\n", fmt::format("{} {}", name, usage.operands), usage.summary);
    fmt::print("\n`coffer COMMAND --help` lists a command's options.\n");
}

auto* text(const char* name) {
    return po::value<std::string>()->value_name(name);
}

po::options_description options_of(const std::string& command) {
    po::options_description known("Options", 110);
    auto add = known.add_options();
    add("help,h", "Show this");
    if (command == "list")
        return known;
    if (command == "inspect") {
        add("lba", text("N"), "Each copy of this LBA on flash and in the buffer, and which is current");
        add("nsid", text("N"), "Its namespace (default: 1)");
        add("block", text("N"), "The spare areas of this erase block");
        add("page", text("N"), "The spare area and the data of this physical page");
        add("torn", "The pages that are torn, or whose data are bad");
        add("erases", "Erase counts and bad blocks");
        add("buffer", "The tags of the write buffer");
        add("slot", text("N"), "The tag and the data of this slot of it");
        add("drive", text("N"), "The drive that these are about (default: 0)");
        add("line", text("OFFSET"), "The counter, MAC and tree path of this line of persistent memory");
        return known;
    }
    add("set", po::value<Words>()->value_name("NAME=VALUE"), "Set a parameter; may be repeated");
    if (command == "describe") {
        add("markdown", "Write only the parameters and statistics, merged, as Markdown");
        add("registers", "Write only the devices' registers, merged, as Markdown");
        return known;
    }
    add("platform,p", po::value<Words>()->value_name("NAME[,NAME...]"), "The platforms to run on");
    add("timing", text("lt|at"), "Loosely or approximately timed (default: at for run and replay, or else lt)");
    add("seed", text("N"), "Of secrets, data and random workloads (default: 1)");
    add("jobs,j", text("N"), "Runs, and copies of them at power cuts, at a time (default: one for each core)");
    add("json", text("FILE"), "Write the results here");
    add("state", text("DIR"), "Open the machine's non-volatile state here if there is one, and save it here");
    add("state-from", text("DIR"), "Open it here, and do not save it");
    add("ssd-firmware", text("ELF"), "Run this on the SSD's core");
    for (const instruments::Kind& kind : instruments::kinds())
        for (const instruments::Kind::Option& option : kind.options)
            add(option.name, option.value ? text(option.value) : text("")->implicit_value("on", "")->zero_tokens(),
                option.help);
    if (command == "boot") {
        add("host-firmware", text("ELF"), "Run this on the host, after the boot ROM");
        add("kernel", text("IMAGE"), "Load this Linux image after the firmware, as OpenSBI's fw_jump.elf expects");
        add("initrd", text("FILE"), "Its initramfs");
        add("append", text("TEXT"), "Its command line");
        add("add-file", po::value<Words>()->value_name("PATH=FILE"), "Add to the initramfs; may be repeated");
    }
    if (command == "export")
        add("size", text("SIZE"), "How much of the drive to read");
    if (command == "run") {
        add("scenario", text("NAME"), "Run only the scenario of this name");
        add("cut", text("N:N[:N]"), "Try only this cut of an exploration, as a failure names it");
        add("keep", text("DIR"), "Keep the states of cuts that fail here (default: coffer-cuts)");
    }
    if (command == "replay") {
        add("format", text("NAME"),
            "msr, spc, blkparse, iolog, disksim, mqsim or fio; dramsys, dramsim3, ramulator2, vans or lackey (default: by content)");
        add("clock", text("FREQUENCY"), "Of a memory trace's cycles (default: 1333MHz)");
        add("unit", text("bytes|sectors"), "Of a five-column trace's offsets and sizes");
        add("warmup", text("N"), "Do not measure the first N requests");
        add("latencies", text("FILE"), "Write each request's latency here, as CSV");
    }
    return known;
}

/// A long run must not end in finding that its results have nowhere to go, nor overwrite what it read.
void check_output(const fs::path& path, const Words& other_files) {
    if (path.empty())
        return;
    if (path == "-")
        throw kit::InputError("this output cannot go to '-'; name a file, or /dev/stdout");
    std::error_code error;
    const fs::path folder = fs::absolute(path).parent_path();
    if (fs::is_directory(path, error) || !fs::is_directory(folder, error) ||
        access((fs::exists(path, error) ? path : folder).c_str(), W_OK) != 0)
        throw kit::InputError("{}: cannot be written; name a file in a folder that exists", path.string());
    const auto resolved = [&](const fs::path& name) { return fs::weakly_canonical(fs::absolute(name), error); };
    const auto is = [&](const fs::path& other) {
        // Several runs make run.json into run.2-fessd.json and the like.
        const bool is_of_one_run =
            other.stem().extension().string().find('-') != std::string::npos &&
            resolved(other.parent_path() / other.stem().stem() += other.extension()) == resolved(path);
        return fs::equivalent(path, other, error) || resolved(path) == resolved(other) || is_of_one_run;
    };
    // A scenario may go on to name such files itself.
    if (path.extension() == ".lua" || path.extension() == ".elf" || std::ranges::any_of(other_files, is))
        throw kit::InputError("{}: this command may use that file for something else; name another", path.string());
}

/// Messages give addresses in hexadecimal, so it must be possible to paste one.
std::uint64_t parse_place(const char* name, std::string_view word) {
    const bool is_hexadecimal = word.starts_with("0x");
    std::uint64_t number = 0;
    const auto [rest, error] =
        std::from_chars(word.begin() + (is_hexadecimal ? 2 : 0), word.end(), number, is_hexadecimal ? 16 : 10);
    if (error != std::errc{} || rest != word.end())
        throw kit::InputError("--{} {}: give a whole number, such as 4096 or 0x1000", name, word);
    return number;
}

Options interpret(const std::string& command, const po::variables_map& given) {
    const auto words = [&](const char* name) { return given.contains(name) ? given[name].as<Words>() : Words{}; };
    const auto word = [&](const char* name, const std::string& usual = "") {
        if (given.contains(name) && given[name].as<std::string>().empty())
            throw kit::InputError("--{} is empty; give it a value, or leave it out", name);
        return given.contains(name) ? given[name].as<std::string>() : usual;
    };
    const auto quantity = [&]<typename T>(const char* name, T usual) {
        try {
            return kit::parse<T>(word(name, kit::to_text(usual)));
        } catch (const kit::InputError& error) {
            throw kit::InputError("--{}: {}", name, error.what());
        }
    };
    const auto number = [&](const char* name, std::uint64_t usual) { return quantity(name, usual); };
    const auto assignments = [&](const char* name, const char* form) {
        kit::Settings found;
        for (const std::string& pair : words(name)) {
            const std::size_t equals = pair.find('=');
            if (equals == std::string::npos)
                throw kit::InputError("--{} {}: write it as {}", name, pair, form);
            found[boost::trim_copy(pair.substr(0, equals))] = boost::trim_copy(pair.substr(equals + 1));
        }
        return found;
    };

    Options options{.command = command, .inputs = words("input")};
    if (command == "run" || command == "replay")
        for (std::string& input : options.inputs)
            input = support::sample_path(input);
    for (const std::string& list : words("platform")) {
        Words names;
        for (std::string& name : boost::split(names, list, boost::is_any_of(",")))
            if (boost::trim(name); std::ranges::count(options.platforms, name) == 0)
                options.platforms.push_back(name);
    }
    options.setup.settings = assignments("set", "name=value");

    const std::string timing =
        boost::to_lower_copy(word("timing", command == "run" || command == "replay" ? "at" : "lt"));
    if (timing != "lt" && timing != "at")
        throw kit::InputError("--timing {}: use lt or at", timing);
    if (given.contains("state") && given.contains("state-from"))
        throw kit::InputError("--state and --state-from exclude each other; copy the folder to go on from it");
    if (given.contains("state") && given.contains("cut"))
        throw kit::InputError("--cut runs only a part of a scenario, which --state must not save; use --state-from");
    if (command == "boot" && !given.contains("host-firmware"))
        throw kit::InputError("boot needs --host-firmware ELF");
    options.setup.approximately_timed = timing == "at";
    options.setup.seed = number("seed", options.setup.seed);
    options.setup.state = word("state", word("state-from"));
    options.setup.saves_state = given.contains("state");
    options.setup.ssd_firmware = word("ssd-firmware", options.setup.ssd_firmware);
    options.jobs = std::min<std::uint64_t>(number("jobs", std::max(std::thread::hardware_concurrency(), 1U)), 256);
    if (options.jobs == 0)
        throw kit::InputError("-j 0: use 1 or more");
    options.json = word("json");
    options.scenario = word("scenario");
    options.keep = word("keep", "coffer-cuts");
    if (given.contains("cut"))
        options.setup.only_cut = bench::CutAddress::parse(word("cut"));
    options.format = word("format");
    options.unit = word("unit");
    if (given.contains("clock"))
        options.clock = quantity("clock", Hertz{});
    options.warmup = number("warmup", 0);
    options.latencies = word("latencies");
    options.boot = {word("host-firmware"), word("kernel"), word("initrd"),
                    given.contains("append") ? given["append"].as<std::string>() : ""};
    for (const auto& [place, file] : assignments("add-file", "/bin/program=FILE"))
        options.boot.files[place] = file;
    if (given.contains("size"))
        options.size = quantity("size", Bytes{});
    const auto asked = [&](const char* name) {
        return given.contains(name) ? std::optional(parse_place(name, word(name))) : std::nullopt;
    };
    options.query = {.drive = asked("drive"),
                     .page = asked("page"),
                     .block = asked("block"),
                     .slot = asked("slot"),
                     .lba = asked("lba"),
                     .nsid = asked("nsid"),
                     .line = asked("line"),
                     .torn = given.contains("torn"),
                     .erases = given.contains("erases"),
                     .buffer = given.contains("buffer")};
    options.markdown = given.contains("markdown");
    options.registers = given.contains("registers");

    Words files{options.boot.firmware, options.boot.kernel, options.boot.initrd, options.setup.ssd_firmware};
    for (const auto& [place, file] : options.boot.files)
        files.push_back(file);
    std::erase(files, "");
    if (!options.setup.state.empty())
        for (const std::string_view file : bench::StateFolder::files)
            files.push_back(options.setup.state / file);
    if (command == "export" && !options.inputs.empty())
        check_output(options.inputs.front(), files);
    files.insert(files.end(), options.inputs.begin(), options.inputs.end());
    const auto claim = [&](const fs::path& output) {
        check_output(output, files);
        if (!output.empty())
            files.push_back(output);
    };
    claim(options.json);
    claim(options.latencies);
    for (const instruments::Kind& kind : instruments::kinds()) {
        instruments::Kind::Given values;
        for (const instruments::Kind::Option& option : kind.options) {
            if (given.contains(option.name))
                values[option.name] = word(option.name);
            if (option.is_output && !(word(option.name) == "-" && std::string_view(option.value).ends_with("|-")))
                claim(word(option.name));
        }
        if (!values.empty())
            options.instruments.push_back(kind.make(values));
    }
    return options;
}

} // namespace

std::optional<Options> parse_options(const Words& arguments) {
    if (arguments.empty())
        throw kit::InputError("give a command; `coffer --help` lists them");
    const std::string& command = arguments.front();
    if (command == "--help" || command == "-h" || command == "help")
        return print_commands(), std::nullopt;
    if (command == "--version")
        return fmt::print("coffer {}\n", COFFER_VERSION), std::nullopt;
    if (!commands.contains(command))
        throw kit::InputError("there is no command '{}'; did you mean '{}'?", command,
                              support::nearest_key(command, commands));

    const Usage& usage = commands.at(command);
    const po::options_description known = options_of(command);
    po::options_description all;
    all.add(known).add_options()("input", po::value<Words>());
    po::variables_map given;
    try {
        po::store(po::command_line_parser(Words(arguments.begin() + 1, arguments.end()))
                      .options(all)
                      .positional(po::positional_options_description().add("input", -1))
                      .style(po::command_line_style::unix_style ^ po::command_line_style::allow_guessing)
                      .run(),
                  given);
    } catch (const po::error& error) {
        throw kit::InputError("{}; `coffer {} --help` lists the options", error.what(), command);
    }
    if (given.contains("help")) {
        std::cout << fmt::format("coffer {} {}\n{}.\n\n", command, usage.operands, usage.summary) << known;
        return std::nullopt;
    }
    Options options = interpret(command, given);
    if (options.inputs.size() < usage.least || options.inputs.size() > usage.most)
        throw kit::InputError("usage: coffer {} {}", command, usage.operands);
    return options;
}

} // namespace coffer::cli
