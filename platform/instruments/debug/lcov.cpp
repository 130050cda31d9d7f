#include "platform/instruments/debug/lcov.hpp"

#include "models/kit/error.hpp"
#include "platform/instruments/debug/debug_info.hpp"
#include "platform/instruments/debug/source_files.hpp"

#include <algorithm>
#include <map>

namespace coffer::debug {
namespace {

using Lines = std::map<int, bool>;
using Files = std::map<std::string, Lines>;

/// Throws InputError if the file can no longer say.
Files lines_of(const ExecutedCode::Program& program, const ExecutedCode& executed) {
    const cpu::ElfImage image(program.path);
    if (ExecutedCode::Program::of(image) != program)
        throw kit::InputError("{}: has changed since it ran", program.path);
    Files files;
    for (const auto& [address, line] : DebugInfo(program.path).statements())
        if (image.segment_at(address) != nullptr) // The functions that the linker dropped are at address zero.
            files[line.file][line.number] |= executed.has_run(program, address);
    if (files.empty())
        throw kit::InputError("{}: has no line information; build it with -g", program.path);
    return files;
}

} // namespace

Tracefile to_lcov(const ExecutedCode& executed) {
    Tracefile result;
    Files merged;
    for (const ExecutedCode::Program& program : executed.programs()) {
        try {
            const Files files = lines_of(program, executed);
            bool has_source = false;
            // genhtml gives up at a file that it cannot read, and the C library's are not installed.
            for (const auto& [file, lines] : files) {
                if (const auto root = source_root(file, program.path)) {
                    has_source = true;
                    Lines& all = merged[(*root / file).lexically_normal()];
                    for (const auto& [number, has_run] : lines)
                        all[number] |= has_run;
                }
            }
            if (!has_source)
                throw kit::InputError("{}: none of its sources is to be found, such as {}", program.path,
                                      files.begin()->first);
        } catch (const kit::InputError& error) {
            result.notes.insert(fmt::format("no coverage of {}", error.what()));
        }
    }
    if (executed.has_overflowed())
        result.notes.insert(
            fmt::format("coverage is incomplete, as more than {} pages of code ran", ExecutedCode::most_pages));

    for (const auto& [file, lines] : merged) {
        result.text += fmt::format("TN:\nSF:{}\n", file);
        for (const auto& [number, has_run] : lines)
            result.text += fmt::format("DA:{},{:d}\n", number, has_run);
        result.text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", lines.size(),
                                   std::ranges::count(lines, true, &Lines::value_type::second));
    }
    return result;
}

} // namespace coffer::debug
