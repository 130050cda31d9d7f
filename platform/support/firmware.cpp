#include "platform/support/firmware.hpp"

namespace coffer::support {

std::filesystem::path firmware_path(const std::string& name) {
    namespace fs = std::filesystem;
    const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
    const fs::path shipped = prefix / "share/coffer/firmware" / (name + ".elf");
    std::error_code not_there;
    return name.find_first_of("/.") == std::string::npos && fs::exists(shipped, not_there) ? shipped : fs::path(name);
}

} // namespace coffer::support
