#include "platform/instruments/debug/options.hpp"
#include "platform/instruments/instrument.hpp"
#include "platform/instruments/ssd_log.hpp"
#include "platform/instruments/trace/tracer.hpp"

namespace coffer::instruments {

const std::vector<Kind>& kinds() {
    static const std::vector<Kind> all{
        debug::gdb_option(), debug::profile_option(), debug::coverage_option(), trace::tracer(),
        ssd_log(), // Last, as it empties its file when it is attached
    };
    return all;
}

} // namespace coffer::instruments
