#include "platform/report/formats.hpp"
#include "platform/report/json.hpp"
#include "platform/support/files.hpp"
#include "platform/support/firmware.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <sstream>

namespace coffer::report {

/// A line of the template that is just {{NAME}} stands for the results, or for that file beside it.
std::string to_html(Results results) {
    for (Result& run : results.runs)
        run.output.clear();
    const std::filesystem::path folder = support::shipped_path("report");
    std::istringstream lines(support::read_file(folder / "page.html"));
    std::string html;
    for (std::string line; std::getline(lines, line);) {
        const std::size_t start = line.find_first_not_of(' ');
        if (start == std::string::npos || line.compare(start, 2, "{{") != 0 || !line.ends_with("}}"))
            html += line + '\n';
        else if (const std::string name = line.substr(start + 2, line.size() - start - 4); name == "results")
            html += boost::replace_all_copy(to_json(results), "<", "\\u003c"); // Nothing can then end the element.
        else
            html += support::read_file(folder / name) + '\n';
    }
    return html;
}

} // namespace coffer::report
