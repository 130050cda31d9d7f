#include "platform/bench/bench.hpp"
#include "platform/script/script.hpp"

namespace coffer::script {
namespace {

using Fields = std::optional<Table>;
using Timeout = std::optional<Time>;

// The shell of firmware/linux prompts with the status of its last command between these.
const std::string prompt_start = "coffer[", prompt_end = "]# ";
constexpr std::size_t longest_line = 4000; // Linux's terminal drops what goes past 4 KiB.

bench::BootRequest with_fields(Script& script, bench::BootRequest request, const Fields& fields) {
    Options options(fields);
    const auto path = [&](const char* name, const std::filesystem::path& default_value) {
        const auto given = options.get<std::optional<std::string>>(name);
        return given ? script.resolve(*given) : default_value;
    };
    request.firmware = path("firmware", request.firmware);
    request.kernel = path("kernel", request.kernel);
    request.initrd = path("initrd", request.initrd);
    request.command_line = options.get<std::string>("append", "");
    request.offers.aia = options.get("aia", request.offers.aia);
    for (const auto& [name, source] : options.get("files", script.lua.new_table()).entries())
        request.files[name.as<std::string>("a path in the initramfs")] =
            script.resolve(source.as<std::string>("a file"));
    options.finish();
    if (request.firmware.empty())
        throw kit::InputError("give firmware = \"FILE.elf\"");
    return request;
}

struct Answer {
    std::string text, status;
};

Answer await_prompt(bench::Guest& guest, Timeout timeout) {
    const std::string panic = "Kernel panic - not syncing";
    std::string text = guest.await_text({prompt_start, panic}, timeout);
    if (text.ends_with(panic)) {
        guest.await_text({"\n"});
        throw kit::Failure("{}", guest.describe_panic());
    }
    const std::string status = guest.await_text({prompt_end});
    return {text.erase(text.size() - prompt_start.size()), status.substr(0, status.size() - prompt_end.size())};
}

/// Skips the run unless what it is to boot has been built.
bench::BootRequest linux_with(Script& script, const Fields& fields) {
    const bench::BootRequest built = bench::BootRequest::built_linux();
    bench::BootRequest request = with_fields(script, built, fields);
    std::error_code not_there;
    if ((request.firmware == built.firmware || request.kernel == built.kernel || request.initrd == built.initrd) &&
        !std::filesystem::exists(built.kernel, not_there))
        script.bench().supervisor.skip("Linux has not been built; run ./dev linux");
    return request;
}

std::string run_command(bench::Guest& guest, const std::string& command, Timeout timeout) {
    if (command.size() > longest_line || std::ranges::any_of(command, [](unsigned char key) { return key < ' '; }))
        throw kit::InputError("a command is one line of up to {} characters, with no control characters", longest_line);
    guest.take_text();
    guest.type(command + "\n");
    Answer answer = await_prompt(guest, timeout);
    answer.text.erase(0, answer.text.find('\n') + 1); // Its echo
    if (answer.status != "0")
        throw kit::Failure("'{}' ended with status {}: {}", command, answer.status,
                           answer.text.substr(0, answer.text.find_last_not_of('\n') + 1));
    return answer.text;
}

} // namespace

void define_guest(Script& script) {
    Interpreter& lua = script.lua;
    lua.define("host.boot", [&](const Table& fields) { script.bench().guest.boot(with_fields(script, {}, fields)); });
    lua.define("console.type", [&](const std::string& text) { script.bench().guest.type(text); });
    lua.define("console.wait", [&](const std::string& text, Timeout timeout) {
        return script.bench().guest.await_text({text}, timeout);
    });
    lua.define("console.wait_for_end", [&](Timeout timeout) {
        bench::Guest& guest = script.bench().guest;
        const int status = guest.await_end(timeout);
        return Interpreter::Values{status, guest.take_text()};
    });

    lua.define("linux.require", [&] { linux_with(script, {}); });
    lua.define("linux.boot", [&](const Fields& fields) {
        bench::Bench& bench = script.bench();
        const bench::Measurement::Interlude unmeasured(bench.measurement);
        bench.guest.boot(linux_with(script, fields));
        return await_prompt(bench.guest, {}).text;
    });
    lua.define("linux.run", [&](const std::string& command, Timeout timeout) {
        return run_command(script.bench().guest, command, timeout);
    });
}

} // namespace coffer::script
