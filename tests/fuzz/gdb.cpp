#include "platform/instruments/debug/gdb/session.hpp"
#include "tests/fuzz/target.hpp"

namespace coffer::fuzz {
namespace {

using namespace debug::gdb;

/// Two harts, in whose memory every address answers.
class Chip : public debug::gdb::Target {
public:
    unsigned hart_count() const override { return 2; }
    std::string describe(unsigned hart) const override { return exists(hart) ? "$#}*" : ""; }
    std::string status() const override { return std::string(PacketParser::longest_packet, '#'); }

    std::optional<std::uint64_t> read_register(unsigned hart, std::uint64_t number) const override {
        return exists(hart) && number < 64 ? std::optional(number) : std::nullopt;
    }
    bool write_register(unsigned hart, std::uint64_t number, std::uint64_t) override {
        return read_register(hart, number).has_value();
    }
    std::size_t read_memory(unsigned hart, std::uint64_t, ByteSpan into) const override {
        return exists(hart) ? into.size() : 0;
    }
    bool write_memory(unsigned hart, std::uint64_t, ByteView) override { return exists(hart); }

    bool exists(unsigned hart) const {
        require(hart < hart_count(), "only a hart that exists is named");
        return true;
    }
};

/// The payloads of the packets among `bytes`, all of which must be sound.
std::vector<std::string> packets_in(std::string_view bytes) {
    PacketParser parser;
    std::vector<std::string> payloads;
    for (const char byte : bytes) {
        const auto event = parser.feed(byte);
        require(event != PacketParser::Event::corrupt && event != PacketParser::Event::too_long,
                "what is sent is framed, and within the limit");
        if (event == PacketParser::Event::packet)
            payloads.emplace_back(parser.payload());
    }
    return payloads;
}

/// No mutation would get a checksum right, so each line is framed here, unless it starts with a space.
bool converse(std::string_view input) {
    Chip chip;
    Session session(chip);
    bool understood = false;
    for (std::string_view line; !input.empty(); input.remove_prefix(std::min(line.size() + 1, input.size()))) {
        line = input.substr(0, std::min(input.find('\n'), PacketParser::longest_packet));
        const bool is_raw = line.starts_with(' '), was_stopped = session.state() == Session::State::stopped;
        require(packets_in(frame(line)) == std::vector{std::string(line)}, "a payload survives its framing");
        session.receive(is_raw ? std::string(line) : frame(line));
        const std::vector<std::string> replies = packets_in(session.take_output());
        understood |= replies == std::vector<std::string>{"OK"};
        require(!replies.empty() || is_raw || !was_stopped || session.state() != Session::State::stopped,
                "a packet is answered, unless it resumes or kills");

        if (session.state() != Session::State::running || !chip.exists(session.first_resumed()))
            continue;
        session.stop_if_watched(session.first_resumed(), {0x10, 8, true, line.size() % 2 == 0});
        if (session.state() == Session::State::running && session.breaks_at(0x80))
            session.stop_at(session.first_resumed(), 0x80);
    }
    return understood;
}

Samples conversations() {
    return {"qSupported:swbreak+\nQStartNoAckMode\n?\nqXfer:features:read:target.xml:0,fff\nqAttached\nqC\nD",
            "qfThreadInfo\nqsThreadInfo\nqThreadExtraInfo,1\nHg2\nHc-1\nT1\nqRcmd,737461747573\nvKill;1",
            "g\np20\nP1=0011223344556677\nm80,40\nM80,2:abcd\nX80,2:}#\n $m0,2#fb-\nG" + std::string(33 * 16, '0'),
            "Z0,80,4\nZ1,80,2\nvCont?\nvCont;s:1;c\ns\nz0,80,4\nz1,80,2\nZ2,10,4\nZ3,14,1\nZ4,0,20\nc\n \x03\nk"};
}

} // namespace

const Target gdb_session{"gdb-session", converse, conversations};

} // namespace coffer::fuzz
