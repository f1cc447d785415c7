; RUN: palisade interpret %s
; RUN: palisade interpret --poison=bitwise %s
; STATUS: 126

; --- neighbouring_bytes_keep_their_own_origins
define i32 @main() {
  %slot = alloca [8 x i8]
  %copy = alloca [8 x i8]
  %first = add nsw i8 127, 1
  %second = shl i8 1, 8
  store i8 %first, ptr %slot
  %next = getelementptr i8, ptr %slot, i64 1
  store i8 %second, ptr %next
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %next, i64 3, i1 false)
  %byte = load i8, ptr %copy, !noundef !{}
  ret i32 0
}
; STDERR: neighbouring_bytes_keep_their_own_origins.ll:10:3: error: undefined behaviour: the loaded value must be defined, but is poison
; STDERR:     in @main at neighbouring_bytes_keep_their_own_origins.ll:10:3
; STDERR: neighbouring_bytes_keep_their_own_origins.ll:5:3: note: the poison is made here, by `shl`
; STDERR: neighbouring_bytes_keep_their_own_origins.ll:8:3: note: it is stored here

; --- one_lane_is_poison
define i32 @main() {
  %sums = add nuw <2 x i128> <i128 1, i128 -1>, splat (i128 1)
  %good = extractelement <2 x i128> %sums, i32 0
  switch i128 %good, label %wrong [ i128 2, label %right ]
right:
  %bad = extractelement <2 x i128> %sums, i32 1
  switch i128 %bad, label %wrong []
wrong:
  ret i32 0
}
; STDERR: one_lane_is_poison.ll:7:3: error: undefined behaviour: the value of a switch is poison
; STDERR:     in @main at one_lane_is_poison.ll:7:3
; STDERR: one_lane_is_poison.ll:2:3: note: the poison is made here, by `add nuw`

; --- an_arm_that_is_not_chosen_is_not_blamed
define i32 @main() {
  %idle = add nsw i32 2147483647, 1
  %blamed = lshr exact i32 1, 1
  %chosen = select i1 false, i32 %idle, i32 %blamed
  ret i32 %chosen
}
; STDERR: an_arm_that_is_not_chosen_is_not_blamed.ll:5:3: error: undefined behaviour: the result of `main` is poison
; STDERR:     in @main at an_arm_that_is_not_chosen_is_not_blamed.ll:5:3
; STDERR: an_arm_that_is_not_chosen_is_not_blamed.ll:3:3: note: the poison is made here, by `lshr exact`

; --- range_of_a_load
@flag = global i8 2
define i32 @main() {
  %flag = load i8, ptr @flag, !range !{i8 0, i8 2}, !noundef !{}
  ret i32 0
}
; STDERR: range_of_a_load.ll:3:3: error: undefined behaviour: the loaded value must be defined, but is poison
; STDERR:     in @main at range_of_a_load.ll:3:3
; STDERR: range_of_a_load.ll:3:3: note: the poison is made here, where a value breaks `range`

; --- dereferenceable
@small = global i32 0
define void @take(ptr dereferenceable(8) %wide) {
  ret void
}
define i32 @main() {
  call void @take(ptr @small)
  ret i32 0
}
; STDERR: dereferenceable.ll:2:13: error: undefined behaviour: argument 1 must be dereferenceable for 8 bytes, but is at offset 0 in a global variable of 4 bytes
; STDERR:     in @take at dereferenceable.ll:2:13
; STDERR:     in @main at dereferenceable.ll:6:3
; STDERR: dereferenceable.ll:1:1: note: it is declared here

; --- a_load_outside_the_lifetime_gives_poison
define i32 @main() {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i32 0, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  %late = load i32, ptr %slot
  ret i32 %late
}
; STDERR: a_load_outside_the_lifetime_gives_poison.ll:7:3: error: undefined behaviour: the result of `main` is poison
; STDERR:     in @main at a_load_outside_the_lifetime_gives_poison.ll:7:3
; STDERR: a_load_outside_the_lifetime_gives_poison.ll:6:3: note: the poison is made here, by a load from a variable outside its lifetime

; --- a_store_before_the_lifetime
define i32 @main() {
  %slot = alloca i32
  store i32 0, ptr %slot
  call void @llvm.lifetime.start.p0(ptr %slot)
  ret i32 0
}
; STDERR: a_store_before_the_lifetime.ll:3:3: error: undefined behaviour: a write of 4 bytes through a pointer to a variable outside its lifetime
; STDERR:     in @main at a_store_before_the_lifetime.ll:3:3
; STDERR: a_store_before_the_lifetime.ll:2:3: note: it is declared here

; --- an_address_that_was_never_exposed
define i32 @main() {
  %slot = alloca i32
  %address = ptrtoaddr ptr %slot to i64
  %pointer = inttoptr i64 %address to ptr
  store i32 0, ptr %pointer
  ret i32 0
}
; RUN: palisade interpret %s 2>&1
; CHECK: which is in no live object that was exposed

; --- out_of_bounds_and_back
@rows = global [2 x [4 x i8]] zeroinitializer
define i32 @main() {
  %back = getelementptr inbounds [4 x i8], ptr @rows, i64 3, i64 -12
  store i8 0, ptr %back
  ret i32 0
}
; STDERR: out_of_bounds_and_back.ll:4:3: error: undefined behaviour: the address is poison
; STDERR:     in @main at out_of_bounds_and_back.ll:4:3
; STDERR: out_of_bounds_and_back.ll:3:3: note: the poison is made here, by `getelementptr inbounds` outside its object

; --- false_assumption
define i32 @main() {
  call void @llvm.assume(i1 false)
  ret i32 0
}
; STDERR: false_assumption.ll:2:3: error: undefined behaviour: the condition of `llvm.assume` is false
; STDERR:     in @main at false_assumption.ll:2:3

; --- wrong_convention
define fastcc void @quick() {
  ret void
}
define i32 @main() {
  call void @quick()
  ret i32 0
}
; STDERR: wrong_convention.ll:5:3: error: undefined behaviour: @quick is called with a calling convention that is not its own
; STDERR:     in @main at wrong_convention.ll:5:3

; --- label_that_is_not_listed
define i32 @main() {
  indirectbr ptr blockaddress(@main, %other), [label %listed]
listed:
  br label %other
other:
  ret i32 0
}
; STDERR: label_that_is_not_listed.ll:2:3: error: undefined behaviour: the target of `indirectbr` is none of the blocks that it lists
; STDERR:     in @main at label_that_is_not_listed.ll:2:3

; --- one_poison_bit_spoils_a_load
; RUN: palisade interpret %s
define i32 @main() {
  %slot = alloca i32
  store i32 0, ptr %slot
  store i8 poison, ptr %slot
  %word = load i32, ptr %slot
  %high = lshr i32 %word, 8
  ret i32 %high
}
; STDERR: one_poison_bit_spoils_a_load.ll:8:3: error: undefined behaviour: the result of `main` is poison
; STDERR:     in @main at one_poison_bit_spoils_a_load.ll:8:3
; STDERR: one_poison_bit_spoils_a_load.ll:5:3: note: it comes from this `poison`

; --- but_not_bit_for_bit
; RUN: palisade interpret --poison=bitwise %s
; STATUS: 0
define i32 @main() {
  %slot = alloca i32
  store i32 0, ptr %slot
  store i8 poison, ptr %slot
  %word = load i32, ptr %slot
  %high = lshr i32 %word, 8
  ret i32 %high
}

; --- undef_can_break_a_flag
; RUN: palisade interpret %s
define i32 @main() {
  %sum = add nsw i32 undef, 1
  %masked = and i32 %sum, 0
  ret i32 %masked
}
; STDERR: undef_can_break_a_flag.ll:5:3: error: undefined behaviour: the result of `main` is poison
; STDERR:     in @main at undef_can_break_a_flag.ll:5:3
; STDERR: undef_can_break_a_flag.ll:3:3: note: it comes from this `undef`
; STDERR: undef_can_break_a_flag.ll:3:3: note: the poison is made here, by `add nsw`

; --- pointers_survive_packing_and_vectors_of_bits
; STATUS: 45
@target = global i32 40
define i32 @main() {
  %packed = alloca <{ i8, ptr, <8 x i1> }>
  store <{ i8, ptr, <8 x i1> }> <{ i8 undef, ptr @target, <8 x i1> bitcast (<1 x i8> <i8 5> to <8 x i1>) }>, ptr %packed
  %whole = load <{ i8, ptr, <8 x i1> }>, ptr %packed
  %pointer = extractvalue <{ i8, ptr, <8 x i1> }> %whole, 1
  %lanes = extractvalue <{ i8, ptr, <8 x i1> }> %whole, 2
  %bits = bitcast <8 x i1> %lanes to i8
  %low = zext i8 %bits to i32
  %old = atomicrmw add ptr %pointer, i32 %low seq_cst
  %lanes.loaded = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr @target, <2 x i1> <i1 true, i1 false>, <2 x i32> zeroinitializer)
  %sum = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %lanes.loaded)
  ret i32 %sum
}

; --- phis_change_at_once
; STATUS: 21
define i32 @main() {
entry:
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %a, %loop ]
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  br i1 %again, label %loop, label %done
done:
  %tens = mul i32 %a, 10
  %sum = add i32 %tens, %b
  ret i32 %sum
}

; --- a_tied_output_has_its_own_width
; STATUS: 2
define i32 @main() {
  %slot = alloca i8
  call void asm "", "=*rm,0"(ptr elementtype(i8) %slot, i64 258)
  %byte = load i8, ptr %slot
  %same = call i8 asm "", "=r,0"(i8 %byte)
  %status = zext i8 %same to i32
  ret i32 %status
}

; --- a_large_variable_is_aligned_as_llvm_assumes
; STATUS: 0
@first = global [17 x i8] zeroinitializer
@second = global [17 x i8] zeroinitializer
define i32 @main() {
  store i32 0, ptr @first, align 16
  %zero = load i32, ptr @second, align 16
  ret i32 %zero
}
