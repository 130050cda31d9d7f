#include "models/memory/write_back_buffer.hpp"

#include "models/kit/parallel.hpp"

namespace coffer::memory {

WriteBackBuffer::WriteBackBuffer(const kit::Device& owner, const std::string& name, std::size_t places)
    : port(owner, name), owner_(owner), pending_(owner.power()), live_(owner.power(), {.places = kit::Places(places)}) {
}

kit::Task WriteBackBuffer::read(PlacedBlock& line, bool& ok, kit::Cursor& at) {
    if (const Block* pending = pending_->find(line.address)) {
        line.block = *pending;
        ok = true;
        co_return;
    }
    const auto transaction = kit::Transaction::read(line.address, bytes_of(line.block));
    co_await port.transport(*transaction, at);
    ok = transaction.ok();
}

kit::Task WriteBackBuffer::post(PlacedBlock line, kit::Cursor& at, bool* ok) {
    pending_->add(line);
    co_await live_->places.take(at);
    owner_.spawn(send(line, at, ok));
}

kit::Task WriteBackBuffer::send(PlacedBlock line, kit::Cursor at, bool* ok) {
    const auto transaction = kit::Transaction::write(line.address, bytes_of(line.block));
    const kit::Branch writing(at, [&](kit::Cursor& beside) { return port.transport(*transaction, beside); });
    co_await live_->answering.take(at);
    co_await writing.join(at);
    if (!transaction.ok() && ok != nullptr)
        *ok = false;
    else if (!transaction.ok())
        lost(line.address);
    pending_->remove(line.address);
    live_->places.give(at.now());
    live_->answering.give(at.now());
}

kit::Task WriteBackBuffer::drain(kit::Cursor& at) {
    co_await live_->places.take(at);
    live_->places.give(at.now());
    co_await await_answers(at);
}

kit::Task WriteBackBuffer::await_answers(kit::Cursor& at) {
    co_await live_->answering.take(at);
    live_->answering.give(at.now());
}

bool WriteBackBuffer::peek(PlacedBlock& line) {
    const Block* pending = pending_->find(line.address);
    if (pending != nullptr)
        line.block = *pending;
    return pending != nullptr || port.debug(*kit::Transaction::read(line.address, bytes_of(line.block)));
}

void WriteBackBuffer::poke(const PlacedBlock& line) {
    if (pending_->find(line.address) || !port.debug(*kit::Transaction::write(line.address, bytes_of(line.block))))
        owner_.spawn(post_alone(line));
}

kit::Task WriteBackBuffer::post_alone(PlacedBlock line) {
    kit::Cursor at = owner_.cursor();
    co_await post(line, at);
}

void WriteBackBuffer::flush(std::map<std::uint64_t, Block> lines) {
    pending_->for_each([&](std::uint64_t address, const Block& block) { lines.try_emplace(address, block); });
    for (const auto& [address, block] : lines)
        owner_.spawn(post_alone({address, block}));
}

} // namespace coffer::memory
