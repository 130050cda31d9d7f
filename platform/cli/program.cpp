#include "platform/cli/program.hpp"

#include "platform/cli/commands.hpp"
#include "platform/cli/platform_choice.hpp"
#include "platform/report/formats.hpp"
#include "platform/support/files.hpp"
#include "platform/support/firmware.hpp"

#include <systemc>

#include <cstdlib>

namespace {

std::function<void(coffer::machines::Catalog&)> extension = [](coffer::machines::Catalog&) {};

/// A command that ends before its verdicts still leaves JUnit, so that CI shows why and keeps no earlier result.
int carry_out(int (*command)(const coffer::cli::Options&), coffer::cli::Options& options) {
    using namespace coffer;
    try {
        cli::choose_platforms(options);
        return command(options);
    } catch (...) {
        if (options.junit.empty())
            throw;
        report::Result whole{.file = "coffer", .scenario = options.command.name, .platform = "command"};
        whole.attempt([] { throw; });
        whole.command = options.command.text();
        support::write_file(options.junit, report::to_junit({.version = support::version(), .runs = {whole}}));
        throw;
    }
}

} // namespace

int sc_main(int argc, char* argv[]) {
    using namespace coffer;
    const std::map<std::string, int (*)(const cli::Options&)> commands{{"list", cli::list},
                                                                       {"describe", cli::describe},
                                                                       {"run", cli::run},
                                                                       {"replay", cli::replay},
                                                                       {"merge", cli::merge},
                                                                       {"boot", cli::boot},
                                                                       {"debian", cli::debian},
                                                                       {"import", cli::import_disk},
                                                                       {"export", cli::export_disk},
                                                                       {"inspect", cli::inspect_state}};

    int status = 0;
    report::Result whole;
    whole.attempt([&] {
        extension(machines::catalog());
        if (const auto command = cli::parse_command({argv + 1, argv + argc})) {
            cli::Options options = cli::interpret(*command);
            status = carry_out(commands.at(command->name), options);
            for (const auto& instrument : options.instruments)
                instrument->conclude();
        }
        if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && status == 0)
            throw kit::InputError("standard output cannot be written; send it elsewhere");
    });
    if (whole.outcome == report::Outcome::passed)
        return status;
    fmt::print(stderr, "coffer: {}\n", whole.message);
    return report::exit_status(whole.outcome);
}

int coffer::cli::run_program(int argc, char* argv[], const std::function<void(machines::Catalog&)>& extend,
                             const char* prefix) {
    if (extend)
        extension = extend;
    if (*prefix != '\0')
        support::set_prefix(prefix);
    setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 0);
    return sc_core::sc_elab_and_sim(argc, argv);
}
