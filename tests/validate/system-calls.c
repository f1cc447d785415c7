// The runtime's structures are those that the guest's C library reads.
// RUN: mkdir data; ln -s kept data/link; palisade cc --sandbox -O1 %s -o program && palisade run --dir data --env NAME=a=b program
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static void files(void) {
    char text[8] = "";
    struct stat named, opened;
    int file = open("data/file", O_RDWR | O_CREAT, 0600);
    assert(pwrite(file, "abc", 3, 5000000000) == 3 && pread(file, text, 7, 5000000001) == 2 && !strcmp(text, "bc"));
    assert(lseek(file, -1, SEEK_END) == 5000000002 && !ftruncate(file, 4500000000));
    assert(!stat("./data/file", &named) && !fstat(file, &opened) && named.st_ino == opened.st_ino);
    assert(named.st_size == 4500000000 && named.st_mode == (S_IFREG | 0600) && named.st_nlink == 1);
    assert(llabs(named.st_mtime - time(NULL)) < 1000);
    assert(!access("data/file", R_OK | W_OK) && access("data/file", X_OK) && !isatty(file));
    assert(dup2(file, 9) == 9 && !close(file) && (fcntl(9, F_GETFL) & O_RDWR) && close(file) && errno == EBADF);
    assert(!unlink("data/file") && stat("program", &named) && errno == EACCES);
}

static void folders(void) {
    char name[64];
    assert(!mkdir("data/many", 0700));
    for (int number = 0; number < 300; number++) {
        sprintf(name, "data/many/%0*d", 1 + number % 40, number);
        assert(!fclose(fopen(name, "a")));
    }
    assert(rmdir("data/many") && errno == ENOTEMPTY && !rename("data/many", "data/more"));
    DIR *folder = opendir("data/more");
    int sum = 0;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.') {
            sum += atoi(entry->d_name);
            assert(!unlinkat(dirfd(folder), entry->d_name, 0));
        }
    assert(sum == 299 * 300 / 2 && !closedir(folder) && !remove("data/more"));
}

static void names_and_attributes(void) {
    char name[4096], again[4096];
    struct stat status;
    assert(umask(027) == 022);
    int file = open("data/kept", O_WRONLY | O_CREAT, 0666);
    assert(!truncate("data/link", 7) && !fstat(file, &status) && status.st_size == 7 && !(status.st_mode & 027));
    assert(readlink("data/link", name, 2) == 2 && !memcmp(name, "ke", 2));
    assert(realpath("data/./link", name) && !strcmp(name + strlen(getcwd(again, sizeof again)), "/data/kept"));
    assert(realpath(name, again) && !strcmp(name, again) && realpath("data", name));
    assert(!realpath("data/none", name) && errno == ENOENT && !realpath("program", name) && errno == EACCES);
    assert(!fcntl(file, F_SETFL, O_APPEND) && write(file, "a", 1) == 1 && !chmod("data/kept", 04644));
    assert(!utimensat(AT_FDCWD, "data/kept", (struct timespec[]){{0, UTIME_OMIT}, {1000, 0}}, 0));
    assert(!fstat(file, &status) && status.st_size == 8 && status.st_mode == (S_IFREG | 0644) && status.st_mtime == 1000);
}

static void process(void) {
    assert(getuid() == 65534 && geteuid() == 65534 && getgid() == 65534 && getegid() == 65534 && !getppid());
    assert(!kill(getpid(), 0) && !raise(SIGCHLD) && kill(2, SIGKILL) && errno == ESRCH);
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    struct timespec end;
    assert(!clock_gettime(CLOCK_REALTIME, &end) && !pthread_mutex_lock(&lock));
    end.tv_nsec += 20000000, end.tv_sec += end.tv_nsec / 1000000000, end.tv_nsec %= 1000000000;
    assert(pthread_cond_timedwait(&never, &lock, &end) == ETIMEDOUT);
}

static void clocks(void) {
    struct timespec before, after, pause = {0, 2000000};
    struct timeval day;
    assert(!clock_gettime(CLOCK_MONOTONIC, &before) && !nanosleep(&pause, NULL));
    assert(!clock_gettime(CLOCK_MONOTONIC, &after) && !gettimeofday(&day, NULL) && day.tv_usec < 1000000);
    assert((after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec >= pause.tv_nsec);
    assert(clock() > 0);
}

int main(void) {
    long long random[2] = {0};
    assert(getrandom(random, sizeof random, 0) == sizeof random && random[0] != random[1]);
    assert(!strcmp(getenv("NAME"), "a=b") && !getenv("PATH"));
    files();
    folders();
    names_and_attributes();
    process();
    clocks();
}
