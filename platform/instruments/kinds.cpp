#include "platform/instruments/instrument.hpp"
#include "platform/instruments/ssd_log.hpp"

namespace coffer::instruments {

const std::vector<Kind>& kinds() {
    static const std::vector<Kind> all{
        ssd_log(),
    };
    return all;
}

} // namespace coffer::instruments
