// The library prints what the system's does.
// RUN: $ROOT/tests/interpret/like-native %s
#define _GNU_SOURCE
#include <complex.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define EACH(item, array) for (__typeof__(&array[0]) item = array; item != array + sizeof array / sizeof *array; item++)

static void formats(void) {
    const char *integers[] = {"%d", "%+5i", "% d", "%-6u|", "%06d", "%.0d", "%8.4d", "%#o", "%#.0o", "%#08x", "%X", "%hhd", "%hu"};
    int values[] = {0, 7, -300, INT_MIN};
    EACH(format, integers) EACH(value, values) printf(*format, *value), putchar(' ');
    const char *reals[] = {"%f", "%.0f", "%#.0f", "%+012.3f", "%e", "%.0E", "%g", "%#g", "%.14g", "%-9.1G|", "%a", "%.2a", "%.0A"};
    double numbers[] = {0, -0.0, 0.5, 2.5, 1e-5, 0.0001, 999999.5, 100, 1e21, 1.0 / 3, DBL_TRUE_MIN, INFINITY, -NAN};
    EACH(format, reals) {
        putchar('\n');
        // GNU's library drops the zeros of a number that rounds up into the other style, which C does not allow.
        EACH(number, numbers) if (*number != 999999.5 || strcmp(*format, "%#g")) printf(*format, *number), putchar(' ');
    }
    char small[6];
    int count = 0, length = snprintf(small, sizeof small, "%s%n-%c%%", "four", &count, 'x');
    printf("\n%s %d %d %*d|%-*.*s|%p %lld %zu\n", small, count, length, -4, 1, 5, 2, "abc", NULL, LLONG_MIN, (size_t)-1);
    printf("%Lf %.25Lg %Le %La\n", 1.25L, 1.0L / 3, LDBL_MAX, 1.5L);
}

static void parsing(void) {
    const char *texts[] = {"", "  -12x", "0x", "0x1fg", "017", "+", "9223372036854775808", "-9223372036854775808", "99999999999999999999",
                           "1e", "1.e+2", ".", ".5", "0x1.8p1", "0x.8", "infinite", "-INFINITY", "nan", "1e999", "1e-999", "0.1"};
    EACH(text, texts) {
        char *end, *other, *last;
        errno = 0;
        long whole = strtol(*text, &end, 0);
        unsigned long hex = strtoul(*text, &other, 16);
        double real = strtod(*text, &last);
        printf("%ld %td %lx %td %a %td %d %a %La\n", whole, end - *text, hex, other - *text, real, last - *text, errno == ERANGE,
               strtof(*text, NULL), strtold(*text, NULL));
    }
    int first, used;
    short second;
    double third;
    char word[8], set[8], letter;
    int count = sscanf(" 12,0x1f 2.5e1 abcdefgh]-a9", "%d,%hi %lf %3s%*2c%[]a-h-]%c%n", &first, &second, &third, word, set, &letter, &used);
    printf("%d %d %d %g %s %s %c %d\n", count, first, second, third, word, set, letter, used);
    printf("%d %d\n", sscanf("", "%d", &first), sscanf("x", "%d", &first));
}

static void strings(void) {
    char text[32] = "one,two;;three", copy[32], *rest;
    printf("%s %s %s %s %zu %zu\n", strchr(text, 't'), strrchr(text, 't'), strstr(text, "o;"), strpbrk(text, ";w"),
           strspn(text, "neo"), strcspn(text, ";"));
    strncpy(copy, text, sizeof copy);
    strncat(strcat(copy, "+"), text, 3);
    memmove(copy + 1, copy, 19);
    printf("%s %d %d %d %d\n", copy, strcmp(text, copy) < 0, strncasecmp("ONE!", text, 3), memcmp(text, copy, 9) < 0, !memchr(text, 'z', 32));
    for (char *token = strtok_r(text, ",;", &rest); token; token = strtok_r(NULL, ",;", &rest))
        puts(token);
    for (int code = -1; code < 256; code += 3)
        printf("%d%d%d%d%d%d ", !isalpha(code), !isspace(code), !ispunct(code), !(isxdigit)(code), !(iscntrl)(code), toupper(code));
    puts(strerror(ENOENT));
}

static void files(void) {
    FILE *file = fopen("scratch", "w+");
    fprintf(file, "first line\n%d\nlast", 42);
    printf("%ld ", ftell(file));
    rewind(file);
    char line[8], *whole = NULL;
    size_t size = 0;
    int number;
    printf("%s|", fgets(line, sizeof line, file));
    ungetc('?', file);
    printf("%ld ", ftell(file));
    getline(&whole, &size, file);
    fscanf(file, "%d ", &number);
    printf("%s%d %d ", whole, number, feof(file));
    printf("%zu ", fread(line, 1, 8, file));
    printf("%d\n", feof(file));
    fseek(file, -2, SEEK_END);
    fputs("zy dog", file);
    fclose(file);
    free(whole);

    struct stat status;
    int descriptor = open("scratch", O_RDONLY);
    fstat(descriptor, &status);
    lseek(descriptor, 14, SEEK_SET);
    printf("%.*s %ld %d\n", (int)read(descriptor, line, 8), line, status.st_size, S_ISREG(status.st_mode));
    close(descriptor);
    file = fopen("scratch", "r");
    printf("%d ", fputc('x', file));
    printf("%d ", ferror(file));
    fclose(file);
    remove("scratch");
    file = fopen("scratch", "r");
    printf("%d %d\n", !file, errno == ENOENT);
}

static void mathematics(void) {
    volatile double x = 0.75, zero = 0;
    int exponent;
    double whole, fraction = frexp(48 * x, &exponent), part = modf(x + 2, &whole);
    printf("%.12g %.12g %.12g %.12g %g %g %d %g %g %ld\n", sin(x), pow(x, 2.5), erf(x), atan2(x, -1), fmod(7, x), fraction, exponent, part, whole, lround(x));
    errno = 0;
    volatile double root = sqrt(-x);
    printf("%d %d\n", isnan(root) != 0, errno == EDOM);
    double complex quotient = __builtin_complex(1., x) / __builtin_complex(2., -3.), endless = __builtin_complex(1., x) / __builtin_complex(zero, zero);
    float complex narrow = __builtin_complex(1.f, (float)x) / __builtin_complex((float)x, 2.f);
    printf("%g %g %g %g\n", creal(quotient), cimag(quotient), creal(endless), cimagf(narrow));
    long double bases[] = {0, 0.999, 2, 10, -3, 1e300};
    EACH(base, bases) printf("%.17Lg %.17Lg %.17Lg %.17Lg %La %Lg\n", logl(fabsl(*base)), log2l(fabsl(*base)), expl(*base), powl(*base, 4 * x),
                             sqrtl(fabsl(*base)), fmodl(*base, 7));
    volatile __int128 wide = (__int128)LLONG_MIN * 1000003;
    printf("%lld %Lg %d\n", (long long)(wide / 7 % 1000000007), (long double)wide * x, div(-7, 2).rem);
    for (int seed = 0; seed < 3; srand(seed++ * 12345))
        printf("%d\n", rand());
}

static void calendar(void) {
    char text[128];
    struct tm date = {.tm_year = 124, .tm_mon = 13, .tm_mday = -1, .tm_hour = 25};
    time_t seconds = timegm(&date);
    strftime(text, sizeof text, "%c|%F %T|%a %B %j %U %y%%", gmtime(&seconds));
    printf("%ld %s %d\n", seconds, text, date.tm_wday);
}

struct pair { long whole; double real; };
struct large { char text[40]; };

static void variadic(int count, ...) {
    va_list list, again;
    va_start(list, count);
    for (int round = 0; round < count; round++) {
        struct pair pair = va_arg(list, struct pair);
        printf("%ld %g ", pair.whole, pair.real);
        printf("%s ", va_arg(list, struct large).text);
        printf("%Lg ", va_arg(list, long double));
        printf("%d\n", (int)(va_arg(list, __int128) >> 64));
    }
    va_copy(again, list);
    vprintf("%d %g %s\n", again);
    va_end(again);
    va_end(list);
}

static jmp_buf escape;

static int by_value(const void *left, const void *right) {
    if (*(const int *)left < 0 || *(const int *)right < 0)
        longjmp(escape, 0);
    return *(const int *)left / 10 - *(const int *)right / 10;
}

static void on_signal(int number) { printf("signal %d\n", number); }
static void once(void) { puts("once"); }

static void control(int size) {
    int values[] = {52, 11, 93, 50, 34, 17, 2}, key = 30;
    qsort(values, 7, sizeof *values, by_value);
    EACH(value, values) printf("%d ", *value);
    printf("%d\n", *(int *)bsearch(&key, values, 7, sizeof *values, by_value));
    values[3] = -1;
    if (setjmp(escape) == 0)
        qsort(values, 7, sizeof *values, by_value), puts("sorted");
    for (int round = 0; round < 1000; round++) {
        volatile char room[size];
        room[size - 1] = 0;
    }
    static void *const labels[] = {&&even, &&odd};
    goto *labels[size % 2];
odd:
    puts("odd");
even:
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    static pthread_once_t flag = PTHREAD_ONCE_INIT;
    pthread_once(&flag, once), pthread_once(&flag, once);
    static _Thread_local atomic_int counter = 5;
    int expected = 7;
    atomic_fetch_add(&counter, 2);
    printf("%d ", atomic_compare_exchange_strong(&counter, &expected, 1));
    char *pages = mmap(NULL, 5000, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    setenv("COLOUR", "green", 1);
    printf("%d %d %s\n", counter, pages[8191], getenv("COLOUR"));
    munmap(pages, 5000);
}

__attribute__((constructor(200))) static void second(void) { puts("second"); }
__attribute__((constructor(101))) static void first(void) { puts("first"); }
__attribute__((destructor)) static void last(void) { puts("last"); }

int main(int argc, char **argv) {
    atexit(once);
    formats(), parsing(), strings(), files(), mathematics(), calendar(), control(100000 + argc);
#define GROUP(n) (struct pair){n, n + 0.5}, (struct large){"large " #n}, n##.25L, (__int128)n << 64
    variadic(4, GROUP(1), GROUP(2), GROUP(3), GROUP(4), 5, 6.5, "end");
    return 3;
}
