// `palisade audit`.

// --- verdicts
// RUN: $ROOT/tests/cfi/build %s -O2 PLAIN_UNIT && palisade audit program | sed -n '/^\(checked\|exempt\|plain\|choose\|main\)$/,+1p'
// RUN: $ROOT/tests/cfi/build %s '-O0 -fuse-ld=lld' PLAIN_UNIT && palisade audit program | sed -n '/^\(checked\|exempt\|plain\|choose\|main\)$/,+1p'
// CHECK: checked
// CHECK-NEXT: call checked int (int): 2 functions, or code without checks
// CHECK-NEXT: exempt
// CHECK-NEXT: call unchecked built with --cfi, but this call has no check
// CHECK-NEXT: choose
// CHECK-NEXT: checked int (int): 2 functions
// CHECK-NEXT: plain
// CHECK-NEXT: call unchecked built without --cfi
#if PLAIN_UNIT
int plain(int (*f)(int)) { return f(1) + 1; }
#else
static int one(int x) { return 1; }
static int two(int x) { return 2; }
int (*targets[])(int) = {one, two};
int checked(int (*f)(int)) { return f(1) + 1; }
__attribute__((no_sanitize("cfi"))) int exempt(int (*f)(int)) { return f(1) + 1; }
volatile int a, b, c, d, e;
int choose(int (*f)(int), int which) {
  int sum = f(0);
  switch (which) {
  case 0: a = 1; break;
  case 1: b = f(2); break;
  case 2: c = 3; break;
  case 3: d = 4; break;
  case 4: e = 5; break;
  }
  return sum;
}
int main(void) { return 0; }
#endif

// --- modes_objects_and_stripped_files
// RUN: show() { palisade cc -O2 "$@" %s -o a && palisade audit a | grep 'int (int)'; }; show --cfi=report && show --cfi=strict -s && show --cfi -c && palisade audit --json a | python3 -c 'import json, sys; report = json.load(sys.stdin); print(report["version"], report["calls"], report["functions"][-1]["calls"][0]["targets"])'
// CHECK: reported int (int): 1 function, or code without checks
// CHECK-NEXT: checked int (int): 1 function
// CHECK-NEXT: checked int (int): functions that the link decides
// CHECK-NEXT: 1 {'checked': 1, 'constant': 0, 'reported': 0, 'unchecked': 0} None
int one(int x) { return 0; }
int (*target)(int) = one;
int main(void) { return target(1) + 1; }

// --- the_code_decides
// The file keeps all its tables, but loses the call of the slow path, or the branch to it.
// RUN: palisade cc --cfi -O2 -no-pie %s -o a && for pattern in 'call.*cfi_check' jae; do cp a b && objdump -dw a | sed -n '/<main.*>:/,$p' | grep -m1 "$pattern" | python3 -c 'import sys; at, code, _ = input().split("\t"); file = open("b", "r+b"); file.seek(int(at.strip(" :"), 16) - 0x400000); file.write(b"\x90" * len(code.split()))' && palisade audit b | grep -A1 '^main'; done
// CHECK: unchecked a path goes round the check
// CHECK: unchecked
int one(int x) { return 0; }
int (*target)(int) = one;
int main(void) { return target(1) + 1; }

// --- checks_by_hand
// Only a test against constants, of the very value that is called, is a check.
// RUN: clang-22 -shared -nostdlib %s -o a.so && palisade audit a.so
// CHECK: good
// CHECK-NEXT: checked 3 functions
// CHECK-NEXT: spilled
// CHECK-NEXT: checked 3 functions
// CHECK-NEXT: wrong_register
// CHECK-NEXT: unchecked
// CHECK-NEXT: loaded_again
// CHECK-NEXT: unchecked
// CHECK-NEXT: writable_bound
// CHECK-NEXT: unchecked
// CHECK-NEXT: wrong_side
// CHECK-NEXT: unchecked
// CHECK-NEXT: stale_flags
// CHECK-NEXT: unchecked
// CHECK-NEXT: changed_in_a_loop
// CHECK-NEXT: unchecked a path goes round the check
#define INDEX "lea table(%rip), %rcx; mov %rdi, %rax; sub %rcx, %rax; ror $3, %rax;"
#define FUNCTION(name, code) __asm__(".text; .type " #name ", @function;" #name ":" code "; 1: ud2; .size " #name ", . - " #name);
__asm__(".data; bound: .quad 3; .text; table: .fill 24, 1, 0xcc");
FUNCTION(good, INDEX "cmp $3, %rax; jae 1f; jmp *%rdi")
FUNCTION(spilled, "push %rdi;" INDEX "cmp $2, %rax; ja 1f; xor %edi, %edi; pop %rsi; jmp *%rsi")
FUNCTION(wrong_register, INDEX "cmp $3, %rax; jae 1f; jmp *%rsi")
FUNCTION(loaded_again, "mov (%rsi), %rdi;" INDEX "cmp $3, %rax; jae 1f; jmp *(%rsi)")
FUNCTION(writable_bound, INDEX "cmp bound(%rip), %rax; jae 1f; jmp *%rdi")
FUNCTION(wrong_side, INDEX "cmp $3, %rax; jb 1f; jmp *%rdi")
FUNCTION(stale_flags, INDEX "cmp $3, %rax; imul %edx, %edx; jae 1f; jmp *%rdi")
FUNCTION(changed_in_a_loop, INDEX "cmp $3, %rax; jae 1f; mov %rdi, %rbx; 2: call *%rbx; mov %rax, %rbx; jmp 2b")

// --- virtual_calls
// RUN: palisade c++ --cfi -O2 -xc++ %s && palisade audit --json a.out | grep -A8 -B3 '"inline_targets": 2'
// CHECK: "inline_targets": 2
// CHECK: "is_virtual": true
// CHECK: "targets": 2
struct A { virtual int f() { return 1; } };
struct B : A { int f() override { return 2; } };
struct C : B { virtual void g() {} };
struct D : A {};
A *objects[] = {new A, new B, new C, new D};
int main(int count, char **) { return ((B *)objects[count])->f(); }

// --- not_a_built_file
// RUN: palisade audit %s 2>&1; echo $?; clang-22 --target=aarch64-linux-gnu -c %s -o a.o && palisade audit a.o 2>&1; echo $?
// CHECK: this is no ELF file
// CHECK-NEXT: 1
// CHECK-NEXT: code for Aarch64 is not supported
// CHECK-NEXT: 3

// --- the_stack_can_be_overwritten
// RUN: clang-22 -shared -nostdlib %s -o a.so && palisade audit a.so
// CHECK: across_a_call
// CHECK-NEXT: checked 3 functions
// CHECK-NEXT: with_a_frame_pointer
// CHECK-NEXT: checked 3 functions
// CHECK-NEXT: passed_on
// CHECK-NEXT: unchecked after its check, the target was where it could be overwritten
// CHECK-NEXT: passed_on_before
// CHECK-NEXT: unchecked after
// CHECK-NEXT: frame_pointer_passed_on
// CHECK-NEXT: unchecked after
// CHECK-NEXT: indexed
// CHECK-NEXT: unchecked after
// CHECK-NEXT: filled
// CHECK-NEXT: unchecked after
// CHECK-NEXT: by_the_other_base
// CHECK-NEXT: unchecked
#define CHECKED "lea table(%rip), %rcx; mov %rdi, %rax; sub %rcx, %rax; ror $3, %rax; cmp $3, %rax; jae 1f; push %rdi;"
#define FRAME "push %rbp; mov %rsp, %rbp;"
#define FUNCTION(name, code) __asm__(".text; .type " #name ", @function;" #name ":" code "; call *(%rsp); 1: ud2; .size " #name ", . - " #name);
__asm__(".text; table: .fill 24, 1, 0xcc; .type other, @function; other: ret; .size other, 1");
FUNCTION(across_a_call, CHECKED "call other; mov %rax, (%rbx)")
FUNCTION(with_a_frame_pointer, FRAME CHECKED "call other; mov -8(%rbp), %rax; push %rax")
FUNCTION(passed_on, CHECKED "mov %rsp, %rdi; call other")
FUNCTION(passed_on_before, "mov %rsp, (%rsi);" CHECKED "mov %rax, (%rbx)")
FUNCTION(frame_pointer_passed_on, FRAME CHECKED "cmovz %rbp, %rdi; call other")
FUNCTION(indexed, CHECKED "mov %rdx, (%rsp, %rsi, 8)")
FUNCTION(filled, CHECKED "mov %rsp, %rdi; stosq")
FUNCTION(by_the_other_base, FRAME CHECKED "mov %rdx, -8(%rbp)")

// --- a_table_needs_a_bound
// RUN: clang-22 -shared -nostdlib %s -o a.so && palisade audit a.so | sed '/^indirect/q' | grep -v '^ '
// STDOUT: unbounded
// STDOUT: too_far
// STDOUT: only_the_low_half
// STDOUT: indirect calls: 0 checked, 0 reported, 0 constant, 3 unchecked
#define FUNCTION(name, code) \
  __asm__(".text; .type " #name ", @function;" #name ":" code "; lea 3f(%rip), %rcx; movslq (%rcx, %rdi, 4), %rax; add %rcx, %rax;" \
          "jmp *%rax; 1: ret; 2: ret; .size " #name ", . - " #name "; .section .rodata; 3: .long 1b - 3b, 2b - 3b, 1 << 30");
FUNCTION(compared, "cmp $1, %rdi; ja 1f")
FUNCTION(masked, "and $1, %edi")
FUNCTION(joined, "mov (%rsi), %edi; jz 4f; mov $1, %edi; 4: cmp $1, %edi; ja 1f")
FUNCTION(unbounded, "")
FUNCTION(too_far, "cmp $2, %rdi; ja 1f")
FUNCTION(only_the_low_half, "cmp $1, %edi; ja 1f")

// --- checks_that_share_their_tails
// Both sites reach one call of the slow path.
// RUN: palisade c++ --cfi -O2 -fno-omit-frame-pointer -xc++ %s && palisade audit a.out | grep -e ^indirect -e round
// CHECK-NOT: round
// CHECK: indirect calls
struct A { virtual int f(int) { return 1; } };
void use(int *) {}
void (*volatile user)(int *) = use;
int pick(A *a, A *b, int which) {
  int local[9];
  user(local);
  switch (which) {
  case 1: return a->f(1);
  case 5: return b->f(2);
  case 9: return a[1].f(local[3]);
  }
  return 0;
}
int main() { A a; return pick(&a, &a, 0); }
