// The POSIX part of the library, and the corners of the C part, do what the system's do.
// RUN: $ROOT/tests/interpret/like-native %s

// --- records_with_padding
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct record { char letter; int number; };
int main(void) {
    struct record out, in[2];
    out.letter = 'a', out.number = 2;
    char name[] = "recordsXXXXXX", lost[] = "absent/XXXXXX", wrong[] = "XXXXX";
    FILE *file = fdopen(mkstemp(name), "w+");
    write(fileno(file), &out, sizeof out);
    fwrite(&out, sizeof out, 1, file);
    rewind(file);
    size_t count = fread(in, sizeof *in, 2, file);
    printf("%zu %c %d %.7s %d\n", count, in[0].letter, in[1].number, name, access(name, R_OK | W_OK));
    unlink(name);
    printf("%d %m\n", access(name, F_OK));
    printf("%d %m\n", mkstemp(lost));
    printf("%d %m\n", mkstemp(wrong));
    char tiny[1], *folder = getcwd(NULL, 0);
    printf("%s %p %m %ld\n", folder, getcwd(tiny, 1), sysconf(_SC_PAGESIZE));
}

// --- calendar
#include <stdio.h>
#include <time.h>
int main(void) {
    char text[256];
    struct tm month = {.tm_year = 120, .tm_mon = 2}, partial;
    strftime(text, sizeof text, "%Y-%m-%d %B %a %j", &month), puts(text);
    partial.tm_hour = 1, partial.tm_min = 2;
    strftime(text, sizeof text, "%H:%M %R %p", &partial), puts(text);
    for (time_t year = -3; year < 12; year++)
        for (time_t day = -4; day < 5; day++) {
            time_t time = year * 31557600 + day * 90000;
            strftime(text, sizeof text, "%a%A%b%B|%c|%C%d%D%e%F|%g %G %V %U %W %u %w %j|%I%k%l%P%r%x%X%y|%z %Z", gmtime(&time));
            printf("%s %s", text, asctime(gmtime(&time)));
        }
    time_t time = 86400 * 33;
    strftime(text, sizeof text, "%-d %_m %0e %^a %10B %5j %Ey %Od%n%t%%", gmtime(&time)), puts(text);
    struct timespec brief = {0, 1}, wrong = {0, 1000000000};
    printf("%.7s %d %d\n", ctime(&time), nanosleep(&brief, NULL), nanosleep(&wrong, NULL));
}

// --- locks
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#define SHOW(call) printf("%d ", pthread_##call)
int main(void) {
    pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER, nested = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, checked;
    SHOW(mutex_lock(&plain)), SHOW(mutex_trylock(&plain)), SHOW(mutex_unlock(&plain)), SHOW(mutex_trylock(&plain));
    SHOW(mutex_lock(&nested)), SHOW(mutex_trylock(&nested));
    for (int i = 0; i < 3; i++) SHOW(mutex_unlock(&nested));
    pthread_mutexattr_t type;
    SHOW(mutexattr_init(&type)), SHOW(mutexattr_settype(&type, PTHREAD_MUTEX_ERRORCHECK)), SHOW(mutex_init(&checked, &type));
    SHOW(mutex_unlock(&checked)), SHOW(mutex_lock(&checked)), SHOW(mutex_lock(&checked)), SHOW(mutex_destroy(&checked));
    pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
    SHOW(rwlock_rdlock(&shared)), SHOW(rwlock_trywrlock(&shared)), SHOW(rwlock_unlock(&shared));
    SHOW(rwlock_wrlock(&shared)), SHOW(rwlock_tryrdlock(&shared)), SHOW(rwlock_rdlock(&shared));
}

// --- options
#include <getopt.h>
#include <stdio.h>
static void parse(const char *letters, const struct option *table) {
    char *words[] = {"p", "-ab", "one", "-cx", "-c", "y", "-", "-d", "-dz", "-q", "--lo=1", "--flag", "--long", "2", "--", "-a", "-c"};
    for (int count = 5; count <= 17; count += 4) {
        optind = 0, opterr = 0;
        for (int option; (option = table ? getopt_long(count, words, letters, table, NULL) : getopt(count, words, letters)) != -1;)
            printf("%d:%s:%d:%d ", option, optarg ? optarg : "", option == '?' ? optopt : 0, optind);
        for (int i = 0; i < count; i++) printf("%s%s ", i == optind ? "|" : "", words[i]);
        puts("");
    }
}
int main(void) {
    int flag = 0;
    struct option table[] = {{"long", required_argument, NULL, 'l'}, {"flag", no_argument, &flag, 7}, {0}};
    parse("abc:d::", NULL), parse(":abc:", table), parse("+ab", NULL), parse("-abc:", table);
    printf("%d\n", flag);
}

// --- signals
#include <signal.h>
#include <stdio.h>
static void plain(int number) { printf("plain %d\n", number); }
static void informed(int number, siginfo_t *info, void *context) { printf("informed %d\n", info->si_signo); }
int main(void) {
    struct sigaction action, old;
    action.sa_sigaction = informed, action.sa_flags = SA_SIGINFO | SA_RESETHAND;
    sigemptyset(&action.sa_mask), sigaddset(&action.sa_mask, SIGINT);
    signal(SIGUSR1, plain), raise(SIGUSR1), raise(SIGCHLD);
    sigaction(SIGUSR1, &action, &old), raise(SIGUSR1);
    printf("%d %d %d\n", old.sa_handler == plain, sigismember(&action.sa_mask, SIGINT), sigaction(SIGKILL, &action, NULL));
    printf("%d\n", signal(SIGUSR1, SIG_IGN) == SIG_DFL);
}

// --- strings_and_numbers
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
    char line[] = "a,,b;", *rest = line, text[12];
    for (char *field; (field = strsep(&rest, ",;"));) printf("[%s]", field);
    printf("%d %s\n", strerror_r(ENOENT, text, sizeof text), text);
    printf("%zu %zu %s\n", strxfrm(NULL, "abc", 0), strxfrm(text, "four", sizeof text), text);
    printf("%td\n", (char *)memccpy(text, "xy:z", ':', 4) - text);
    sprintf(text + 4, "%.4s", text), puts(text);
    unsigned seed = 7;
    unsigned short state[] = {1, 2, 3};
    printf("%d %a\n", rand_r(&seed), drand48());
    srand48(-5);
    printf("%a %ld %ld %a %ld %ld %u\n", drand48(), lrand48(), mrand48(), erand48(state), nrand48(state), jrand48(state), seed);
}

// --- growing_block
#include <stdio.h>
#include <stdlib.h>
int main(void) {
    unsigned char *bytes = calloc(3000, 1);
    unsigned sum = 0, count = 3000;
    for (; count < 5000; count++) bytes = realloc(bytes, count + 1), bytes[count] = count;
    for (; count > 13; count -= 13) bytes = realloc(bytes, count), sum = sum * 3 + bytes[count - 1];
    printf("%u\n", sum);
}

// --- fortified
// RUN: $ROOT/tests/interpret/like-native %s -O1 -D_FORTIFY_SOURCE=3
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
static void show(const char *format, ...) {
    char text[32];
    va_list list;
    va_start(list, format), vsnprintf(text, sizeof text, format, list), va_end(list);
    va_start(list, format), vprintf(format, list), va_end(list);
    puts(text);
}
int main(int count, char **words) {
    char first[20], second[20];
    snprintf(first, sizeof first, "%d", count), sprintf(second, "<%s %Lg>", first, 1.5L);
    strcpy(first, second), strcat(first, second), strncat(first, second, count), strncpy(second, first, count + 1);
    memcpy(first, second + 1, count), memmove(first + 1, first, count + 2), memset(second, '-', count);
    show("%s %s ", first, second);
    printf("%p %zu\n", fgets(first, count + 2, stdin), fread(first, 1, count, stdin));
}
