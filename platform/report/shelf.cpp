#include "platform/report/shelf.hpp"

#include "platform/report/json.hpp"

namespace coffer::report {

void Shelf::add(const Result& result) {
    const std::string packed = pack(result);
    spool_.append(packed);
    edges_.push_back(edges_.back() + packed.size());
}

Result Shelf::at(std::size_t index) const {
    return unpack(spool_.read(edges_.at(index), edges_.at(index + 1) - edges_[index]));
}

} // namespace coffer::report
