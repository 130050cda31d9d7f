#pragma once

#include <asmjit/x86.h>
#include <cstdint>

namespace coffer::cpu::x86 {

/// Whether the host runs x86-64-v3 code, and lets a process execute memory that it can write.
bool host_is_supported();

/// The memory that holds a core's translated code, addressed by offset. The mapping is private, so a process that is
/// forked at a power cut has the code too, and may change its own copy.
class CodeBuffer {
public:
    CodeBuffer();
    CodeBuffer(const CodeBuffer&) = delete;
    CodeBuffer& operator=(const CodeBuffer&) = delete;
    ~CodeBuffer();

    std::uint8_t* at(std::uint32_t offset) const { return base_ + offset; }
    std::uint32_t used() const { return used_; }
    /// Whether another block may not fit.
    bool is_full() const { return capacity - used_ < longest_translation; }
    void rewind_to(std::uint32_t offset) { used_ = offset; }

    /// An empty holder for code that will lie at `used()`, for an assembler to attach to.
    asmjit::CodeHolder& begin();
    /// Copies in what was assembled since `begin`.
    void commit();

    /// Points the jump that ends at `site` to `target`, and returns its former target.
    std::uint32_t redirect(std::uint32_t site, std::uint32_t target);

private:
    static constexpr std::uint32_t capacity = 64 << 20, longest_translation = 32 << 10;

    std::uint8_t* base_;
    std::uint32_t used_ = 0;
    asmjit::CodeHolder holder_;
};

} // namespace coffer::cpu::x86
