#include "models/cpu/x86/code_buffer.hpp"

#include "models/kit/arena.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <stdexcept>
#include <sys/mman.h>

namespace coffer::cpu::x86 {
namespace {

void* map_code(std::size_t size) {
    return mmap(nullptr, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

struct Thrower : asmjit::ErrorHandler {
    void handleError(asmjit::Error, const char* message, asmjit::BaseEmitter*) override {
        throw std::logic_error(message);
    }
};

} // namespace

bool host_is_supported() {
    static const bool is_supported = [] {
        if (asmjit::Environment::host().arch() != asmjit::Arch::kX64)
            return false;
        const auto& has = asmjit::CpuInfo::host().features().x86();
        if (!(has.hasAVX() && has.hasBMI() && has.hasBMI2() && has.hasFMA() && has.hasLZCNT()))
            return false;
        void* const trial = map_code(1);
        return trial != MAP_FAILED && munmap(trial, 1) == 0;
    }();
    return is_supported;
}

CodeBuffer::CodeBuffer() : base_(static_cast<std::uint8_t*>(map_code(capacity))) {
    if (base_ == MAP_FAILED)
        throw std::bad_alloc();
    kit::prefer_huge_pages(base_, capacity);
}

CodeBuffer::~CodeBuffer() {
    munmap(base_, capacity);
}

asmjit::CodeHolder& CodeBuffer::begin() {
    static Thrower thrower;
    holder_.reset(asmjit::ResetPolicy::kSoft);
    holder_.init(asmjit::Environment::host(), reinterpret_cast<std::uintptr_t>(at(used_)));
    holder_.setErrorHandler(&thrower);
    return holder_;
}

void CodeBuffer::commit() {
    constexpr std::uint32_t alignment = 16;
    holder_.relocateToBase(holder_.baseAddress());
    const asmjit::CodeBuffer& code = holder_.textSection()->buffer();
    // Not memcpy, which moves a long block by `rep movsb`: after that an AMD Zen 5 may run what lay there before.
    std::copy_n(code.data(), code.size(), static_cast<volatile std::uint8_t*>(at(used_)));
    used_ += (code.size() + alignment - 1) / alignment * alignment;
}

std::uint32_t CodeBuffer::redirect(std::uint32_t site, std::uint32_t target) {
    std::uint32_t former = 0;
    const std::uint32_t displacement = target - site;
    std::memcpy(&former, at(site - sizeof former), sizeof former);
    std::memcpy(at(site - sizeof displacement), &displacement, sizeof displacement);
    return site + former;
}

} // namespace coffer::cpu::x86
