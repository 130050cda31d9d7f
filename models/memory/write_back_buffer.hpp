#pragma once

#include "models/kit/initiator_port.hpp"
#include "models/memory/pending_blocks.hpp"

namespace coffer::memory {

/// The caches' way to one memory controller. Lines that are written wait here, in order, until it has answered, and
/// reads of them are answered from here.
class WriteBackBuffer {
public:
    WriteBackBuffer(const kit::Device& owner, const std::string& name, std::size_t places);

    kit::InitiatorPort port;

    kit::Task read(PlacedBlock& line, bool& ok, kit::Cursor& at);
    /// The line is in the buffer at once, and this ends when it has a place there. If memory refuses it, `ok` is
    /// cleared, so whoever gives one awaits the answers; or else it is `lost`.
    kit::Task post(PlacedBlock line, kit::Cursor& at, bool* ok = nullptr);
    /// Ends when all that has a place has been answered.
    kit::Task await_answers(kit::Cursor& at);
    /// The same for all that was posted.
    kit::Task drain(kit::Cursor& at);

    /// Told of a line that memory refused, and that nobody waited for.
    std::function<void(std::uint64_t line)> lost;

    bool peek(PlacedBlock& line);
    /// A write by debug transport. One that the controller has work to do on, or that could be overtaken, is posted.
    void poke(const PlacedBlock& line);

    /// With hold-up energy: sends what is here and these newer lines, page by page.
    void flush(std::map<std::uint64_t, Block> lines);

private:
    struct Volatile {
        kit::Places places;
        kit::Places answering; ///< Taken in the order of posting, and given back on the answer
    };

    kit::Task send(PlacedBlock line, kit::Cursor at, bool* ok);
    kit::Task post_alone(PlacedBlock line);

    const kit::Device& owner_;
    kit::HeldUp<PendingBlocks> pending_;
    kit::Powered<Volatile> live_;
};

} // namespace coffer::memory
