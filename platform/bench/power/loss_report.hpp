#pragma once

#include "platform/bench/bench.hpp"

namespace coffer::bench {

/// While it exists, it follows what is written up to a cut, so that a check that fails can be told what was lost.
class LossReport {
public:
    explicit LossReport(Bench& bench);
    LossReport(const LossReport&) = delete;
    LossReport& operator=(const LossReport&) = delete;
    ~LossReport();

    /// Just before the cut. `unfenced` is null unless persistent memory needs fences.
    void note_cut(memory::UnfencedLines* unfenced);
    /// Lines to add to the failure's message.
    std::string text() const;

private:
    std::optional<std::uint32_t> logical_page_of(const WriteTrail::Block& block) const;

    Bench& bench_;
    WriteTrail trail_{kit::now};
    std::string unfenced_;
};

} // namespace coffer::bench
