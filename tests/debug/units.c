// Compile units, and how much each asks for.

// --- line-tables-only
// RUN: clang-22 -O2 -gline-tables-only -c -emit-llvm %s -o module.bc && palisade compile module.bc && clang-22 module.o && addr2line -fisp -e a.out $(nm a.out | sed -n 's/ T caller//p') && llvm-dwarfdump-22 module.o
#line 10
volatile int sink;
static void inner(void) { sink = 1; }
static void outer(void) { inner(); }
void caller(void) { outer(); }
int main(void) {}
// CHECK: inner at line-tables-only.c:11
// CHECK-NEXT: (inlined by) outer at line-tables-only.c:12
// CHECK-NEXT: (inlined by) caller at line-tables-only.c:13
// CHECK-NOT: DW_TAG_variable

// --- no-debug
// RUN: clang-22 -O2 -Rpass=none -S -emit-llvm %s -o module.ll && grep -o NoDebug module.ll && palisade compile module.ll && readelf -SW module.o
int main(void) {}
// CHECK: NoDebug
// CHECK-NOT: .debug

// --- two-units
// RUN: for half in FIRST SECOND; do clang-22 -g -D$half -c -emit-llvm %s -o $half.bc; done && palisade compile --function-sections FIRST.bc SECOND.bc -o module.o && clang-22 -Wl,--gc-sections module.o && llvm-dwarfdump-22 --debug-aranges --debug-line module.o && gdb -nx -batch -ex 'break callee' -ex run -ex backtrace ./a.out
#line 110
int callee(int number);
#ifdef FIRST
int unused(void) { return 1; }
int main(void) { return callee(4); }
#else
int callee(int number) { return number; }
#endif
// CHECK: Address Range Header
// CHECK: Address Range Header
// CHECK: md5_checksum
// CHECK: prologue_end
// CHECK: md5_checksum
// CHECK: #0 callee (number=4) at two-units.c:115
// CHECK-NEXT: in main () at two-units.c:113
