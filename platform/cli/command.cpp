#include "platform/cli/command.hpp"

#include "platform/support/files.hpp"
#include "platform/support/shell.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <set>
#include <unistd.h>

namespace coffer::cli {
namespace {

using support::for_shell;

constexpr std::string_view program = "coffer";

std::string assignments(const kit::Settings& variables) {
    std::string text;
    for (const auto& [name, value] : variables)
        text += fmt::format("{}={} ", name, for_shell(value));
    return text;
}

} // namespace

Command Command::essence() const {
    static const std::set<std::string_view> decisive{
        "platform",   "timing",       "seed",          "set",         "sweep",        "state",
        "state-from", "ssd-firmware", "scenario",      "name",        "tag",          "skip-tag",
        "cut",        "format",       "unit",          "columns",     "placement",    "clock",
        "warmup",     "runtime",      "requests",      "job-runtime", "section",      "fit",
        "append",     "add-file",     "host-firmware", "kernel",      "initrd",       "size",
        "catalog",    "aia",          "share",         "guest",       "fast-forward", "precondition"};
    Command essence = *this;
    std::erase_if(essence.options, [](const auto& option) { return !decisive.contains(option.first); });
    return essence;
}

Command Command::with(const Command& whole, std::initializer_list<const char*> names) const {
    Command more = *this;
    for (const char* option : names)
        if (whole.options.contains(option))
            more.options[option] = whole.options.at(option);
    return more;
}

std::string Command::text() const {
    std::string text = fmt::format("{}{} {}", assignments(variables), program, name);
    for (const std::string& input : ends_with_command() ? Words{} : inputs)
        text += ' ' + for_shell(input.starts_with('-') ? "./" + input : input);
    for (const auto& [option, values] : options)
        for (const std::string& value : values)
            text += value == "on" && is_switch(option)
                        ? " --" + option
                        : fmt::format(" --{}{}{}", option, value.starts_with('-') ? '=' : ' ', for_shell(value));
    if (ends_with_command() && !inputs.empty())
        text += " --";
    for (const std::string& word : ends_with_command() ? inputs : Words{})
        text += ' ' + for_shell(word);
    return text;
}

kit::Settings own_variables() {
    kit::Settings variables;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string text = *entry, name = text.substr(0, text.find('='));
        if (name.starts_with("COFFER_") && name != text)
            variables[name] = text.substr(name.size() + 1);
    }
    return variables;
}

kit::Settings own_variables_named_in(const kit::Settings& sources) {
    kit::Settings variables = own_variables();
    std::string text;
    for (const auto& [path, hash] : sources)
        if (!variables.empty() && !hash.empty())
            text += support::read_file(path);
    std::erase_if(variables, [&](const auto& variable) { return text.find(variable.first) == std::string::npos; });
    return variables;
}

void set_own_variables(const kit::Settings& variables) {
    for (const auto& [name, value] : own_variables())
        unsetenv(name.c_str());
    for (const auto& [name, value] : variables)
        if (name.starts_with("COFFER_")) // They come from a file.
            setenv(name.c_str(), value.c_str(), 1);
}

std::string with_own_path(const std::string& text, const kit::Settings& variables, const std::string& launcher) {
    const std::string before = assignments(variables);
    if (!text.starts_with(before + std::string(program)))
        return text;
    return before + launcher + for_shell(std::filesystem::read_symlink("/proc/self/exe").string()) +
           text.substr(before.size() + program.size());
}

bool is_command(std::string_view name, const std::string& text, const kit::Settings& variables) {
    return text.starts_with(fmt::format("{}{} {} ", assignments(variables), program, name));
}

} // namespace coffer::cli
