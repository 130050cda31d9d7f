#include "platform/report/formats.hpp"
#include "platform/report/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace coffer::report {
namespace {

/// On one line, and with no markup but for code between backticks.
std::string plain(const std::string& text) {
    const bool has_code = std::ranges::count(text, '`') % 2 == 0;
    std::string markdown;
    bool in_code = false;
    for (const char letter : valid_utf8(text)) {
        if (letter == '`' && has_code)
            in_code = !in_code;
        else if (letter == '|' || (!in_code && std::string_view("\\`*_<[#").find(letter) != std::string_view::npos))
            markdown += '\\';
        markdown += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
    return markdown;
}

/// Those that have the same `key` come together, where the first of them stood.
template <typename Key>
void gather(std::vector<Claim>& claims, Key key) {
    for (auto rest = claims.begin(); rest != claims.end();)
        rest = std::stable_partition(rest, claims.end(),
                                     [first = key(*rest), key](const Claim& claim) { return key(claim) == first; });
}

std::string row(const Claim& claim) {
    const std::string cause = claim.cause.empty() ? "The cause is not known." : plain(claim.cause);
    return fmt::format("| {} | {} | {} | {} | {} |\n", plain(claim.claim), plain(claim.published), plain(claim.ours),
                       plain(claim.tolerance),
                       !claim.reproduced     ? "**Not reproduced.** " + cause
                       : claim.cause.empty() ? "Reproduced"
                                             : "Reproduced. " + cause);
}

} // namespace

std::string to_markdown(const Results& results) {
    const auto method = [](const Claim& claim) { return std::tuple(claim.paper, claim.command, claim.scale); };
    std::vector<Claim> claims = results.claims;
    gather(claims, method);
    gather(claims, [](const Claim& claim) { return claim.paper; });

    std::string page = fmt::format(
        "# Published against measured\n\nWritten by Coffer {} with `--report FILE.md`. {} of the {} claims are reproduced "
        "within their\ntolerances. Each table follows the scale at which it was measured, and the command that measures it.\n",
        plain(results.version), std::ranges::count_if(claims, &Claim::reproduced), claims.size());
    if (const auto failed = std::ranges::count_if(results.runs, &Result::has_failed); failed > 0)
        page += fmt::format("\n**{} of the runs did not pass, so claims may be missing.**\n", failed);
    const Claim* previous = nullptr;
    for (const Claim& claim : claims) {
        if (previous == nullptr || claim.paper != previous->paper)
            page += fmt::format("\n## {}\n", plain(claim.paper));
        if (previous == nullptr || method(claim) != method(*previous)) {
            std::string command = valid_utf8(claim.command);
            std::ranges::replace_if(
                command, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
            page += fmt::format("\nScale: {}\n\n    {}\n\n| Claim | The paper | Ours | Tolerance | Verdict |\n"
                                "|---|---|---|---|---|\n",
                                plain(claim.scale), command);
        }
        page += row(claim);
        previous = &claim;
    }
    return page;
}

} // namespace coffer::report
