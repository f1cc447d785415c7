; Bit-set constants and type tests: reading, verifying, linking and lowering.

; --- three_classes
; RUN: palisade opt %s -o a.bc && palisade opt a.bc -p lower-bitsets --tight-bitsets --print-bitsets -o /dev/null 2>&1
; STDOUT: group 0: 64 bytes, a bit for every 8
; STDOUT:        0  @A
; STDOUT:       16  @B
; STDOUT:       40  @C
; STDOUT:   @of_a = {0,1,0,1,0,0,1,0}  test: immediate
; STDOUT:   @of_b = {0,0,0,1,0,0,0,0}  test: compare
; STDOUT:   @of_c = {0,0,0,0,0,0,1,0}  test: compare
@A = constant [2 x ptr] zeroinitializer
@B = constant [3 x ptr] zeroinitializer
@C = constant [3 x ptr] zeroinitializer
@of_a = appending bitset constant [3 x ptr] [ptr getelementptr (ptr, ptr @A, i64 1), ptr getelementptr (ptr, ptr @B, i64 1), ptr getelementptr (ptr, ptr @C, i64 1)]
@of_b = appending bitset constant [1 x ptr] [ptr getelementptr ([3 x ptr], ptr @B, i64 0, i64 1)]
@of_c = appending bitset constant [1 x ptr] [ptr getelementptr (i8, ptr @C, i64 8)]

; --- five_forms
; LLVM accepts the result. Two large sets share their bytes, and padding makes a range of unequal members.
; RUN: palisade opt %s -p lower-bitsets --print-bitsets -o a.ll 2>&1 | sed -n 's/ = .*test//p' && opt-22 -passes=verify -disable-output a.ll && grep -c 'bitset.bits = .* \[101 x i8\]' a.ll
; STDOUT:   @one: compare
; STDOUT:   @padded: range
; STDOUT:   @few: immediate
; STDOUT:   @far: byte array
; STDOUT:   @farther: byte array
; STDOUT: @none: false
; STDOUT: 1
@a = constant [2 x i64] zeroinitializer
@b = constant [3 x i64] zeroinitializer
@c = constant [4 x i64] zeroinitializer
@d = constant [200 x i8] zeroinitializer
@none = external bitset constant [0 x ptr]
@one = internal bitset constant [1 x ptr] [ptr @a]
@padded = appending bitset constant [3 x ptr] [ptr @a, ptr @b, ptr @c]
@few = appending bitset constant [3 x ptr] [ptr @d, ptr getelementptr (i8, ptr @d, i64 1), ptr getelementptr (i8, ptr @d, i64 63)]
@far = appending bitset constant [3 x ptr] [ptr @d, ptr getelementptr (i8, ptr @d, i64 1), ptr getelementptr (i8, ptr @d, i64 64)]
@farther = appending bitset constant [3 x ptr] [ptr @d, ptr getelementptr (i8, ptr @d, i64 1), ptr getelementptr (i8, ptr @d, i64 100)]

; --- functions_and_loads
; A function has one address. The first digit is for a member, and the second for a function that is none.
; RUN: run
; RUN: execute --whole-program
; RUN: palisade compile --verify-each %s -o a.o && palisade cc a.o && ./a.out
; RUN: palisade opt -p lower-bitsets %s -o a.ll && clang-22 -w -O2 a.ll && ./a.out
; STDOUT: 10 10 1 7
@format = private constant [15 x i8] c"%d%d %d%d %d \00\00"
@line = private constant [4 x i8] c"%d\0A\00"
@listed = appending bitset constant [2 x ptr] [ptr @seven, ptr @exported]
@vtable = internal constant { i64, ptr } { i64 0, ptr @seven }, !type !{i64 8, !"table"}
@synonym = alias i32 (), ptr @exported

define internal i32 @seven() !type !{i64 0, !"number"} {
  ret i32 7
}

define i32 @exported() {
  ret i32 1
}

define i32 @main() {
  %point = getelementptr i8, ptr @vtable, i64 8
  %pair = call { ptr, i1 } @llvm.type.checked.load(ptr %point, i32 0, metadata !"table")
  %function = extractvalue { ptr, i1 } %pair, 0
  %is_table = extractvalue { ptr, i1 } %pair, 1
  %a = call i1 @llvm.type.test(ptr %function, metadata !"number")
  %b = call i1 @llvm.public.type.test(ptr @exported, metadata !"number")
  %c = call i1 @llvm.bitset.test(ptr @synonym, ptr @listed)
  %d = call i1 @llvm.bitset.test(ptr @main, ptr @listed)
  call i32 (ptr, ...) @printf(ptr @format, i1 zeroext %a, i1 zeroext %b, i1 zeroext %c, i1 zeroext %d, i1 zeroext %is_table)
  %result = call i32 %function()
  call i32 (ptr, ...) @printf(ptr @line, i32 %result)
  ret i32 0
}

declare i32 @printf(ptr, ...)
declare i1 @llvm.bitset.test(ptr, ptr)
declare i1 @llvm.type.test(ptr, metadata)
declare i1 @llvm.public.type.test(ptr, metadata)
declare { ptr, i1 } @llvm.type.checked.load(ptr, i32, metadata)

; --- assumptions_need_no_link_step
; This is what clang writes for -fwhole-program-vtables.
; RUN: execute
@vtable = constant ptr null, !type !{i64 0, !"_ZTS1A"}
define i32 @main() {
  %is_member = call i1 @llvm.type.test(ptr @vtable, metadata !"_ZTS1A")
  call void @llvm.assume(i1 %is_member)
  ret i32 0
}
declare i1 @llvm.type.test(ptr, metadata)
declare void @llvm.assume(i1)
!llvm.ident = !{!0}
!0 = !{!"clang"}

; --- parts_are_appended
; RUN: echo '@b = constant i8 0  @set = appending bitset constant [1 x ptr] [ptr @b]' > b.ll && palisade link %s b.ll -o - | grep @set && sed -i 's/ bitset//' b.ll && ! palisade link %s b.ll -o - 2>&1
; CHECK: @set = appending bitset constant [2 x ptr] [ptr @a, ptr @b]
; CHECK: @set is not a bit set both
@a = constant i8 0
@set = appending bitset constant [1 x ptr] [ptr @a]

; --- llvm_refuses_the_bitcode
; RUN: palisade opt %s -o a.bc && ! llvm-dis-22 a.bc 2>&1
; CHECK: epoch
@set = appending bitset constant [0 x ptr] zeroinitializer

; --- no_other_use
; RUN: while read -r use; do (cat %s; echo "$use") | palisade verify - 2>&1 | grep -o 'error: .*'; done <<< $'@p = global ptr @set\n@q = alias i8, ptr @set\n@llvm.used = appending global [1 x ptr] [ptr @set]\ndefine ptr @f() { %v = load ptr, ptr @set ret ptr %v }\ndefine void @f() { call void @set() ret void }\ndefine void @f() { call i1 @llvm.bitset.test(ptr @set, ptr @set) ret void }\ndefine void @f() { call i1 @llvm.bitset.test(ptr @a, ptr @set) ret void } @r = global ptr getelementptr (i8, ptr @set, i64 1)' | grep -c '@set is a bit set, which can only be the second argument of llvm.bitset.test'
; STATUS: 1
; STDOUT: 7
@a = constant i8 0
@set = appending bitset constant [1 x ptr] [ptr @a]
declare i1 @llvm.bitset.test(ptr, ptr)

; --- malformed_sets
; RUN: while read -r set; do (cat %s; echo "$set") | palisade verify - 2>&1 | grep -o 'error: .*'; done <<< $'@s = appending bitset global [1 x ptr] [ptr @a]\n@s = appending bitset constant [1 x i8] [i8 1]\n@s = weak bitset constant [1 x ptr] [ptr @a]\n@s = appending bitset constant [2 x ptr] [ptr @a, ptr null]\n@s = appending bitset constant [2 x ptr] zeroinitializer\ndefine void @f() { call i1 @llvm.bitset.test(ptr @a, ptr @a) ret void }'
; STATUS: 1
; STDOUT: error: in @s: a bit set must be constant
; STDOUT: error: in @s: a bit set must be an array of ptr, not [1 x i8]
; STDOUT: error: in @s: a bit set cannot have weak linkage
; STDOUT: error: in @s: member 1 must be an address within a global
; STDOUT: error: in @s: a bit set must list its members
; STDOUT: error: in @f: the second argument of llvm.bitset.test must be a bit set
@a = constant i8 0
declare i1 @llvm.bitset.test(ptr, ptr)

; --- members_that_cannot_move
; RUN: for members in '@elsewhere, ptr @a' '@own, ptr @a' '@placed, ptr @a' 'getelementptr (i8, ptr @a, i64 2), ptr @a' '@f, ptr @a'; do (cat %s; echo "@set = appending bitset constant [2 x ptr] [ptr $members]") | palisade opt -p lower-bitsets - 2>&1 | grep -o 'error: .*'; done
; STATUS: 3
; STDOUT: error: @elsewhere is defined in another module, which is not supported for a member of a set
; STDOUT: error: @own is thread-local, which is not supported for a member of a set
; STDOUT: error: @placed has a section of its own, which is not supported for a member of a set
; STDOUT: error: @a is given with an offset outside it, which is not supported for a member of a set
; STDOUT: error: sets that join a function, @f, with a variable, @a, are not supported
@a = constant i8 0
@elsewhere = external constant i8
@own = thread_local global i8 0
@placed = constant i8 0, section "here"
declare void @f()

; --- an_object_of_version_1
; The sample was compiled from the case `functions_and_loads`.
; RUN: palisade cc $ROOT/tests/cfi/version-1.o && ./a.out && sed 's/bitsets\x00\x01/bitsets\x00\x02/' $ROOT/tests/cfi/version-1.o > newer.o && palisade cc newer.o 2>&1
; STATUS: 3
; STDOUT: 10 10 1 7
; STDOUT: palisade: error: newer.o: an object has version 2 of .palisade.bitsets, and this Palisade reads version 1

; --- a_library_of_version_1
; The sample is `int same(unsigned x) { return x; }`, built with --cfi -shared -nostdlib -s.
; RUN: echo 'int same(int), (*volatile f)(int) = same; int main(void) { return f(0); }' > a.c && palisade cc --cfi a.c $ROOT/tests/cfi/version-1.so -o program && $ROOT/tests/cfi/try
; STDOUT: palisade: control-flow violation in main: expected int (int), found same, of type int (unsigned int)
; STDOUT: status 134

; --- the_embedded_support_is_fresh
; RUN: $ROOT/crates/bitset/runtime/generate . && for ir in x86_64.ll armv7.ll; do cmp $ir $ROOT/crates/bitset/runtime/$ir || exit; done
