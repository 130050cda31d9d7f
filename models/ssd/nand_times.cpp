#include "models/ssd/nand_times.hpp"

namespace coffer::ssd {

NandTimes::OfType::OfType(const kit::Scope& flash, const std::string& prefix, std::string_view page, Time to_read,
                          Time to_program, std::string_view remark)
    : read(flash, prefix + "read_time", to_read, {1ns, 10ms},
           fmt::format("Time to read {} from the cells into the page register (tR){}", page, remark)),
      program(flash, prefix + "program_time", to_program, {1ns, 100ms},
              fmt::format("Time to program {} from the page register into the cells (tPROG){}", page, remark)) {}

/// A read takes longer the more thresholds it senses: 1 and 2 in MLC, 2, 3 and 2 in TLC, and 3, 4, 4 and 4 in QLC.
NandTimes::NandTimes(const kit::Scope& flash, const Geometry& geometry) : geometry_(geometry) {
    struct Defaults {
        const char *name, *page;
        std::array<Time, 3> read, program; ///< For MLC, TLC and QLC
    };
    const std::array<Defaults, 4> defaults{{
        {"lsb.", "a word line's first page", {30us, 45us, 90us}, {300us, 450us, 1200us}},
        {"csb.", "the second page of a TLC or QLC word line", {60us, 60us, 110us}, {600us, 600us, 1600us}},
        {"msb.", "MLC's second page, or TLC's or QLC's third,", {45us, 45us, 110us}, {700us, 750us, 1800us}},
        {"tsb.", "the fourth page of a QLC word line", {110us, 110us, 110us}, {2200us, 2200us, 2200us}},
    }};
    const std::size_t cell = geometry.bits_per_cell() == 1 ? 1 : geometry.bits_per_cell() - 2;
    types_.emplace_back(flash, "", "a page of SLC flash, or of the SLC cache,", 25us, 200us);
    for (const auto& [name, page, read, program] : defaults)
        types_.emplace_back(flash, name, page, read.at(cell), program.at(cell),
                            "; the default follows the kind of cell");
}

Time NandTimes::word_line_time() const {
    Time sum{};
    for (std::uint32_t bit = 0; bit < geometry_.bits_per_cell(); ++bit)
        sum += *of({.block = geometry_.blocks() - 1, .nand_page = bit}).program;
    return sum;
}

} // namespace coffer::ssd
