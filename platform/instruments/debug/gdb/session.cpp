#include "platform/instruments/debug/gdb/session.hpp"

#include "platform/instruments/debug/gdb/registers.hpp"

#include <boost/algorithm/hex.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace coffer::debug::gdb {
namespace {

constexpr const char *done = "OK", *refused = "E01", *unsupported = "";
constexpr std::size_t most_bytes = PacketParser::longest_packet / 2 - 1; ///< That a reply has room for in hexadecimal
constexpr std::size_t register_digits = 16;

const char* verdict(bool succeeded) {
    return succeeded ? done : refused;
}

/// Takes off what comes before a separator, and that too.
std::string_view take(std::string_view& text, char separator) {
    const std::string_view field = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), field.size() + 1));
    return field;
}

bool skip(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

std::string to_hex(std::string_view bytes) {
    return boost::algorithm::hex_lower(std::string(bytes));
}

std::optional<std::string> from_hex(std::string_view digits) {
    try {
        return boost::algorithm::unhex(std::string(digits));
    } catch (const boost::algorithm::hex_decode_error&) {
        return std::nullopt;
    }
}

std::string part_of(std::string_view document, std::string_view range) {
    const auto offset = hex_number(take(range, ',')), length = hex_number(range);
    if (!offset || !length || *offset > document.size())
        return refused;
    const std::string_view part = document.substr(*offset, std::min(*length, most_bytes));
    return fmt::format("{}{}", *offset + part.size() < document.size() ? 'm' : 'l', part);
}

} // namespace

Session::Session(Target& target) : target_(target), actions_(target.hart_count(), Action::run) {}

void Session::receive(std::string_view bytes) {
    using Event = PacketParser::Event;
    for (const char byte : bytes) {
        const std::optional<Event> event = parser_.feed(byte);
        if (event == Event::interrupt && state_ == State::running)
            stop(first_resumed(), Signal::interrupt);
        if (event == Event::resend && acknowledges_)
            output_ += std::exchange(last_sent_, {});
        if (event == Event::corrupt && acknowledges_)
            output_ += '-';
        // In all-stop mode, GDB says nothing but Ctrl-C to a target that runs.
        if ((event != Event::packet && event != Event::too_long) || state_ != State::stopped)
            continue;
        output_ += acknowledges_ ? "+" : "";
        if (const Reply reply = event == Event::packet ? answer(parser_.payload()) : refused)
            send(*reply);
    }
}

void Session::send(std::string_view payload) {
    output_ += last_sent_ = frame(payload);
}

unsigned Session::first_resumed() const {
    return std::ranges::find_if(actions_, [](Action action) { return action != Action::stay; }) - actions_.begin();
}

bool Session::breaks_at(std::uint64_t pc) const {
    const auto point = breakpoints_.lower_bound({pc, Type::software, 0});
    return point != breakpoints_.end() && point->address == pc;
}

void Session::stop(unsigned hart, Signal signal, std::string_view reason) {
    state_ = State::stopped;
    selected_ = hart;
    send(last_stop_ = fmt::format("T{:02x}{}thread:{:x};", static_cast<int>(signal), reason, hart + 1));
}

void Session::stop_at(unsigned hart, std::uint64_t pc) {
    if (!breaks_at(pc))
        return stop(hart, Signal::trap);
    const bool is_software = breakpoints_.lower_bound({pc, Type::software, 0})->type == Type::software;
    stop(hart, Signal::trap, is_software ? "swbreak:;" : "hwbreak:;");
}

void Session::stop_if_watched(unsigned hart, const Access& access) {
    for (const auto& [address, type, length] : watchpoints_) {
        const bool overlaps = access.address - address < length || address - access.address < access.size;
        if (overlaps && (type == Type::access || (type == Type::write ? access.writes : access.reads)))
            return stop(hart, Signal::trap,
                        fmt::format("{}watch:{:x};",
                                    type == Type::write  ? ""
                                    : type == Type::read ? "r"
                                                         : "a",
                                    std::max(address, access.address)));
    }
}

void Session::print(std::string_view text) {
    for (std::size_t at = 0; at < text.size(); at += most_bytes)
        send("O" + to_hex(text.substr(at, most_bytes)));
}

void Session::exit(int status) {
    state_ = State::detached;
    send(fmt::format("W{:02x}", status));
}

Session::Reply Session::answer(std::string_view packet) {
    if (skip(packet, "vCont?"))
        return "vCont;c;C;s;S";
    if (skip(packet, "vCont;"))
        return resume(packet);
    if (packet == "QStartNoAckMode") {
        acknowledges_ = false;
        return done;
    }
    if (packet == "k" || packet.starts_with("vKill")) {
        state_ = State::killed;
        return packet == "k" ? std::nullopt : Reply(done);
    }
    if (packet.empty())
        return unsupported;

    std::string_view arguments = packet.substr(1);
    switch (packet.front()) {
    case '?':
        return last_stop_;
    case 'q':
        return query(arguments);
    case 'H':
        return select(arguments);
    case 'T':
        return verdict(hart_named(arguments).has_value());
    case 'c':
        return arguments.empty() ? resume("c") : refused;
    case 's':
        return arguments.empty() ? resume(fmt::format("s:{:x};c", selected_ + 1)) : refused;
    case 'D':
        state_ = State::detached;
        return done;
    case 'g': { // GDB asks for the others one at a time.
        std::string all;
        for (unsigned number = 0; number <= registers::pc; ++number)
            all += read_register(number);
        return all;
    }
    case 'G':
        return verdict(write_registers(arguments));
    case 'p': {
        const auto number = hex_number(arguments);
        return number ? read_register(*number) : refused;
    }
    case 'P': {
        const auto number = hex_number(take(arguments, '='));
        return verdict(write_register(number, arguments));
    }
    case 'm':
        return read_memory(arguments);
    case 'M':
    case 'X':
        return verdict(write_memory(arguments, packet.front() == 'M'));
    case 'Z':
    case 'z':
        return change_point(arguments, packet.front() == 'Z');
    default:
        return unsupported;
    }
}

std::string Session::query(std::string_view packet) {
    if (packet.starts_with("Supported"))
        return fmt::format("PacketSize={:x};QStartNoAckMode+;qXfer:features:read+;vContSupported+;swbreak+;hwbreak+",
                           PacketParser::longest_packet);
    if (skip(packet, "Xfer:features:read:"))
        return skip(packet, "target.xml:") ? part_of(target_description(), packet) : refused;
    if (packet.starts_with("Attached")) // So GDB detaches when it quits, and does not kill.
        return "1";
    if (packet == "C")
        return fmt::format("QC{:x}", selected_ + 1);
    if (packet == "fThreadInfo") {
        std::string threads;
        for (unsigned hart = 0; hart < actions_.size(); ++hart)
            threads += fmt::format("{}{:x}", hart == 0 ? 'm' : ',', hart + 1);
        return threads;
    }
    if (packet == "sThreadInfo")
        return "l";
    if (skip(packet, "ThreadExtraInfo,")) {
        const auto hart = hart_named(packet);
        return hart ? to_hex(target_.describe(*hart)) : refused;
    }
    return skip(packet, "Rcmd,") ? monitor(packet) : unsupported;
}

std::string Session::monitor(std::string_view hex) {
    print(from_hex(hex) == "status" ? target_.status()
                                    : "monitor status: the simulated time, and where each core stands\n");
    return done;
}

std::optional<unsigned> Session::hart_named(std::string_view thread) const {
    const std::uint64_t hart = hex_number(thread).value_or(0) - 1;
    return hart < actions_.size() ? std::optional<unsigned>(hart) : std::nullopt;
}

std::string Session::select(std::string_view arguments) {
    const bool is_for_data = skip(arguments, "g");
    if (!is_for_data && !skip(arguments, "c"))
        return refused;
    const auto hart = hart_named(arguments);
    if (hart && is_for_data)
        selected_ = *hart;
    return verdict(hart || arguments == "0" || arguments == "-1");
}

/// The first action that applies to a hart is its own. A signal means nothing to hardware, and is dropped.
Session::Reply Session::resume(std::string_view actions) {
    std::vector<Action> wanted(actions_.size(), Action::stay);
    do {
        std::string_view thread = take(actions, ';');
        const std::string_view verb = take(thread, ':').substr(0, 1);
        const bool steps = verb == "s" || verb == "S", is_for_all = thread.empty() || thread == "-1";
        if ((!steps && verb != "c" && verb != "C") || (!is_for_all && !hart_named(thread)))
            return refused;
        for (unsigned hart = 0; hart < wanted.size(); ++hart)
            if (wanted[hart] == Action::stay && (is_for_all || hart == hart_named(thread)))
                wanted[hart] = steps ? Action::step : Action::run;
    } while (!actions.empty());
    actions_ = std::move(wanted);
    state_ = State::running;
    ++resumptions_;
    return std::nullopt;
}

std::string Session::read_register(std::uint64_t number) const {
    const auto value = target_.read_register(selected_, number);
    return value ? to_hex(text_of(bytes_of(*value))) : refused;
}

bool Session::write_register(std::optional<std::uint64_t> number, std::string_view hex) {
    const auto bytes = from_hex(hex);
    std::uint64_t value = 0;
    if (!number || !bytes || bytes->size() != sizeof value)
        return false;
    std::ranges::copy(*bytes, bytes_of(value).begin());
    return target_.write_register(selected_, *number, value);
}

bool Session::write_registers(std::string_view hex) {
    bool ok = hex.size() == (registers::pc + 1) * register_digits && from_hex(hex);
    for (unsigned number = 0; ok && number <= registers::pc; ++number)
        ok = write_register(number, hex.substr(number * register_digits, register_digits));
    return ok;
}

std::string Session::read_memory(std::string_view arguments) const {
    const auto address = hex_number(take(arguments, ',')), length = hex_number(arguments);
    if (!address || !length)
        return refused;
    std::vector<std::uint8_t> bytes(std::min(*length, most_bytes));
    bytes.resize(target_.read_memory(selected_, *address, bytes));
    return bytes.empty() ? refused : to_hex(text_of(bytes));
}

bool Session::write_memory(std::string_view arguments, bool is_hex) {
    const auto address = hex_number(take(arguments, ',')), length = hex_number(take(arguments, ':'));
    const auto bytes = is_hex ? from_hex(arguments) : std::string(arguments);
    return address && bytes && length == bytes->size() && target_.write_memory(selected_, *address, view_of(*bytes));
}

std::string Session::change_point(std::string_view arguments, bool inserts) {
    const auto type = hex_number(take(arguments, ',')), address = hex_number(take(arguments, ',')),
               length = hex_number(arguments);
    if (!type || !address || !length)
        return refused;
    if (Type{*type} > Type::access)
        return unsupported;
    const bool watches = Type{*type} >= Type::write;
    const Point point{*address, Type{*type}, watches ? *length : 0};
    std::set<Point>& points = watches ? watchpoints_ : breakpoints_;
    if (!inserts)
        points.erase(point);
    else if (breakpoints_.size() + watchpoints_.size() < most_points)
        points.insert(point);
    return verdict(points.contains(point) == inserts);
}

} // namespace coffer::debug::gdb
