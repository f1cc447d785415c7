// Line tables, and the frame at every instruction.
// RUN: palisade cc --target=armv7-linux-gnueabihf -g -O2 %s && llvm-dwarfdump-22 --verify --quiet a.out && llvm-symbolizer-22 -e a.out -s 0x$(llvm-nm-22 a.out | awk '/ twice$/ {print $1}') && llvm-dwarfdump-22 --debug-frame a.out
// CHECK: twice
// CHECK-NEXT: lines.c:
// CHECK: .debug_frame
// CHECK: LR=[CFA-4]
int puts(const char *);
__attribute__((noinline)) int twice(const char *text) { return puts(text) + puts(text); }
int main(void) { return twice("") == 0; }
