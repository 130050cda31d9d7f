#include "tests/models/kit/plain_peers.hpp"

namespace coffer::test {
namespace {

using namespace tlm;

struct Paired : Simulation {
    Paired(kit::Timing timing, std::size_t depth) : Simulation(timing), memory("memory", context, depth) {
        core.port.bind(memory.port);
        memory.latency = address_as_latency;
    }

    Requester core{"core", context};
    Memory memory;
};

TEST_IN_BOTH_TIMINGS("ports carry data and errors with the target's delay") {
    Paired rig(timing, 1);
    rig.run([&] {
        CHECK(rig.core.finish(rig.core.start_write(70, noise(100))).took == 70ns);
        CHECK(rig.core.read_data(70, 100) == noise(100));
        CHECK(now() == 140ns);
        CHECK(rig.core.finish(rig.core.start_read(rig.memory.cells.size() - 4, 8)).status ==
              TLM_ADDRESS_ERROR_RESPONSE);
    });
}

TEST_CASE("transactions in flight together end out of order") {
    Paired rig(kit::Timing::approximate, 3);
    rig.run([&] {
        const auto &slow = rig.core.start_read(90, 8), &fast = rig.core.start_read(10, 8);
        CHECK(rig.core.finish(fast).took == 10ns);
        CHECK_FALSE(slow.ended());
        CHECK(rig.core.finish(slow).took == 90ns);
    });
}

TEST_CASE("a full target holds its initiator back") {
    Paired rig(kit::Timing::approximate, 2);
    rig.run([&] {
        for (const std::uint64_t address : {50, 30, 40})
            rig.core.start_read(address, 8);
        CHECK(rig.core.finish(rig.core.start_read(1, 8)).took == 51ns);
        CHECK(rig.memory.visits.at(1).time == 0ns);
        CHECK(rig.memory.visits.at(2).time == 30ns);
    });
}

TEST_IN_BOTH_TIMINGS("ports drop what is in flight at a cut and work again afterwards") {
    Paired rig(timing, 1);
    rig.run([&] {
        const auto &served = rig.core.start_read(100, 8), &held = rig.core.start_read(101, 8);
        const auto& queued = rig.core.start_read(102, 8);
        pass(50ns);
        rig.cycle_power();
        CHECK(rig.core.finish(rig.core.start_read(20, 8)).took == 20ns);
        pass(1us);
        CHECK_FALSE((served.ended() || held.ended() || queued.ended()));
    });
}

TEST_CASE("an initiator port accepts early completion") {
    FacingTarget rig;
    rig.target.answer(TLM_COMPLETED, {}, 30ns);
    rig.run([&] {
        const auto &first = rig.core.start_read(0, 8), &second = rig.core.start_read(0, 8);
        CHECK(rig.core.finish(first).took == 30ns);
        CHECK(rig.core.finish(second).took == 60ns);
        CHECK(rig.target.calls.size() == 2);
    });
}

TEST_CASE("an initiator port ends a response that came by the return path") {
    FacingTarget rig;
    rig.target.answer(TLM_UPDATED, BEGIN_RESP, 30ns);
    rig.run([&] {
        CHECK(rig.core.finish(rig.core.start_read(0, 8)).took == 30ns);
        CHECK(rig.target.calls.at(1).phase == END_RESP);
        CHECK(rig.target.calls.at(1).time == 30ns);
    });
}

TEST_CASE("an initiator port honours an END_REQ annotated on the return path") {
    FacingTarget rig;
    rig.target.answer(TLM_UPDATED, END_REQ, 30ns);
    rig.run([&] {
        const auto &first = rig.core.start_read(0, 8), &second = rig.core.start_read(0, 8);
        pass(100ns);
        CHECK(rig.target.calls.at(1).time == 30ns);
        rig.target.send(1, BEGIN_RESP);
        rig.target.send(0, BEGIN_RESP, 5ns);
        CHECK(rig.core.finish(second).took == 100ns);
        CHECK(rig.core.finish(first).took == 105ns);
    });
}

TEST_CASE("an initiator port sends no request until END_REQ or BEGIN_RESP comes by the backward path") {
    FacingTarget rig;
    rig.run([&] {
        for (int request = 0; request < 3; ++request)
            rig.core.start_read(0, 8);
        pass(100ns);
        CHECK(rig.target.send(0, END_REQ, 7ns).status == TLM_ACCEPTED);
        pass(100ns);
        CHECK(rig.target.calls.at(1).time == 107ns);
        rig.target.send(0, BEGIN_RESP);
        pass(100ns);
        CHECK(rig.target.calls.size() == 2);
        CHECK(rig.target.send(1, BEGIN_RESP, 3ns).status == TLM_COMPLETED);
        pass(100ns);
        CHECK(rig.target.calls.at(2).time == 303ns);
    });
}

TEST_CASE("an initiator port does not take an ignorable phase for END_REQ") {
    FacingTarget rig;
    rig.run([&] {
        const auto& first = rig.core.start_read(0, 8);
        rig.core.start_read(0, 8);
        CHECK(rig.target.send(0, ignorable_phase()).status == TLM_ACCEPTED);
        pass(10ns);
        CHECK(rig.target.calls.size() == 1);
        rig.target.send(0, BEGIN_RESP);
        CHECK(rig.core.finish(first).took == 10ns);
    });
}

TEST_CASE("an initiator port adds the time that b_transport waits to the time that it annotates") {
    FacingTarget rig(kit::Timing::loose);
    rig.target.on_blocking = [](kit::Payload& payload, sc_core::sc_time& delay) {
        sc_core::wait(delay + kit::to_kernel(40ns));
        delay = kit::to_kernel(2ns);
        payload.set_response_status(TLM_OK_RESPONSE);
    };
    rig.run([&] {
        Data data(8);
        kit::Cursor at = rig.core.cursor(100ns);
        CHECK(rig.core.port.transport(*kit::Transaction::read(0, data), at).done());
        CHECK(now() == 140ns);
        CHECK(at.now() == 142ns);
    });
}

TEST_CASE("a target port starts a request at its annotated time") {
    FacingInitiator rig;
    rig.run([&] {
        const auto reply = rig.initiator.send(rig.initiator.read(20), BEGIN_REQ, 100ns);
        CHECK((reply.status == TLM_UPDATED && reply.phase == END_REQ && reply.delay == 100ns));
        pass(1us);
        CHECK(rig.initiator.calls.at(0).phase == BEGIN_RESP);
        CHECK(rig.initiator.calls.at(0).time == 120ns);
        CHECK(rig.initiator.send_blocking(rig.initiator.read(20), 100ns) == 120ns);
    });
}

TEST_CASE("a target port withholds END_REQ until a response has ended") {
    FacingInitiator rig(1);
    rig.run([&] {
        kit::Payload &first = rig.initiator.read(10), &second = rig.initiator.read(20);
        rig.initiator.send(first, BEGIN_REQ);
        CHECK(rig.initiator.send(second, BEGIN_REQ).status == TLM_ACCEPTED);
        pass(100ns);
        CHECK(rig.initiator.calls.size() == 1);
        rig.initiator.send(first, END_RESP, 5ns);
        pass(100ns);
        CHECK(rig.initiator.calls.at(1).phase == END_REQ);
        CHECK(rig.initiator.calls.at(1).time == 105ns);
        CHECK(rig.initiator.calls.at(2).time == 125ns);
    });
}

TEST_CASE("a target port sends no response until the last has ended by whichever path") {
    FacingInitiator rig;
    const auto gap_between_responses = [&](const std::function<void(kit::Payload&)>& end_first) {
        rig.cycle_power();
        rig.initiator.calls.clear();
        kit::Payload& first = rig.initiator.read(10);
        rig.initiator.send(first, BEGIN_REQ);
        rig.initiator.send(rig.initiator.read(11), BEGIN_REQ);
        pass(30ns);
        end_first(first);
        pass(1us);
        return rig.initiator.calls.at(1).time - rig.initiator.calls.at(0).time;
    };
    rig.run([&] {
        CHECK(gap_between_responses([&](kit::Payload& first) { rig.initiator.send(first, END_RESP, 5ns); }) == 25ns);
        rig.initiator.answer(TLM_UPDATED, END_RESP, 40ns);
        CHECK(gap_between_responses([](kit::Payload&) {}) == 40ns);
        rig.initiator.answer(TLM_COMPLETED, {}, 50ns);
        CHECK(gap_between_responses([](kit::Payload&) {}) == 50ns);
    });
}

TEST_CASE("a target port ignores an ignorable phase") {
    FacingInitiator rig;
    rig.run([&] {
        kit::Payload& payload = rig.initiator.read(10);
        rig.initiator.send(payload, BEGIN_REQ);
        CHECK(rig.initiator.send(payload, ignorable_phase()).status == TLM_ACCEPTED);
        pass(1us);
        CHECK(rig.initiator.calls.at(0).time == 10ns);
    });
}

TEST_CASE("a target port refuses byte enables and streaming with the standard's errors") {
    FacingInitiator rig;
    rig.run([&] {
        std::uint8_t enable = TLM_BYTE_ENABLED;
        kit::Payload &masked = rig.initiator.read(0), &streamed = rig.initiator.read(0);
        masked.set_byte_enable_ptr(&enable);
        masked.set_byte_enable_length(1);
        streamed.set_streaming_width(4);
        rig.initiator.send_blocking(masked);
        rig.initiator.send_blocking(streamed);
        CHECK(masked.get_response_status() == TLM_BYTE_ENABLE_ERROR_RESPONSE);
        CHECK(streamed.get_response_status() == TLM_BURST_ERROR_RESPONSE);
        CHECK(rig.memory.visits.empty());
    });
}

TEST_CASE("the ignore command moves no data even by debug transport") {
    FacingInitiator rig;
    rig.memory.cells.write(0, noise(8));
    rig.run([&] {
        kit::Payload& payload = rig.initiator.read(0);
        payload.set_command(TLM_IGNORE_COMMAND);
        rig.initiator.send_blocking(payload);
        CHECK(payload.is_response_ok());
        CHECK(rig.initiator.socket->transport_dbg(payload) == 0);
        CHECK(copy_of(kit::data_of(payload)) == Data(8));
    });
}

} // namespace
} // namespace coffer::test
