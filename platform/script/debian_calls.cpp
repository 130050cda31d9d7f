#include "platform/bench/bench.hpp"
#include "platform/script/script.hpp"

#include <boost/algorithm/string/trim.hpp>

namespace coffer::script {
namespace {

/// What the latest command has printed. It outlasts a cut, so that a check can learn what the work had promised.
struct Printed {
    std::string output, errors;
};

/// Skips the run unless what it is to boot has been built.
bench::DebianRequest debian_with(Script& script, const std::optional<Table>& fields) {
    Options options(fields);
    bench::DebianRequest request;
    const auto guest = options.get<std::optional<std::string>>("guest");
    const auto kernel = options.get<std::optional<std::string>>("kernel");
    const auto share = options.get<std::optional<std::string>>("share");
    request.append = options.get<std::string>("append", "");
    options.finish();
    request.folder = guest.value_or(request.folder);
    if (kernel)
        request.kernel = *kernel == request.patched ? std::filesystem::path(*kernel) : script.resolve(*kernel);
    request.share = share.value_or(script.folder());
    request.may_change_share = share.has_value();
    if (const auto remedy = request.unbuilt(); remedy && !guest)
        script.bench().supervisor.skip(*remedy);
    return request;
}

Interpreter::Values run_in_debian(bench::Bench& bench, Printed& printed, const std::string& command,
                                  const std::optional<Table>& fields) {
    Options options(fields);
    const auto input = options.get<std::string>("input", "");
    const auto timeout = options.get<std::optional<Time>>("timeout");
    const auto wanted = options.get<std::uint8_t>("status", 0);
    options.finish();
    const auto into = [&bench](std::string& kept) {
        return [&bench, &kept](std::string_view text) {
            constexpr Bytes longest = 64_MiB;
            if (kept.size() + text.size() > longest.count)
                return bench.supervisor.fault(
                    fmt::format("a command has printed over {}; send that to a file in /share", kit::to_text(longest)));
            kept += text;
        };
    };
    printed = {};
    const int status = bench.debian.run({.words = {"sh", "-c", command},
                                         .output = into(printed.output),
                                         .errors = into(printed.errors),
                                         .input = input},
                                        timeout);
    if (status == wanted)
        return {printed.output, printed.errors};
    constexpr std::size_t most_quoted = 2000;
    const std::string said = boost::trim_copy(printed.errors.empty() ? printed.output : printed.errors);
    throw kit::Failure("'{}' ended with status {}: {}", command, status,
                       said.substr(said.size() - std::min(said.size(), most_quoted)));
}

} // namespace

void define_debian(Script& script) {
    Interpreter& lua = script.lua;
    const auto printed = std::make_shared<Printed>();
    lua.define("debian.require", [&](const std::optional<Table>& fields) { debian_with(script, fields); });
    lua.define("debian.boot",
               [&](const std::optional<Table>& fields) { script.bench().debian.boot(debian_with(script, fields)); });
    lua.define("debian.run", [&script, printed](const std::string& command, const std::optional<Table>& fields) {
        return run_in_debian(script.bench(), *printed, command, fields);
    });
    lua.define("debian.printed", [printed] { return Interpreter::Values{printed->output, printed->errors}; });
    lua.define("debian.shut_down", [&] { script.bench().debian.shut_down(); });
}

} // namespace coffer::script
