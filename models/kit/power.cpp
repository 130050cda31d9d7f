#include "models/kit/power.hpp"

namespace coffer::kit {

PowerClient::PowerClient(Power& power) {
    power.clients_.push_back(this);
}

Power::Power(const sc_core::sc_module_name& name, Scheduler& scheduler) : sc_module(name), scheduler_(scheduler) {}

void Power::turn_on() {
    state_ = State::on;
    for (PowerClient* client : clients_)
        client->power_on();
}

void Power::cut() {
    if (state_ != State::on)
        return;
    state_ = State::failing;
    if (scheduler_.is_stalled())
        fail();
    else
        failing_.set(now());
}

void Power::cut_finishing_writes() {
    finishes_writes_ |= is_on();
    cut();
}

bool Power::survives(std::string_view what, bool tearing) {
    if (is_on() && at_cut_point)
        at_cut_point(what, tearing);
    return is_supplied();
}

Task Power::apply(Change change) {
    if (is_holding_up())
        co_return change.complete();
    if (change.tear) {
        co_await Cursor(scheduler_, Timing::approximate, change.begin).sync();
        if (!survives(change.what, false))
            co_await std::suspend_always{};
        under_way_.push_back(&change);
    }
    co_await Cursor(scheduler_, Timing::approximate, change.end).sync();
    if (!survives(change.what, static_cast<bool>(change.tear)))
        co_await std::suspend_always{};
    std::erase(under_way_, &change);
    change.complete();
}

void Power::fail() {
    scheduler_.outside_tasks([this] { discharge(); });
}

void Power::discharge() {
    for (const Change* change : std::exchange(under_way_, {}))
        change->tear();
    for (Thread* thread : threads_)
        thread->restart();
    scheduler_.discard_tasks();
    for (PowerClient* client : clients_)
        client->power_off();

    state_ = State::holding_up;
    for (const auto& [stage, work] : held_up_)
        work();
    for (PowerClient* client : clients_)
        client->discharged();
    state_ = State::off;
    finishes_writes_ = false;
    went_off_.notify();
}

} // namespace coffer::kit
