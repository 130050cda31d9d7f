#include "platform/instruments/instrument.hpp"

namespace coffer::instruments {

const std::vector<Kind>& kinds() {
    static const std::vector<Kind> all{};
    return all;
}

} // namespace coffer::instruments
