// Every kind of access through `__seg_gs` and `__seg_fs`.
#include <asm/prctl.h>
#include <assert.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct { long words[40]; } Block;
typedef struct { char byte; short half; int word; double real; __int128 wide; Block block; _Bool truth; } Area;
static Area area = {1, 2, 3, 4.5, 6, {{[39] = 7}}, 1};

[[gnu::noinline]] long last(Block block) { return block.words[39]; }

[[gnu::noinline]] void change(Area __seg_gs *own) {
  own->byte += 10, own->half += 10, own->real *= 2, own->wide <<= 64, own->truth = !own->truth;
  Block copy = own->block;
  copy.words[0] = last(own->block);
  own->block = copy;
  assert(__atomic_fetch_add(&own->word, 10, __ATOMIC_SEQ_CST) == 3);
  asm("incl %0" : "+m"(own->word));
}

int main(void) {
  assert(syscall(SYS_arch_prctl, ARCH_SET_GS, &area) == 0);
  change(0);
  assert(area.byte == 11 && area.half == 12 && area.word == 14 && area.real == 9 && area.wide >> 64 == 6);
  assert(area.block.words[0] == 7 && !area.truth);
  assert(*(void *volatile __seg_fs *)0 == __builtin_thread_pointer());
}
