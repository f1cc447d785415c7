// Replaced allocation functions and error codes behave as they do with the system's runtime.
// RUN: $ROOT/tests/interpret/like-native %s -fno-builtin

// --- replaced_pair
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string>
int made, freed;
void *operator new(size_t size) {
    if (size > 1000) throw std::bad_alloc();
    return made++, malloc(size);
}
void operator delete(void *block) noexcept { freed++, free(block); }
int main(int count, char **) {
    delete new int, delete[] new int[3], delete new (std::nothrow) int;
    printf("%d %d %p\n", made, freed, new (std::nothrow) char[2000 * count]);
    {
        std::string text(100 * count, 'x');
        text += text;
        puts(text.c_str() + 195);
    }
    printf("%d %d %d\n", made, freed, std::uncaught_exceptions());
}

// --- replaced_new_alone
#include <cstdio>
#include <cstdlib>
void *operator new(size_t size) { return puts("new"), malloc(size + 8); }
int main() { delete new int, delete[] new int[3]; }

// --- new_handler
#include <cstdio>
#include <new>
int calls;
int main(int count, char **) {
    size_t huge = size_t(count) << 60;
    std::set_new_handler([] { if (++calls == 3) std::set_new_handler(nullptr); });
    try { printf("%p\n", operator new(huge)); } catch (std::bad_alloc &) { printf("%d\n", calls); }
    std::set_new_handler([] { throw std::bad_alloc(); });
    printf("%p\n", operator new(huge, std::nothrow));
}

// --- error_codes
#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>
struct Own : std::error_category {
    const char *name() const noexcept override { return "own"; }
    std::string message(int) const override { return "its own"; }
} own;
int main() {
    for (std::error_code code : {make_error_code(std::errc::invalid_argument), {EINVAL, std::system_category()}, {EINVAL, own}})
        try {
            throw std::system_error(code, "while testing");
        } catch (std::runtime_error &error) {
            printf("%s|%s|%s|%d\n", error.what(), code.category().name(), code.default_error_condition().category().name(),
                   code == std::errc::invalid_argument);
        }
    try { std::__throw_system_error(EPERM); } catch (std::system_error &error) { printf("%s %d\n", error.what(), error.code().value()); }
    std::random_device device;
    printf("%d\n", device() != device() || device() != device());
}
