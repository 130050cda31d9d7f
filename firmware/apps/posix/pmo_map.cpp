// A std::map in a persistent memory object, which several threads fill. An object is always attached at the same
// address, so the map's own pointers stay good, and psync alone keeps it whole across a power cut.
#include "firmware/apps/user/system.h"

#include <atomic>
#include <cmath>
#include <future>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace {

constexpr const char* object_name = "map";

void require(int result, const std::string& what) {
    if (result < 0)
        throw std::runtime_error(what + ": " + sys_error_text(result));
}

/// The part of the object that is still free.
struct Arena {
    void* next;
    std::size_t room;
};

/// It has no virtual functions, whose addresses would change with the program. Nothing is erased, so nothing is freed.
template <typename T>
struct ArenaAllocator {
    using value_type = T;

    explicit ArenaAllocator(Arena* from) : arena(from) {}
    template <typename U>
    ArenaAllocator(const ArenaAllocator<U>& other) : arena(other.arena) {}
    bool operator==(const ArenaAllocator&) const = default;

    T* allocate(std::size_t count) {
        auto* first = static_cast<T*>(std::align(alignof(T), count * sizeof(T), arena->next, arena->room));
        if (first == nullptr)
            throw std::length_error("the object is full");
        arena->next = first + count;
        arena->room -= count * sizeof(T);
        return first;
    }
    void deallocate(T*, std::size_t) {}

    Arena* arena;
};

/// What lies at the start of the object.
struct Store {
    using Allocator = ArenaAllocator<std::pair<const std::uint64_t, double>>;

    explicit Store(std::size_t size) : arena{this + 1, size - sizeof(Store)}, roots(Allocator(&arena)) {}

    Arena arena;
    std::map<std::uint64_t, double, std::less<>, Allocator> roots; ///< The square root of each key
    std::uint64_t sum_of_keys = 0;
};

class Attachment {
public:
    explicit Attachment(int flags) { require(sys_pmo_attach(object_name, flags, &attachment_), "attach"); }
    Attachment(const Attachment&) = delete;
    Attachment& operator=(const Attachment&) = delete;
    ~Attachment() { sys_pmo_detach(address()); }

    void* address() const { return reinterpret_cast<void*>(attachment_.address); }
    void psync() const { require(sys_psync(address()), "psync"); }

    Store& store() const {
        auto& store = *static_cast<Store*>(address());
        if (store.arena.next == nullptr)
            throw std::runtime_error("the map was not created");
        return store;
    }

private:
    pmo_attachment attachment_{};
};

void create(std::size_t capacity) {
    constexpr std::size_t most_node_size = 64;
    const std::size_t size = sizeof(Store) + std::min<std::size_t>(capacity, PMO_MOST_BYTES) * most_node_size;
    sys_pmo_destroy(object_name);
    require(sys_pmo_create(object_name, size, 0600), "create");
    const Attachment object(OPEN_READ | OPEN_WRITE);
    new (object.address()) Store(size);
    object.psync();
}

/// A psync takes the stores of all threads, so it is made under the lock, when the map is whole.
void add(std::size_t threads, std::size_t count) {
    const Attachment object(OPEN_READ | OPEN_WRITE);
    Store& store = object.store();
    std::atomic<std::uint64_t> next_key = store.roots.empty() ? 1 : store.roots.rbegin()->first + 1;
    std::mutex mutex;
    const auto work = [&] {
        for (std::size_t done = 0; done < count; ++done) {
            const std::uint64_t key = next_key++;
            const double root = std::sqrt(key);
            const std::lock_guard lock(mutex);
            store.roots.emplace(key, root);
            store.sum_of_keys += key;
            object.psync();
        }
    };
    std::vector<std::future<void>> workers(threads);
    for (auto& worker : workers)
        worker = std::async(std::launch::async, work);
    for (auto& worker : workers)
        worker.get();
}

void check() {
    const Attachment object(OPEN_READ);
    const Store& store = object.store();
    std::uint64_t count = 0, sum = 0;
    for (const auto& [key, root] : store.roots) {
        if (root != std::sqrt(key) || !store.roots.contains(key))
            throw std::runtime_error("the entry for " + std::to_string(key) + " is wrong");
        ++count;
        sum += key;
    }
    if (count != store.roots.size() || sum != store.sum_of_keys)
        throw std::runtime_error("entries are missing");
    std::cout << count << '\n';
}

bool run(const std::vector<std::string>& words) {
    const auto is = [&](const char* command, std::size_t size) { return words.size() == size && words[0] == command; };
    if (is("create", 2))
        create(std::stoul(words[1]));
    else if (is("add", 3))
        add(std::stoul(words[1]), std::stoul(words[2]));
    else if (is("check", 1))
        check();
    else
        return false;
    return true;
}

} // namespace

int main(int argc, char** argv) {
    try {
        require(sys_passphrase("benchmark"), "passphrase");
        if (run({argv + 1, argv + argc}))
            return 0;
    } catch (const std::invalid_argument&) {
        std::cerr << "a count must be a number\n";
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
    std::cerr << "usage: pmo-map create CAPACITY | add THREADS COUNT | check\n";
    return 2;
}
