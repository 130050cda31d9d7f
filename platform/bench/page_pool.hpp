#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace coffer::bench {

/// Hands out ranges of guest memory, lowest address first, so that the same few pages are used over and over.
class PagePool {
public:
    PagePool(std::uint64_t base, std::uint64_t size) : free_{{base, size}} {}

    std::optional<std::uint64_t> take(std::uint64_t size) {
        for (auto range = free_.begin(); range != free_.end(); ++range) {
            const auto [base, length] = *range;
            if (length < size)
                continue;
            free_.erase(range);
            if (length > size)
                free_[base + size] = length - size;
            return base;
        }
        return std::nullopt;
    }

    void give_back(std::uint64_t base, std::uint64_t size) {
        if (const auto after = free_.find(base + size); after != free_.end()) {
            size += after->second;
            free_.erase(after);
        }
        auto before = free_.lower_bound(base);
        if (before != free_.begin() && (--before)->first + before->second == base)
            before->second += size;
        else
            free_[base] = size;
    }

private:
    std::map<std::uint64_t, std::uint64_t> free_;
};

} // namespace coffer::bench
