// Blocks pile up; clearing a new one must spare the older ones.
// RUN: $ROOT/tests/clear-stack/check entry %s --clear-stack=entry
#include "case.h"

struct node {
  struct node *next;
  uint32_t value;
};

volatile int count = 12;

void run_case(const uint32_t *in, uint32_t *out) {
  struct node *list = 0;
  for (int i = 0; i < count; i++) {
    struct node *node = __builtin_alloca(sizeof *node + 13 * i);
    node->next = list;
    node->value = in[i];
    list = node;
    escape(list);
    soil();
  }
  snapshot();
  for (; list; list = list->next)
    *out++ = list->value;
}
