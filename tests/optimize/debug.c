// Debug records follow variables out of memory, and say "unknown" where a value is lost.
// RUN: clang-22 -g -S -emit-llvm -Xclang -disable-O0-optnone -fno-discard-value-names %s -o - | palisade opt -p default - | tee out.ll && opt-22 -passes=verify -disable-output out.ll

// --- speculated
int f(int a, int b) {
  int result = 0;
  if (a)
    result = a + b;
  return result;
}
// CHECK: #dbg_value(i32 %a,
// CHECK-NEXT: #dbg_value(i32 %b,
// CHECK-NEXT: #dbg_value(i32 0,
// CHECK: %add = add nsw i32 %a, %b
// CHECK-NEXT: #dbg_value(i32 poison,
// CHECK-NEXT: %0 = select i1 %tobool, i32 %add, i32 0
// CHECK-NEXT: #dbg_value(i32 %0,
// CHECK-NEXT: ret i32 %0

// --- dead
int f(int a) {
  int unused = a * a;
  return a;
}
// CHECK: #dbg_value(i32 %a,
// CHECK-NEXT: #dbg_value(i32 poison,
// CHECK-NEXT: ret i32 %a

// --- part_of_a_variable
int f(int a) {
  union { int low; long whole; } u;
  u.low = a;
  return u.low;
}
// CHECK: #dbg_value(i32 %a,
// CHECK-NEXT: ret i32 %a

// --- same_code_as_without
// RUN: build() { clang-22 "$@" -S -emit-llvm -Xclang -disable-O0-optnone %s -o - | palisade opt -p default - | sed -n '/^define/,/^}/{/#dbg/d; s/,\? !.*//; s/ {$//; p}'; }; diff <(build) <(build -g)
int f(int n, int *p) {
  int sum = 0, last = 0;
  for (int i = 0; i < n; i++) {
    int unused;
    if (p[i] > 0) unused = 1; else if (p[i]) last = i; else continue;
    sum += p[i];
  }
  return sum + last;
}
void endless(unsigned n, int *p) {
  for (;;) {
    unsigned x = 0;
    *p = 1;
    do x++; while (x < n);
  }
}
void endless_with_a_branch(int *p) {
  for (;;)
    if (*p) *p = 0;
}
