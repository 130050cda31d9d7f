#include "platform/cli/files_in_use.hpp"

#include "models/kit/error.hpp"

#include <algorithm>
#include <unistd.h>

namespace coffer::cli {

namespace fs = std::filesystem;

void FilesInUse::read(const fs::path& path) {
    if (!path.empty())
        files_.push_back(path);
}

void FilesInUse::write(const fs::path& path) {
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
    if (path.extension() == ".lua" || path.extension() == ".elf" || std::ranges::any_of(files_, is))
        throw kit::InputError("{}: this command may use that file for something else; name another", path.string());
    files_.push_back(path);
}

} // namespace coffer::cli
