#pragma once

#include "Vaccess_control.h"
#include "models/ssd/guarded_buffer.hpp"

#include <cstring>

/// access_control.sv in the drive. Every register access and every word of data passes through the RTL.
///
/// Its clock is gated: it ticks only for those, and in no simulated time, as the base class charges for the cells. So
/// it serves loosely timed callers too, and costs nothing while the drive idles.
class VerilatedAcm : public coffer::ssd::GuardedBuffer {
    using Time = coffer::Time;

public:
    using GuardedBuffer::GuardedBuffer;

    coffer::kit::TargetPort control{*this, "control", 1, {.serve = std::bind_front(&VerilatedAcm::serve, this)}};
    coffer::kit::Counter cycles{*this, "rtl_cycles", "count", "Clock edges that the RTL was evaluated for"};

    tlm::tlm_target_socket<64>& control_socket() override { return control; }
    void glitch(Time duration) override { *forced_until_ = coffer::kit::now() + duration; }

private:
    enum Operation { idle, wipe_cells, write_other_copy, flip_selector };
    static constexpr std::uint64_t word = 8, code_size = 16, selector_at = 2 * code_size, register_count = 4;

    void tick() {
        rtl_.clk = 0;
        rtl_.eval();
        rtl_.clk = 1;
        rtl_.eval();
        ++cycles;
    }

    void pulse(CData& input) {
        input = 1;
        tick();
        input = 0;
    }

    /// Brings the match register up to date for something that lasts until `end`.
    void settle(Time end) {
        rtl_.force_match = end < *forced_until_;
        tick();
    }

    void sense_code() {
        code_.read(0, coffer::bytes_of(rtl_.code_copy0));
        code_.read(code_size, coffer::bytes_of(rtl_.code_copy1));
        code_.read(selector_at, coffer::bytes_of(rtl_.code_selector));
    }

    void power_on() override {
        rtl_.tries = *tries;
        sense_code();
        pulse(rtl_.reset);
    }

    void lock() override { pulse(rtl_.link_lost); }
    bool admits_debugger() const override { return false; }

    bool gate(coffer::ByteSpan data, bool, Time end) override {
        settle(end);
        for (std::size_t done = 0; done < data.size(); done += word) {
            const std::size_t length = std::min(word, data.size() - done);
            std::memcpy(&rtl_.word_in, &data[done], length);
            tick();
            std::memcpy(&data[done], &rtl_.word_out, length);
        }
        denied += !rtl_.open;
        return rtl_.open;
    }

    /// A burst becomes one access for each register that it touches.
    coffer::kit::Task serve(coffer::kit::Payload& payload, coffer::kit::Cursor& at) {
        if (!coffer::kit::accept_within(payload, register_count * word))
            return {};
        std::uint64_t address = payload.get_address();
        for (coffer::ByteSpan rest = coffer::kit::data_of(payload); !rest.empty();) {
            const std::uint64_t lane = address % word;
            const coffer::ByteSpan beat = rest.first(std::min(word - lane, rest.size()));
            rtl_.register_index = address / word;
            settle(at.now());
            if (payload.is_read())
                std::memcpy(beat.data(), &coffer::bytes_of(rtl_.register_out)[lane], beat.size());
            else
                write_register(lane, beat, at.now());
            address += beat.size();
            rest = rest.subspan(beat.size());
        }
        return {};
    }

    void write_register(std::uint64_t lane, coffer::ByteView data, Time when) {
        const bool was_idle = rtl_.operation == idle;
        rtl_.register_in = 0;
        std::ranges::copy(data, &coffer::bytes_of(rtl_.register_in)[lane]);
        rtl_.register_strobes = ((1U << data.size()) - 1) << lane;
        pulse(rtl_.register_write);
        if (was_idle)
            spawn(run_cells(when));
    }

    /// The hard macro. Each of its changes goes through `Power`, so that a cut can stop it or tear it.
    coffer::kit::Task run_cells(Time begin) {
        while (rtl_.operation != idle) {
            const coffer::kit::Change change = next_change(begin);
            co_await power().apply(change);
            begin = change.end;
            sense_code();
            pulse(rtl_.done);
        }
    }

    coffer::kit::Change next_change(Time begin) {
        if (rtl_.operation == wipe_cells)
            return {"buffer erase", begin,
                    std::max(slots.busy->book(begin, time_to_write(slots.cells.size())),
                             tags.busy->book(begin, time_to_write(tags.cells.size()))),
                    [this] { wipe(); }, [this] { tags.cells.clear(); }};
        if (rtl_.operation == flip_selector)
            return {"access code selection", begin, begin + time_to_write(word), [this] {
                        const CData other = !rtl_.code_selector;
                        write_code(selector_at, coffer::bytes_of(other));
                    }};
        const auto copy = [this](std::size_t length) {
            write_code(rtl_.code_selector ? 0 : code_size, coffer::bytes_of(rtl_.new_code).first(length));
        };
        return {"access code write", begin, begin + time_to_write(code_size), std::bind_front(copy, code_size),
                std::bind_front(copy, word)};
    }

    void write_code(std::uint64_t offset, coffer::ByteView bytes) {
        settle(coffer::kit::now());
        if (rtl_.enable)
            code_.write(offset, bytes);
    }

    VerilatedContext verilator_;
    Vaccess_control rtl_{&verilator_};
    /// Named and laid out as the stock model's, so either opens a state that the other saved.
    coffer::kit::Medium code_{*this, "code", {1, selector_at + word}, coffer::kit::Trust::on_chip};
    coffer::kit::Powered<Time> forced_until_{power()};
};
