#include "models/cpu/x86/code_buffer.hpp"
#include "tests/support/catch.hpp"

#include <random>

namespace coffer::test {

// Some hosts run stale instructions after a string move has replaced them, and this then ends with a signal.
TEST_CASE("long translations that replace others run as they were written") {
    if (!cpu::x86::host_is_supported())
        return;
    using asmjit::x86::eax;
    struct Entry {
        std::uint32_t (*run)();
        std::uint32_t sum;
    };
    cpu::x86::CodeBuffer buffer;
    std::vector<Entry> entries;
    std::mt19937 random(1);
    unsigned wrong = 0;
    for (unsigned block = 0; block < 20'000; ++block) {
        if (buffer.used() > 2 << 20) {
            buffer.rewind_to(0);
            entries.clear();
        }
        asmjit::x86::Assembler code(&buffer.begin());
        const unsigned length = 2 + random() % 900, entered = random() % length;
        Entry entry{};
        for (unsigned step = 0; step < length; ++step) {
            if (step == entered) {
                entry = {reinterpret_cast<decltype(entry.run)>(buffer.at(buffer.used() + code.offset())), 0};
                code.xor_(eax, eax);
            }
            const std::uint32_t term = random() % 256;
            code.add(eax, term);
            entry.sum += term;
        }
        code.ret();
        buffer.commit();
        entries.push_back(entry);
        for (unsigned call = 0; call < 12; ++call) {
            const Entry& chosen = call == 0 ? entry : entries[random() % entries.size()];
            wrong += chosen.run() != chosen.sum;
        }
    }
    CHECK(wrong == 0);
}

} // namespace coffer::test
