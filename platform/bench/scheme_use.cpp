#include "platform/bench/scheme_use.hpp"

#include "models/schemes/fsencr/control.hpp"

namespace coffer::bench {

std::vector<std::string> notes_on_scheme_use(const Bench& bench) {
    using machines::Interface;
    const auto note = [&](std::string_view covered, std::string_view instead) {
        return std::vector{fmt::format("the scheme of {} protects only {}. This run {}, so that shows neither the "
                                       "scheme's cost nor its protection",
                                       bench.setup.platform, covered, instead)};
    };
    const Interface protects = machines::catalog().find(bench.setup.platform).protects;
    // FsEncr's engine can also be driven without the kernel.
    if (protects == Interface::files && bench.kernel && !bench.kernel->has_opened_file &&
        !bench.pmem->has_used_df_bit) {
        const auto* const engine = bench.machine.find<fsencr::Control>();
        if (!bench.guest.has_booted())
            return note("the kernel's files", "opened no file");
        if (!engine)
            return note("the files of Coffer's own kernel", "booted other software");
        if (!engine->has_had_driver)
            return {note("files whose keys the kernel gives to the engine", "booted a kernel with no driver for it")
                        .front() +
                    ". For Linux with the driver, run ./dev linux and give --kernel patched"};
        if (!engine->has_had_key)
            return note("the files in an fscrypt directory, on ext4 with -o dax", "opened no such file");
    }
    if (protects == Interface::objects && bench.kernel && !bench.kernel->has_attached_object)
        return note("persistent memory objects, and not files or raw memory", "attached no object");
    if (protects == Interface::block_layer && bench.guest.has_booted())
        return note("what goes through the agent's block layer", "booted software that has a driver of its own");
    if (bench.pmem && bench.pmem->has_replayed_in_ram)
        return {fmt::format("on {} a trace runs in copies of its pages in RAM, which are encrypted once, at the end. A "
                            "long one can therefore be faster than on the baseline, where each access reaches "
                            "persistent memory",
                            bench.setup.platform)};
    return {};
}

} // namespace coffer::bench
