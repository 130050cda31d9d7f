// Counts the words of each file on a thread of its own, and prints each word's share. Nothing here is Coffer's.
#include <cstdio>
#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

int main(int argc, char** argv) {
    std::map<std::string, int> counts;
    int total = 0, status = 0;
    std::mutex mutex;
    const auto count = [&](const char* path) {
        std::ifstream file(path);
        if (!file) {
            const std::lock_guard<std::mutex> lock(mutex);
            std::perror(path);
            status = 1;
        }
        for (std::string word; file >> word;) {
            const std::lock_guard<std::mutex> lock(mutex);
            ++counts[word];
            ++total;
        }
    };

    std::vector<std::thread> threads(argc - 1);
    for (int index = 1; index < argc; ++index)
        threads[index - 1] = std::thread(count, argv[index]);
    for (std::thread& thread : threads)
        thread.join();
    for (const auto& entry : counts)
        std::printf("%s %.1f%%\n", entry.first.c_str(), 100.0 * entry.second / total);
    return status;
}
