#pragma once

#include "models/kit/device.hpp"

namespace coffer::kit {

/// A level-sensitive wire, such as an interrupt. Unlike a signal it takes no delta cycle, so a core that clears an
/// interrupt by a register access sees it gone when the access returns.
class LineInterface : public virtual sc_core::sc_interface {
public:
    virtual void drive(bool level) = 0;
};

class LineInput : public LineInterface {
public:
    explicit LineInput(std::function<void(bool)> changed) : changed_(std::move(changed)) {}
    void drive(bool level) override { changed_(level); }

private:
    std::function<void(bool)> changed_;
};

/// Tells its inputs of each change of level. Without power it is low, and they forget it themselves.
class LineOutput : public sc_core::sc_port<LineInterface, 0, sc_core::SC_ZERO_OR_MORE_BOUND> {
public:
    LineOutput(const Device& owner, const std::string& name)
        : sc_port(name.c_str()), level_(owner.power()), probe_(owner, name, Probe::Shape::wire) {}

    void set(bool level) {
        if (*level_ != level)
            change_to(level);
    }

private:
    void end_of_elaboration() override {
        for (int input = 0; input < size(); ++input)
            inputs_.push_back((*this)[input]);
    }

    void change_to(bool level) {
        *level_ = level;
        if (probe_ && level)
            high_ = probe_.begin(now(), 0, "high");
        else if (probe_)
            probe_.end(high_, now());
        for (LineInterface* input : inputs_)
            input->drive(level);
    }

    Powered<bool> level_;
    std::vector<LineInterface*> inputs_;
    Probe probe_;
    Ticket high_ = 0;
};

} // namespace coffer::kit
