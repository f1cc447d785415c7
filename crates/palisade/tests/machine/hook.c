// What the inserted calls reach. It checks the stack, walks it, and spoils every register that a callee may.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unwind.h>

uint64_t counted, hooked;
int main(void);

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *found) {
  *(int *)found |= _Unwind_GetRegionStart(context) == (uintptr_t)main;
  return _URC_NO_REASON;
}

void hook(long number, void *function) {
  int found = 0;
  _Unwind_Backtrace(visit, &found);
  if (number != -7 || !function || !found || (uintptr_t)__builtin_frame_address(0) % 16)
    abort();
  hooked++;
  __asm__ volatile(".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n mov $-1, %\\r\n .endr\n"
                   ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n pcmpeqd %xmm\\n, %xmm\\n\n .endr\n");
}

__attribute__((destructor)) static void report(void) {
  puts(hooked > 500 && counted == hooked ? "hooked" : "not hooked");
}
