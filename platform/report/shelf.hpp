#pragma once

#include "platform/report/result.hpp"
#include "platform/support/spool.hpp"

namespace coffer::report {

/// Keeps results outside the process's address space. Each run is a fork of the process that gathers them, and a fork
/// takes time for every page that is mapped: kept in the heap, they would make each run slower than the last.
class Shelf {
public:
    void add(const Result& result);
    Result at(std::size_t index) const;
    std::size_t size() const { return edges_.size() - 1; }

private:
    support::Spool spool_;
    std::vector<std::size_t> edges_{0};
};

} // namespace coffer::report
