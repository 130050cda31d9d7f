#include "models/kit/error.hpp"
#include "models/kit/spelling.hpp"
#include "platform/cli/command.hpp"
#include "platform/instruments/instrument.hpp"
#include "platform/script/platform_files.hpp"
#include "platform/support/firmware.hpp"

#include <boost/program_options.hpp>

#include <iostream>

namespace coffer::cli {
namespace {

namespace po = boost::program_options;

struct Usage {
    std::string_view operands;
    std::size_t least, most;
    std::string_view summary;
};

const std::map<std::string, Usage, std::less<>> commands{
    {"list", {"[PLATFORM|FILE.lua ...]", 0, SIZE_MAX, "Name the platforms, or those of a platform file"}},
    {"describe",
     {"PLATFORM|FILE.lua ...", 1, SIZE_MAX, "Show a platform's block diagram, memory maps, parameters and statistics"}},
    {"run", {"SCENARIO.lua|DIR ...", 1, SIZE_MAX, "Run the scenarios of these Lua files or folders"}},
    {"replay", {"TRACE|JOB.fio", 1, 1, "Replay a block trace, a fio job or a memory trace, verifying every read"}},
    {"merge",
     {"RESULTS.json ...", 1, SIZE_MAX,
      "Join the results of shards or of whole commands, compare them, and write them in any form"}},
    {"boot", {"--host-firmware ELF", 0, 0, "Boot your own host firmware, or Linux, with the UART on the terminal"}},
    {"debian",
     {"[-- COMMAND...]", 0, SIZE_MAX, "Run a command, or a shell, in the Debian guest, and exit with its status"}},
    {"import",
     {"IMAGE --state DIR", 1, 1,
      "Write a raw disk image to a platform's drive, through its protection, and save the state"}},
    {"export", {"IMAGE --state-from DIR", 1, 1, "Read a raw disk image from the drive of a saved state"}},
    {"inspect", {"DIR", 1, 1, "Show what a saved state holds, without changing it"}},
};

void print_commands() {
    for (const auto& [name, usage] : commands)
        fmt::print("coffer {:<31} {}\n", fmt::format("{} {}", name, usage.operands), usage.summary);
    fmt::print("\n`coffer COMMAND --help` lists a command's options.\n");
}

auto* text(const char* name) {
    return po::value<std::string>()->value_name(name);
}

auto* texts(const char* name) {
    return po::value<Words>()->value_name(name);
}

void add_inspection(po::options_description_easy_init add) {
    add("lba", text("N"),
        "Show each copy of this logical block on flash and in the write buffer, and which is current");
    add("nsid", text("N"), "Look for --lba in this namespace (default: 1)");
    add("block", text("N"), "Show the spare areas of this erase block");
    add("page", text("N"), "Show the spare area and the data of this physical page");
    add("torn", "Show the flash pages that a power cut has torn, or whose data are bad");
    add("erases", "Show the erase counts and the bad blocks");
    add("buffer", "Show the tags of the write buffer");
    add("slot", text("N"), "Show the tag and the data of this slot of the write buffer");
    add("drive", text("N"), "Look at this drive, counted from 0 (default: 0)");
    add("line", text("OFFSET"), "Show the counter, MAC and tree path of this line of persistent memory");
    add("medium", text("NAME[:OFFSET]"),
        "Show up to 4 KiB of any medium outside the chips, from that byte or from the first that is stored");
}

void add_outputs(po::options_description_easy_init add) {
    add("json", text("FILE"), "Write the results to this file, as JSON");
    add("csv", text("FILE"), "Write the results as CSV, with a row for each run");
    add("junit", text("FILE"), "Write the results as JUnit XML");
    add("report", texts("FILE.html|.md|.csv"),
        "Write a web page with charts (.html), or the papers' figures beside ours (.md or .csv)");
    add("baseline", text("FILE.json"), "Fail if a run of these earlier results is missing, or a metric has moved");
    add("tolerance", texts("METRIC=N[%]"),
        "Let a metric, or those that match a pattern such as io.*, differ this much from the baseline (default: not at all)");
    add("update-baseline", "Replace the baseline's file with the new results");
}

void add_machine(po::options_description_easy_init add) {
    add("timing", text("lt|at"),
        "Simulate loosely timed (lt) or approximately timed (at) (default: at for run and replay, or else lt)");
    add("seed", text("N"), "Seed the secrets, the data and the random workloads (default: 1)");
    add("jobs,j", text("N"),
        "Simulate this many runs, or copies of a run at power cuts, at a time (default: one for each core)");
    add("state", text("DIR"),
        "Start from the machine that is saved in this folder, if there is one, and save it there afterwards");
    add("state-from", text("DIR"),
        "Start from the machine that is saved in this folder, and leave the folder unchanged");
    add("precondition", text("HOW"),
        "Start with drives that are full and aged: steady, in moments where it can be, or written, by really writing");
    add("ssd-firmware", text("ELF"), "Run this firmware on the SSD's cores, in place of the platform's own");
    for (const instruments::Kind& kind : instruments::kinds())
        for (const instruments::Kind::Option& option : kind.options)
            add(option.name, option.value ? text(option.value) : text("")->implicit_value("", "")->zero_tokens(),
                option.help);
}

void add_campaign(po::options_description_easy_init add) {
    add("sweep", texts("NAME=A,B,C"),
        "Run with each value of a parameter, or of seed, timing or ssd-firmware; several sweeps make a grid");
    add("list", "Name the runs without simulating them");
    add("time-limit", text("TIME|none"),
        "Stop a run after this much wall-clock time (default: 1h for a scenario, none for a replay)");
    add("memory-limit", text("SIZE|none"),
        "Stop a run that uses more memory than this (default: 80% of this computer's)");
    add("out", text("DIR"), "Keep the logs and the state of each failed run in this folder");
    add("shard", text("I/N"), "Do only the Ith of N shares of the runs, for `coffer merge` to join");
    add("executor", text("local|slurm"), "Simulate on this computer, or as a Slurm job array (default: local)");
    add("tasks", text("N"), "Split the Slurm job array into this many tasks (default: one for each run, up to 100)");
}

/// Such a command takes platforms as its operands, and prints its answer.
bool is_about_platforms(const std::string& command) {
    return command == "list" || command == "describe";
}

/// There --json needs no value, so the word after it is its file only if that cannot be a platform or an option.
Words with_json_target(Words arguments) {
    const auto is_target = [](const std::string& word) {
        return word == "-" || word.ends_with(".json") ||
               (!word.starts_with('-') && word.find('/') != std::string::npos && !script::file_in(word));
    };
    for (std::size_t index = 0; index < arguments.size(); ++index)
        if (arguments[index] == "--json" && (index + 1 == arguments.size() || !is_target(arguments[index + 1])))
            arguments[index] = "--json=-";
    return arguments;
}

po::options_description options_of(const std::string& command) {
    po::options_description known("Options", 120);
    auto add = known.add_options();
    add("help,h", "Show this help");
    if (command == "inspect")
        add_inspection(add);
    if (command == "merge") {
        add_outputs(add);
        add("time-limit", text("TIME|none"),
            "Stop a scenario's compare function after this much wall-clock time (default: 1h)");
    }
    if (command == "inspect")
        return known;
    add("catalog", texts("FILE.lua"),
        "Add this file's platforms to the catalogue, so that they are chosen beside the built-in ones; may be repeated");
    if (command == "merge")
        return known;
    add("platform,p", texts("NAME|FILE.lua[,...]"),
        "Choose platforms: by name, all those of a platform file, or one of those as FILE.lua:NAME");
    if (is_about_platforms(command))
        add("json", text("[FILE.json]"), "Write the answer as JSON, to standard output or to this file");
    if (command == "list")
        return known;
    add("set", texts("NAME=VALUE"), "Set a parameter on the platforms that have it; may be repeated");
    if (command == "describe") {
        add("markdown", "Write only the parameters and statistics of all the given platforms, as Markdown tables");
        add("registers", "Write only the device registers of all the given platforms, as Markdown tables");
        return known;
    }
    add_machine(add);
    add_outputs(add);
    if (command == "run" || command == "replay" || command == "debian")
        add_campaign(add);
    if (command == "run")
        add("resume", text("DIR"), "Keep each finished run in this folder, and make only those that it lacks");
    if (command == "run" || command == "debian")
        add("fast-forward",
            "Simulate loosely timed up to the first mark; the points of a sweep over delays share that");
    if (command == "debian") {
        add("share", text("DIR"),
            "Let the guest read and write this folder, at /share (default: the working folder, which it can only read)");
        add("guest", text("DIR"), "Boot the guest that ./dev debian --guest DIR has made");
        add("kernel", text("IMAGE|patched"), "Boot this Linux image, or that of ./dev linux, in place of Debian's own");
        add("append", text("TEXT"), "Add this to the Linux kernel's command line");
    }
    if (command == "boot") {
        add("host-firmware", text("ELF"), "Run this firmware on the host, after the boot ROM");
        add("kernel", text("IMAGE"), "Load this Linux image after the firmware, as OpenSBI's fw_jump.elf expects");
        add("initrd", text("FILE"), "Give the Linux kernel this initramfs");
        add("append", text("TEXT"), "Give the Linux kernel this command line");
        add("aia", "Describe the APLIC and the IMSICs in the device tree, in place of the PLIC, so that MSI-X works");
        add("add-file", texts("PATH=FILE"), "Add FILE to the initramfs, at PATH; may be repeated");
    }
    if (command == "export")
        add("size", text("SIZE"), "Read this much of the drive, from its start");
    if (command == "run") {
        add("name", texts("TEXT"), "Run only the scenarios that have this text in their names or their files' paths");
        add("tag", texts("TAG[,TAG...]"), "Run only the scenarios that have one of these tags");
        add("skip-tag", texts("TAG[,TAG...]"), "Leave out the scenarios that have one of these tags");
        add("scenario", text("NAME"), "Run only the scenario of this name");
        add("cut", text("N:N[:N]"), "Try only this power cut of a scenario's exploration, as a failure names it");
    }
    if (command == "replay") {
        add("format", text("NAME"),
            "Read the file in this format. Block traces: msr, spc, alibaba, tencent, systor, cloudphysics, fiu, disksim, mqsim, blkparse, "
            "blktrace, ftrace or iolog. Memory traces: dramsys, dramsim3, ramulator2, ramulator-cpu, vans, nvmain, "
            "usimm or lackey. Job files: fio (default: found from the content)");
        add("clock", text("FREQUENCY"), "Count a memory trace's cycles at this frequency (default: 1333MHz)");
        add("unit", text("bytes|sectors"), "Read a five-column trace's offsets and sizes in this unit");
        add("columns", text("LIST"),
            "Say what each column holds, for a block trace that is a table of your own, as in "
            "time:us,device,op,offset:sectors,size:bytes");
        add("placement", text("apart|mqsim"),
            "Lay a trace's devices end to end on the drive, or let them share its addresses as in MQSim (default: apart)");
        add("fit", text("SIZE"),
            "Place the requests within this much of the device (default: the size of the smallest chosen device)");
        add("warmup", text("N"), "Do not measure the first N requests");
        add("runtime", text("TIME"), "End the workload once this much simulated time has been measured");
        add("requests", text("N"), "End the workload once this many requests have been measured");
        add("job-runtime", text("TIME"), "End each fio job after this long, and go on to those that wait for it");
        add("section", texts("NAME"), "Run only this job of a fio file; may be repeated");
        add("latencies", text("FILE"), "Write each request's latency to this file, as CSV");
    }
    return known;
}

} // namespace

bool Command::ends_with_command() const {
    return commands.contains(name) && commands.at(name).operands.starts_with("[-- ");
}

bool Command::is_switch(const std::string& option) const {
    const po::options_description known = options_of(name);
    const po::option_description* const found = known.find_nothrow(option, false);
    return found != nullptr && found->semantic()->max_tokens() == 0;
}

std::optional<Command> parse_command(const Words& arguments) {
    if (arguments.empty())
        throw kit::InputError("give a command; `coffer --help` lists them");
    const std::string& command = arguments.front();
    if (command == "--help" || command == "-h" || command == "help")
        return print_commands(), std::nullopt;
    if (command == "--version")
        return fmt::print("coffer {}\n", support::version()), std::nullopt;
    if (!commands.contains(command))
        throw kit::InputError("there is no command '{}'; did you mean '{}'?", command,
                              kit::nearest_key(command, commands));

    const Usage& usage = commands.at(command);
    const po::options_description known = options_of(command);
    po::options_description all;
    all.add(known).add_options()("input", po::value<Words>());
    const Words rest(arguments.begin() + 1, arguments.end());
    po::variables_map given;
    try {
        po::store(po::command_line_parser(is_about_platforms(command) ? with_json_target(rest) : rest)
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

    Command parsed{command};
    for (const auto& [name, variable] : given) {
        const auto* one = boost::any_cast<std::string>(&variable.value());
        const auto* several = boost::any_cast<Words>(&variable.value());
        Words& words = name == "input" ? parsed.inputs : parsed.options[name];
        if (several != nullptr)
            words = *several;
        else
            words = {all.find(name, false).semantic()->max_tokens() == 0 ? "on" : *one};
    }
    std::size_t operands = parsed.inputs.size();
    if (is_about_platforms(command)) {
        Words& platforms = parsed.options["platform"];
        platforms.insert(platforms.begin(), parsed.inputs.begin(), parsed.inputs.end());
        operands = platforms.size();
    }
    if (operands < usage.least || operands > usage.most)
        throw kit::InputError("usage: coffer {} {}", command, usage.operands);
    return parsed;
}

} // namespace coffer::cli
