#pragma once

#include <utility>

namespace coffer::kit {

/// A member function bound to its object. Unlike what std::bind_front makes, it fits inside a std::function, which
/// then calls it directly.
template <auto function>
auto method(auto* object) {
    return
        [object](auto&&... arguments) { return (object->*function)(std::forward<decltype(arguments)>(arguments)...); };
}

} // namespace coffer::kit
