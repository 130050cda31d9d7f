// The simulation has one thread, so the whole machine stands still for as long as that thread talks to GDB.

#include "platform/bench/bench.hpp"
#include "platform/instruments/debug/gdb/chip.hpp"
#include "platform/instruments/debug/gdb/session.hpp"
#include "platform/instruments/debug/gdb/socket.hpp"
#include "platform/instruments/debug/options.hpp"
#include "platform/instruments/debug/source_files.hpp"
#include "platform/support/raw_terminal.hpp"
#include "platform/support/shell.hpp"

#include <poll.h>
#include <pthread.h>

namespace coffer::debug::gdb {
namespace {

using Action = Session::Action;
using Signal = Session::Signal;
using State = Session::State;

/// Where a GDB can attach to one chip.
struct Port {
    Port(std::string chip_name, machines::Machine& machine, std::vector<cpu::Hart*> harts, const Address& address)
        : name(std::move(chip_name)), chip(machine, std::move(harts)), socket(address) {}

    bool is(State state) const { return session && session->state() == state; }
    void flush() {
        if (session)
            socket.write(session->take_output());
    }

    std::string name;
    Chip chip;
    Socket socket;
    std::optional<Session> session;
    std::uint64_t obeyed = 0; ///< The session's resumptions
    std::chrono::steady_clock::time_point next_look;
};

class Server;

/// Keeps one hart to what GDB has asked of it.
class Leash : cpu::Probe {
public:
    Leash(Server& server, Port& own, unsigned hart)
        : port(own), server_(server), hart_(hart), core_(own.chip.harts[hart]->core()) {
        core_.attach(*this);
    }

    Port& port;

    /// After each stop of the machine, in which any GDB may have come, gone or changed its mind.
    void adjust() {
        if (port.session && port.session->resumptions() != port.obeyed)
            origin_ = position();
        core_.hold_interrupts(action() == Action::step);
        core_.reconsider_probes();
    }

private:
    bool wants(std::uint64_t pc, const cpu::Instruction& instruction) const override;
    bool reach(const cpu::Instruction& instruction) override;
    void slice_ended() override;

    Action action() const { return port.session ? port.session->action(hart_) : Action::run; }
    std::pair<std::uint64_t, std::uint64_t> position() const { return {core_.pc(), core_.instructions()}; }
    void wait_for_leave();

    Server& server_;
    unsigned hart_;
    cpu::Core& core_;
    std::pair<std::uint64_t, std::uint64_t> origin_; ///< Of a step
};

class Server : public instruments::Instrument {
public:
    explicit Server(Address address) : address_(std::move(address)) {}

    bool awaits_first_client() const { return awaits_first_client_; }

    /// Keeps the machine still until no GDB has it stopped.
    void hold() {
        const auto is_held = [this] {
            return awaits_first_client_ ||
                   std::ranges::any_of(ports_, [](const Port& port) { return port.is(State::stopped); });
        };
        if (!is_held())
            return;
        std::fflush(stdout);
        if (awaits_first_client_)
            invite();
        const support::SignalKeys only_way_out;
        while (is_held()) {
            std::vector<pollfd> sockets;
            for (Port& port : ports_) {
                port.flush();
                sockets.insert(sockets.end(), {{port.socket.listener(), POLLIN, 0}, {port.socket.client(), POLLIN, 0}});
            }
            poll(sockets.data(), sockets.size(), -1);
            for (Port& port : ports_)
                serve(port);
        }
        obey();
    }

    /// While the machine runs. The wall clock only spares system calls.
    void look_for_news() {
        constexpr auto interval = 10ms;
        const auto now = std::chrono::steady_clock::now();
        if (is_copy_ || awaits_first_client_)
            return;
        for (Port& port : ports_) {
            // GDB should find the hart that it is shown between two instructions.
            if (now < port.next_look ||
                port.chip.harts[port.session ? port.session->first_resumed() : 0]->is_in_access())
                continue;
            port.next_look = now + interval;
            if (serve(port))
                obey();
        }
        hold();
    }

private:
    void expect(std::size_t runs) override {
        if (runs > 1)
            throw kit::InputError("--gdb serves one run, and these are {}; choose one with -p and --scenario", runs);
    }
    bool is_interactive() const override { return true; }

    void attach(bench::Bench& bench, const Run&) override {
        bench_ = &bench;
        const auto open_chip = [this](const char* name, auto& cores) {
            std::vector<cpu::Hart*> harts;
            harts.reserve(cores.size());
            for (cpu::Hart& hart : cores)
                harts.push_back(&hart);
            open(name, harts);
        };
        open_chip(bench.machine.host.name(), bench.machine.host.harts);
        for (ssd::Drive& drive : bench.machine.drives)
            open_chip(drive.name(), drive.cores);
        bench.supervisor.heartbeat = [this] { look_for_news(); };
        bench.supervisor.on_fault = std::bind_front(&Server::show_fault, this);

        static Server* only = this;
        pthread_atfork(nullptr, nullptr, [] { only->withdraw(); });
    }

    void open(const std::string& name, const std::vector<cpu::Hart*>& harts) {
        Port& port = ports_.emplace_back(name, bench_->machine, harts, address_);
        address_.port += address_.port != 0 ? 1 : 0;
        for (unsigned hart = 0; hart < harts.size(); ++hart)
            leashes_.emplace_back(*this, port, hart);
    }

    /// In a copy that power.explore has forked, which shares the sockets.
    void withdraw() {
        is_copy_ = true;
        for (Port& port : ports_)
            port.session.reset();
        for (cpu::Hart* hart : bench_->machine.cores())
            hart->core().hold_interrupts(false);
    }

    void invite() const {
        std::string text = "note: waiting for GDB on any of these\n";
        for (const Port& port : ports_) {
            const auto firmware = absolute(port.chip.harts.front()->processor().programs.back()->path());
            const auto sources = source_root("firmware/runtime/start.S", firmware);
            text += fmt::format("  {}: gdb-multiarch {}{} -ex 'target remote {}'\n", port.name,
                                support::for_shell(firmware.string()),
                                sources ? " -d " + support::for_shell(sources->string()) : "", port.socket.name());
        }
        fmt::print(stderr, "{}", text);
    }

    /// Does not wait. True if a client has said anything, or gone.
    bool serve(Port& port) {
        pollfd client{port.socket.client(), POLLIN, 0};
        const bool has_news = port.session && poll(&client, 1, 0) > 0;
        if (has_news)
            hear(port, *port.session);
        if (port.socket.accept()) {
            port.session.emplace(port.chip);
            port.obeyed = 0;
            awaits_first_client_ = false;
        }
        return has_news;
    }

    void hear(Port& port, Session& session) {
        const std::optional<std::string> bytes = port.socket.read();
        if (bytes)
            session.receive(*bytes);
        else
            fmt::print(stderr, "note: the connection to GDB is lost; {} runs on, and can be attached to again\n",
                       port.name);
        port.flush();
        const bool kills = port.is(State::killed);
        if (!bytes || kills || port.is(State::detached))
            close(port);
        if (kills) {
            bench_->supervisor.fault(std::make_exception_ptr(kit::Failure("killed from GDB")));
            ended(1);
        }
    }

    static void close(Port& port) {
        port.session.reset();
        port.socket.hang_up();
    }

    void obey() {
        for (Leash& leash : leashes_)
            leash.adjust();
        for (Port& port : ports_)
            port.obeyed = port.session ? port.session->resumptions() : 0;
        for (cpu::Hart* hart : bench_->machine.cores())
            hart->wake();
    }

    void show_fault(const std::string& message) {
        for (Port& port : ports_) {
            if (!port.session)
                continue;
            const auto& harts = port.chip.harts;
            const auto trapped = std::ranges::find_if(harts, [](auto* hart) { return hart->core().is_locked_up(); });
            port.session->print(message + '\n');
            if (trapped == harts.end())
                port.session->stop(port.session->first_resumed(), Signal::abort);
            else
                port.session->stop(trapped - harts.begin(), signal_for((*trapped)->core().last_trap().cause));
        }
        if (!awaits_first_client_)
            hold();
    }

    /// Not SIGTRAP for an EBREAK, which GDB would take for a breakpoint and skip.
    static Signal signal_for(cpu::Cause cause) {
        if (cause == cpu::Cause::breakpoint)
            return Signal::abort;
        return cause == cpu::Cause::illegal_instruction ? Signal::illegal : Signal::segmentation;
    }

    void ended(int status) override {
        for (Port& port : ports_) {
            if (port.session && port.is(State::running))
                port.session->exit(status);
            port.flush();
            close(port);
        }
    }

    Address address_; ///< Of the next port
    bench::Bench* bench_ = nullptr;
    std::deque<Port> ports_;
    std::deque<Leash> leashes_;
    bool awaits_first_client_ = true, is_copy_ = false;
};

bool Leash::wants(std::uint64_t pc, const cpu::Instruction& instruction) const {
    if (!port.session)
        return server_.awaits_first_client();
    return action() != Action::run || port.session->breaks_at(pc) ||
           (port.session->has_watchpoints() && instruction.behaviour().size != 0);
}

/// On RISC-V, GDB expects a watchpoint to stop before the access, and steps over that itself.
bool Leash::reach(const cpu::Instruction& instruction) {
    using cpu::Kind;
    const std::uint64_t pc = core_.pc();
    const auto is_attached = [&] { return port.session && core_.pc() == pc; };
    wait_for_leave();
    if (is_attached() && ((action() == Action::step && position() != origin_) || port.session->breaks_at(pc))) {
        port.session->stop_at(hart_, pc);
        wait_for_leave();
    }
    if (const cpu::Behaviour& behaviour = instruction.behaviour(); is_attached() && behaviour.size != 0) {
        const Kind kind = behaviour.kind;
        const bool loads = kind == Kind::load || kind == Kind::float_load || kind == Kind::load_reserved;
        port.session->stop_if_watched(hart_, {core_.reg(instruction.rs1) + instruction.immediate, behaviour.size,
                                              loads || kind == Kind::amo, !loads});
        wait_for_leave();
    }
    return true;
}

/// A hart that GDB has not resumed with the others waits in simulated time, since they may need it to pass.
void Leash::wait_for_leave() {
    server_.hold();
    while (action() == Action::stay)
        port.chip.harts[hart_]->hold();
}

void Leash::slice_ended() {
    server_.look_for_news();
}

} // namespace
} // namespace coffer::debug::gdb

coffer::instruments::Kind coffer::debug::gdb_option() {
    return {{{"gdb", "[HOST:]PORT", "Wait for GDB: on this port for the host, and on one further port for each drive"}},
            [](const instruments::Kind::Given& given) -> std::shared_ptr<instruments::Instrument> {
                return std::make_shared<gdb::Server>(gdb::Address::parse(given.at("gdb")));
            }};
}
