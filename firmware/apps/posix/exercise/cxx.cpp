#include "firmware/apps/posix/exercise/exercise.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <latch>
#include <numeric>
#include <random>
#include <sstream>
#include <unordered_map>
#include <vector>

namespace {

using namespace std::chrono_literals;

const std::vector<std::string> greetings{"constructed before main", "and too long to be stored in place"};
std::atomic<std::uint8_t> statics_made, locals_destroyed;

struct SlowToMake {
    SlowToMake() {
        std::this_thread::sleep_for(1ms);
        ++statics_made;
    }
};

struct Local {
    ~Local() { ++locals_destroyed; }
};

void share_a_table() {
    constexpr int count = 4;
    std::unordered_map<std::string, int> table;
    std::mutex mutex;
    std::latch start(count);
    std::vector<std::thread> threads(count);
    for (auto& thread : threads) {
        thread = std::thread([&] {
            start.arrive_and_wait();
            static const SlowToMake shared;
            thread_local const Local own;
            CHECK(statics_made == 1);
            for (int step = 0; step < 100; ++step) {
                const std::string word = greetings[step % 2] + std::to_string(step % 10);
                const std::lock_guard lock(mutex);
                ++table[word];
            }
        });
    }
    std::for_each(threads.begin(), threads.end(), std::mem_fn(&std::thread::join));
    CHECK(table.size() == 10 && table.at("constructed before main4") == 10 * count && locals_destroyed == count);

    std::unique_lock lock(mutex);
    CHECK(!std::condition_variable().wait_for(lock, 1ms, [] { return false; }));
}

template <typename Error, typename Work>
bool throws(Work work) {
    try {
        work();
    } catch (const Error&) {
        return true;
    }
    return false;
}

} // namespace

void exercise_language(char**) {
    share_a_table();
    CHECK(throws<std::out_of_range>([] { std::async(std::launch::async, [] { return greetings.at(2); }).get(); }));
    CHECK(throws<std::bad_alloc>([] { std::cout << std::string(std::size_t{1} << 34, 'x'); }));
    std::random_device device;
    const unsigned first = device();
    CHECK(device() != first);

    std::istringstream text("2.5 0.25 1e1");
    const std::vector<double> numbers(std::istream_iterator<double>(text), {});
    std::cout << std::fixed << std::setprecision(2) << std::accumulate(numbers.begin(), numbers.end(), 0.0) << '\n';
}

void exercise_filesystem(char**) {
    namespace fs = std::filesystem;
    fs::create_directories("tree/branch");
    std::ofstream("tree/branch/leaf") << 1.5 << '\n';
    fs::copy("tree", "copy", fs::copy_options::recursive);
    double number = 0;
    CHECK(std::ifstream("copy/branch/leaf") >> number && number == 1.5 && fs::file_size("copy/branch/leaf") == 4);
    CHECK(fs::remove_all("tree") == 3);
    for (const auto& entry : fs::recursive_directory_iterator(fs::current_path()))
        std::cout << entry.path().string() << '\n';
}

void exercise_uncaught(char**) {
    throw std::runtime_error("nobody catches this");
}
