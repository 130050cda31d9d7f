#include "tests/support/scratch.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace coffer::test {

Scratch::Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "coffer-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
        throw std::system_error(errno, std::generic_category(), name);
    root_ = name;
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
}

std::filesystem::path Scratch::write(std::string_view name, std::string_view content) const {
    std::filesystem::path path = root_ / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << content;
    return path;
}

std::string Scratch::read(std::string_view name) const {
    std::ostringstream content;
    content << std::ifstream(root_ / name, std::ios::binary).rdbuf();
    return content.str();
}

} // namespace coffer::test
