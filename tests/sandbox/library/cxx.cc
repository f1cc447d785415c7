// Something from each unit of the C++ library.

// RUN: palisade c++ --sandbox $SANDBOX_TARGET -std=c++20 %s -o a && palisade run --dir . a
// STDOUT: 2.5 std::out_of_range
#include <algorithm>
#include <cassert>
#include <charconv>
#include <cstdlib>
#include <cxxabi.h>
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <random>

static int destroyed, allocations;
struct Counted { ~Counted() { destroyed++; } };
thread_local std::string text = "set at first use";

void *operator new(std::size_t size) { return allocations++, std::malloc(size); }

int main() {
    std::ofstream("file") << 2.5;
    assert(std::filesystem::file_size("file") == 3 && text.size() == 16 && allocations > 0);
    double number;
    std::ifstream("file") >> number;
    char digits[8] = {};
    std::to_chars(digits, digits + 7, number);

    std::vector<int> values = {3, 1, 2};
    std::shuffle(values.begin(), values.end(), std::random_device());
    std::sort(values.begin(), values.end());
    assert(std::async(std::launch::deferred, [&] { return values[2]; }).get() == 3);
    assert(std::async([](std::unique_ptr<int> moved) { return *moved; }, std::make_unique<int>(4)).get() == 4);
    assert(std::async(std::launch::async | std::launch::deferred, [] { return 5; }).get() == 5);
    std::promise<int> unkept;
    assert(unkept.get_future().wait_for(std::chrono::milliseconds(2)) == std::future_status::timeout);
    for (auto start : {+[] { std::thread([] {}).join(); }, +[] { std::async(std::launch::async, [] {}).get(); }}) {
        try {
            start();
            std::abort();
        } catch (const std::system_error &) {
        }
    }

    namespace fs = std::filesystem;
    assert(fs::create_directories("one/two") && fs::copy_file("file", "one/copy"));
    fs::resize_file("one/copy", 1);
    assert(fs::file_size("one/copy") == 1 && fs::copy_file("file", "one/copy", fs::copy_options::overwrite_existing));
    assert(fs::canonical("one/two/..") == fs::current_path() / "one" && fs::file_size("one/copy") == 3);
    assert(fs::relative("one/copy", "one/two") == "../copy" && fs::remove_all("one") == 3);

    try {
        Counted counted;
        // It unwinds through the C library.
        std::qsort(values.data(), 3, sizeof(int), [](auto, auto) { return std::vector<int>().at(0); });
    } catch (const std::exception &error) {
        assert(destroyed == 1);
        std::cout << digits << ' ' << abi::__cxa_demangle(typeid(error).name(), nullptr, nullptr, nullptr) << '\n';
    }
}
