#include "platform/support/lists.hpp"

#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

namespace coffer::support {

std::vector<std::string> split(const std::string& list, char separator) {
    std::vector<std::string> items;
    for (std::string& item : boost::split(items, list, [=](char letter) { return letter == separator; }))
        boost::trim(item);
    return items;
}

} // namespace coffer::support
