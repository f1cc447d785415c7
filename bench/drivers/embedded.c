/* The guest of bench/sandbox.rs. */
#include <stdio.h>

int sum(int first, int second) { return first + second; }

int load(const int *pointer) { return *pointer; }

int apply(int (*function)(int), int argument) { return function(argument) + argument; }

/* It brings in x87 code, as most real libraries do, which makes every call dearer. */
int format(char *text, size_t size, double number) { return snprintf(text, size, "%g", number); }
