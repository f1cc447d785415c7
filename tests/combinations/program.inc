// Uses what the options change: calls of all kinds, tables, and frames of all kinds.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#define APART __attribute__((noinline))

static jmp_buf way_back;

APART static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

APART static void leave(void) { longjmp(way_back, 1); }

APART int apply(int (*volatile function)(int), int argument) { return function(argument); }

APART int triangle(int count) {
  volatile int terms[count];
  int total = 0;
  for (int i = 0; i < count; i++)
    switch (terms[i] = i) {
    case 0: total += fibonacci(1); break;
    case 1: total += fibonacci(3); break;
    case 2: total += fibonacci(count - 2); break;
    case 3: total += count - 2; break;
    default: total += terms[i] + 1;
    }
  return total;
}

APART double mean(int count, ...) {
  va_list values;
  va_start(values, count);
  double total = 0;
  for (int i = 0; i < count; i++)
    total += va_arg(values, double);
  va_end(values);
  return total / count;
}

int main(int count, char **words) {
  if (count > 1)
    apply((int (*)(int))(void *)mean, 0);
  printf("%d %d %g ", apply(fibonacci, 10), triangle(5 + count), mean(2, 3.0, 4.0));
  if (!setjmp(way_back))
    leave();
  puts("back");
}
