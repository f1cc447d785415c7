// Asks every set about every byte in and around the tables, and about far addresses that differ from a member in one
// bit. With an argument, it also asks the checks. It prints the number of members that were accepted.

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MARGIN_BYTES = 300 };

// Each list ends with a row of zeros.
extern const struct table { const unsigned char *start; uintptr_t align, size; } tables[];
extern const struct set { bool (*test)(uintptr_t); void (*check)(uintptr_t); uintptr_t unused; } sets[];
extern const struct member { uintptr_t table; bool (*test)(uintptr_t); uintptr_t offset; } members[];

// These two take the place of the C library's, so that a violation is quiet and comes back.
static jmp_buf violation;
void abort(void) { longjmp(violation, 1); }
int dprintf(int file, const char *format, ...) { return 0; }

static bool passes(const struct set *set, uintptr_t address) {
  if (setjmp(violation))
    return false;
  set->check(address);
  return true;
}

static bool ask(const struct set *set, uintptr_t address, bool has_checks) {
  bool is_member = false;
  for (const struct member *member = members; member->table; member++)
    is_member |= member->test == set->test && member->table + member->offset == address;
  if (set->test(address) != is_member || (has_checks && passes(set, address) != is_member)) {
    printf("set %td is wrong about table 0 %+td\n", set - sets, (ptrdiff_t)(address - (uintptr_t)tables[0].start));
    exit(1);
  }
  return is_member;
}

int main(int count, char **arguments) {
  uintptr_t low = UINTPTR_MAX, high = 0;
  for (const struct table *table = tables; table->start; table++) {
    uintptr_t start = (uintptr_t)table->start;
    for (uintptr_t i = 0; i < table->size; i++)
      if (table->start[i] != table - tables + 1 || start % table->align)
        return printf("table %td has changed\n", table - tables);
    low = start < low ? start : low;
    high = start + table->size > high ? start + table->size : high;
  }
  int accepted = 0;
  for (const struct set *set = sets; set->test; set++) {
    for (uintptr_t address = low - MARGIN_BYTES; address < high + MARGIN_BYTES; address++)
      accepted += ask(set, address, count > 1);
    for (const struct member *member = members; member->table; member++)
      for (int bit = 0; bit < 64 && member->test == set->test; bit++)
        ask(set, (member->table + member->offset) ^ (uintptr_t)1 << bit, count > 1);
    ask(set, 0, count > 1);
  }
  printf("accepted %d\n", accepted);
}
