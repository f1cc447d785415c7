// Each fault is reported at its line, with its history, under both models.
// RUN: clang-22 -w -g -S -emit-llvm %s -o in.ll && palisade interpret in.ll
// RUN: clang-22 -w -g -c -emit-llvm %s -o in.bc && palisade interpret --poison=bitwise in.bc
// STATUS: 126

// --- overflow
static int next(int count) {
    return count + 1;
}
static void check(int count) {
    if (count < 0)
        __builtin_trap();
}
int main(void) {
    int count = next(2147483647);
    check(count);
}
// STDERR: overflow.c:10:5: error: undefined behaviour: argument 1 must be defined, but is poison
// STDERR:     in main at overflow.c:10:5
// STDERR: overflow.c:2:18: note: the poison is made here, by `add nsw`
// STDERR: overflow.c:9:9: note: it is stored here

// --- uninitialised_field
#include <stdlib.h>
#include <string.h>
struct row { char set, unset; };
int main(void) {
    struct row *row = malloc(sizeof *row), copy;
    row->set = 1;
    memcpy(&copy, row, sizeof copy);
    if (copy.set && copy.unset)
        return 1;
}
// STDERR: uninitialised_field.c:8:18: error: undefined behaviour: the condition of a branch is uninitialised
// STDERR:     in main at uninitialised_field.c:8:18
// STDERR: uninitialised_field.c:5:23: note: it comes from memory that was allocated here, and not written

// --- uninitialised_output
#include <stdio.h>
int main(void) {
    char text[4];
    text[0] = 'a';
    puts(text);
}
// STDERR: uninitialised_output.c:5:5: error: undefined behaviour: memory that the library reads is uninitialised
// STDERR:     in main at uninitialised_output.c:5:5
// STDERR: uninitialised_output.c:3:10: note: it comes from memory that was allocated here, and not written

// --- past_a_global
short first[3], second[3];
int main(void) {
    short *end = first + 3;
    *end = 0;
}
// STDERR: past_a_global.c:4:10: error: undefined behaviour: a write of 2 bytes out of bounds: at offset 6 in a global variable of 6 bytes
// STDERR:     in main at past_a_global.c:4:10
// STDERR: past_a_global.c:1: note: it is declared here

// --- into_a_neighbour
int main(void) {
    char mine[8], theirs[8];
    mine[(long)theirs - (long)mine] = 1;
}
// STDERR: into_a_neighbour.c:3:37: error: undefined behaviour: the address is poison
// STDERR:     in main at into_a_neighbour.c:3:37
// STDERR: into_a_neighbour.c:3:5: note: the poison is made here, by `getelementptr inbounds` outside its object

// --- after_realloc
#include <stdlib.h>
int main(void) {
    char *old = calloc(4, 1);
    char *new = realloc(old, 4);
    return *old;
}
// STDERR: after_realloc.c:5:12: error: undefined behaviour: a read of 1 byte through a pointer to memory that was freed
// STDERR:     in main at after_realloc.c:5:12
// STDERR: after_realloc.c:3:17: note: it was allocated here
// STDERR: after_realloc.c:4:17: note: it was freed here

// --- long_after_free
#include <stdlib.h>
int main(void) {
    char *old = malloc(1);
    free(old);
    for (int round = 0; round < 66000; round++)
        free(malloc(1));
    *old = 0;
}
// STDERR: long_after_free.c:7:10: error: undefined behaviour: a write of 1 byte through a pointer to an object that ended long ago
// STDERR:     in main at long_after_free.c:7:10

// --- after_return
static int *kept;
static int visit(void) {
    int local = 3;
    int *old = kept;
    kept = &local;
    return old ? *old : 0;
}
int main(void) {
    return visit() + visit();
}
// STDERR: after_return.c:6:18: error: undefined behaviour: a read of 4 bytes through a pointer to a variable that no longer exists
// STDERR:     in visit at after_return.c:6:18
// STDERR:     in main at after_return.c:9:22
// STDERR: after_return.c:3:9: note: it is declared here

// --- after_its_scope
int main(int count, char **arguments) {
    int *kept;
    {
        int row[count];
        kept = row;
    }
    *kept = 1;
}
// STDERR: after_its_scope.c:7:11: error: undefined behaviour: a write of 4 bytes through a pointer to a variable that no longer exists
// STDERR:     in main at after_its_scope.c:7:11
// STDERR: after_its_scope.c:4:13: note: it is declared here

// --- double_free
#include <stdlib.h>
int main(void) {
    char *block = malloc(8);
    free(block);
    free(block);
}
// STDERR: double_free.c:5:5: error: undefined behaviour: `free` or `realloc` is given a pointer to memory that was freed
// STDERR:     in main at double_free.c:5:5
// STDERR: double_free.c:3:19: note: it was allocated here
// STDERR: double_free.c:4:5: note: it was freed here

// --- free_of_the_middle
#include <stdlib.h>
int main(void) {
    char *block = malloc(8);
    free(block + 1);
}
// STDERR: free_of_the_middle.c:4:5: error: undefined behaviour: `free` or `realloc` is given a pointer at offset 1 in a heap block of 8 bytes
// STDERR:     in main at free_of_the_middle.c:4:5
// STDERR: free_of_the_middle.c:3:19: note: it was allocated here

// --- null
int main(void) {
    int *nothing = 0;
    return *nothing;
}
// STDERR: null.c:3:12: error: undefined behaviour: a read of 4 bytes through a null pointer
// STDERR:     in main at null.c:3:12

// --- misaligned
int main(void) {
    long room[2] = {0};
    int *word = (int *)((char *)room + 1);
    return *word;
}
// STDERR: misaligned.c:4:12: error: undefined behaviour: a read of 4 bytes that needs an alignment of 4 is misaligned: at offset 1 in a local variable of 16 bytes
// STDERR:     in main at misaligned.c:4:12
// STDERR: misaligned.c:2:10: note: it is declared here

// --- constant
int main(void) {
    char *text = "text";
    text[0] = 'n';
}
// STDERR: constant.c:3:13: error: undefined behaviour: a write of 1 byte to a constant
// STDERR:     in main at constant.c:3:13
// STDERR: constant.c:2: note: it is declared here

// --- unterminated
#include <string.h>
int main(void) {
    char text[2] = "ab";
    return strlen(text);
}
// STDERR: unterminated.c:4:12: error: undefined behaviour: a read of 1 byte out of bounds: at offset 2 in a local variable of 2 bytes
// STDERR:     in main at unterminated.c:4:12
// STDERR: unterminated.c:3:10: note: it is declared here

// --- overlap
#include <string.h>
int main(void) {
    char text[16] = "abcdefgh";
    strcpy(text + 2, text);
}
// STDERR: overlap.c:4:5: error: undefined behaviour: a copy of 9 bytes between ranges that overlap: they start 2 bytes apart
// STDERR:     in main at overlap.c:4:5

// --- division
int main(int count, char **arguments) {
    return (-2147483647 - count) % -count;
}
// STDERR: division.c:2:34: error: undefined behaviour: remainder of the smallest integer by -1
// STDERR:     in main at division.c:2:34

// --- wrong_type
static int twice(int value) {
    return 2 * value;
}
int main(void) {
    return ((int (*)(double))twice)(1.5);
}
// STDERR: wrong_type.c:5:12: error: undefined behaviour: @twice of type `i32 (i32)` is called as `i32 (double)`
// STDERR:     in main at wrong_type.c:5:12

// --- wrong_format
#include <stdio.h>
int main(void) {
    printf("%ld", 1);
}
// STDERR: wrong_format.c:3:5: error: undefined behaviour: a format needs an argument of type i64, and is given i32
// STDERR:     in main at wrong_format.c:3:5

// --- missing_argument
#include <stdarg.h>
static int second(int first, ...) {
    va_list list;
    va_start(list, first);
    return va_arg(list, int);
}
int main(void) {
    return second(1);
}
// STDERR: missing_argument.c:8:5: error: undefined behaviour: the result of `main` is uninitialised
// STDERR:     in main at missing_argument.c:8:5
// STDERR: missing_argument.c:8:12: note: it comes from memory that was allocated here, and not written

// --- jump_to_an_ended_call
#include <setjmp.h>
static jmp_buf buffer;
static void prepare(void) {
    setjmp(buffer);
}
int main(void) {
    prepare();
    longjmp(buffer, 1);
}
// STDERR: jump_to_an_ended_call.c:8:5: error: undefined behaviour: `longjmp` to a buffer that no running function has set
// STDERR:     in main at jump_to_an_ended_call.c:8:5

// --- closed_stream
#include <stdio.h>
int main(void) {
    FILE *file = tmpfile();
    fclose(file);
    fputc('x', file);
}
// STDERR: closed_stream.c:5:5: error: undefined behaviour: a function on streams is given a pointer to memory that was freed
// STDERR:     in main at closed_stream.c:5:5
// STDERR: closed_stream.c:3:18: note: it was allocated here
// STDERR: closed_stream.c:4:5: note: it was freed here

// --- formatted_over_itself
#include <stdio.h>
int main(void) {
    char text[32] = "ab";
    sprintf(text, "x%s", text);
}
// STDERR: formatted_over_itself.c:4:5: error: undefined behaviour: formatted text is written over a string that it is made from
// STDERR:     in main at formatted_over_itself.c:4:5

// --- locked_twice
#include <pthread.h>
int main(void) {
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    pthread_mutex_lock(&lock);
}
// STDERR: locked_twice.c:5:5: error: undefined behaviour: a mutex is locked by the thread that holds it
// STDERR:     in main at locked_twice.c:5:5

// --- regrown_block
#include <stdlib.h>
int main(void) {
    char *bytes = realloc(calloc(16, 1), 11);
    bytes = realloc(bytes, 16);
    if (bytes[10]) return 1;
    if (bytes[11]) return 2;
}
// STDERR: regrown_block.c:6:9: error: undefined behaviour: the condition of a branch is uninitialised
// STDERR:     in main at regrown_block.c:6:9
// STDERR: regrown_block.c:4:13: note: it comes from memory that was allocated here, and not written

// --- poison_written_out
#include <stdio.h>
int main(int count, char **words) {
    int sum = count + 2147483647;
    fwrite(&sum, sizeof sum, 1, stdout);
}
// STDERR: poison_written_out.c:4:5: error: undefined behaviour: memory that the library reads is poison
// STDERR:     in main at poison_written_out.c:4:5
// STDERR: poison_written_out.c:3:21: note: the poison is made here, by `add nsw`
// STDERR: poison_written_out.c:3:9: note: it is stored here
