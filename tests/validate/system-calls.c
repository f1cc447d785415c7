// The runtime's structures are those that the guest's C library reads.
// RUN: mkdir data; palisade cc --sandbox -O1 %s -o program && palisade run --dir data --env NAME=a=b program
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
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
    clocks();
}
