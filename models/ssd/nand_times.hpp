#pragma once

#include "models/ssd/geometry.hpp"

#include <deque>

namespace coffer::ssd {

/// How long a die takes to read and to program each type of page. Those of cells with several bits are named for the
/// bit that they hold, and are programmed in this order: least, centre, most and top significant.
class NandTimes {
public:
    NandTimes(const kit::Scope& flash, const Geometry& geometry);

    struct OfType {
        OfType(const kit::Scope& flash, const std::string& prefix, std::string_view page, Time to_read, Time to_program,
               std::string_view remark = "");

        kit::Delay read, program;
    };

    const OfType& of(const Geometry::Place& place) const {
        const std::uint32_t bits = geometry_.bits_in(place.block), bit = place.nand_page % bits;
        return types_[bits == 1 ? slc : bits == 2 && bit == 1 ? msb : lsb + bit];
    }
    /// The first page of a block that is not of the cache.
    const OfType& first() const { return types_[geometry_.bits_per_cell() == 1 ? slc : lsb]; }
    Time word_line_time() const;

private:
    enum Type : unsigned { slc, lsb, csb, msb, tsb };

    const Geometry& geometry_;
    std::deque<OfType> types_;
};

} // namespace coffer::ssd
