; The intrinsics that front ends and vectorisers seldom emit. Each `@check` tests one result, and the status is the
; number of the first that is wrong. The operands come from memory, so that nothing is folded.
; RUN: palisade compile --verify-each %s -o out.o && clang-22 out.o -lm -Wl,--no-warn-execstack -o program && ./program
target triple = "x86_64-unknown-linux-gnu"
declare void @exit(i32)
define void @check(i32 %number, <4 x i32> %got, <4 x i32> %wanted) {
  %differs = icmp ne <4 x i32> %got, %wanted
  %any = call i1 @llvm.vector.reduce.or(<4 x i1> %differs)
  br i1 %any, label %wrong, label %right
wrong:
  call void @exit(i32 %number)
  unreachable
right:
  ret void
}
@a = global <4 x i32> <i32 10, i32 20, i32 30, i32 40>
@b = global <4 x i32> <i32 3, i32 0, i32 7, i32 0>
@three = global i32 3
@memory = global [12 x i32] [i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11]

define i32 @nested(ptr nest %chain, i32 %x) {
  %y = load i32, ptr %chain
  %sum = add i32 %x, %y
  ret i32 %sum
}

define i32 @main() {
  %a = load volatile <4 x i32>, ptr @a
  %b = load volatile <4 x i32>, ptr @b
  %n = load volatile i32, ptr @three
  ; Lanes 0 and 2 are on. With a length of %n, so is no other.
  %m = icmp ne <4 x i32> %b, zeroinitializer

  ; Predicated.
  %s1 = call <4 x i32> @llvm.vp.sdiv(<4 x i32> %a, <4 x i32> %b, <4 x i1> %m, i32 %n)
  %r1 = select <4 x i1> %m, <4 x i32> %s1, <4 x i32> zeroinitializer
  call void @check(i32 1, <4 x i32> %r1, <4 x i32> <i32 3, i32 0, i32 4, i32 0>)
  %s2 = call <4 x i32> @llvm.vp.umin(<4 x i32> %a, <4 x i32> %b, <4 x i1> %m, i32 %n)
  %r2 = select <4 x i1> %m, <4 x i32> %s2, <4 x i32> zeroinitializer
  call void @check(i32 2, <4 x i32> %r2, <4 x i32> <i32 3, i32 0, i32 7, i32 0>)
  %s3 = call <4 x i32> @llvm.vp.ctlz(<4 x i32> %a, i1 false, <4 x i1> %m, i32 %n)
  %r3 = select <4 x i1> %m, <4 x i32> %s3, <4 x i32> zeroinitializer
  call void @check(i32 3, <4 x i32> %r3, <4 x i32> <i32 28, i32 0, i32 27, i32 0>)
  %f = call <4 x float> @llvm.vp.sitofp(<4 x i32> %a, <4 x i1> %m, i32 %n)
  %g = call <4 x float> @llvm.vp.fmuladd(<4 x float> %f, <4 x float> %f, <4 x float> %f, <4 x i1> %m, i32 %n)
  %h = call <4 x float> @llvm.vp.fneg(<4 x float> %g, <4 x i1> %m, i32 %n)
  %s4 = call <4 x i32> @llvm.vp.fptosi(<4 x float> %h, <4 x i1> %m, i32 %n)
  %r4 = select <4 x i1> %m, <4 x i32> %s4, <4 x i32> zeroinitializer
  call void @check(i32 4, <4 x i32> %r4, <4 x i32> <i32 -110, i32 0, i32 -930, i32 0>)
  %s5 = call <4 x i1> @llvm.vp.icmp(<4 x i32> %a, <4 x i32> splat (i32 20), metadata !"ugt", <4 x i1> splat (i1 true), i32 4)
  %r5 = zext <4 x i1> %s5 to <4 x i32>
  call void @check(i32 5, <4 x i32> %r5, <4 x i32> <i32 0, i32 0, i32 1, i32 1>)
  %r6 = call <4 x i32> @llvm.vp.merge(<4 x i1> splat (i1 true), <4 x i32> %a, <4 x i32> %b, i32 %n)
  call void @check(i32 6, <4 x i32> %r6, <4 x i32> <i32 10, i32 20, i32 30, i32 0>)
  %s7 = call i32 @llvm.vp.reduce.add(i32 1, <4 x i32> %a, <4 x i1> %m, i32 %n)
  %r7 = insertelement <4 x i32> zeroinitializer, i32 %s7, i32 0
  call void @check(i32 7, <4 x i32> %r7, <4 x i32> <i32 41, i32 0, i32 0, i32 0>)
  %s8 = call i32 @llvm.vp.reduce.smax(i32 1, <4 x i32> %a, <4 x i1> splat (i1 true), i32 %n)
  %r8 = insertelement <4 x i32> zeroinitializer, i32 %s8, i32 0
  call void @check(i32 8, <4 x i32> %r8, <4 x i32> <i32 30, i32 0, i32 0, i32 0>)
  %s9 = call i32 @llvm.vp.cttz.elts(<4 x i32> <i32 0, i32 1, i32 0, i32 1>, i1 false, <4 x i1> %m, i32 %n)
  %r9 = insertelement <4 x i32> zeroinitializer, i32 %s9, i32 0
  call void @check(i32 9, <4 x i32> %r9, <4 x i32> <i32 3, i32 0, i32 0, i32 0>)
  %s10 = call <4 x i32> @llvm.experimental.vp.reverse(<4 x i32> %a, <4 x i1> splat (i1 true), i32 %n)
  %r10 = select <4 x i1> <i1 1, i1 1, i1 1, i1 0>, <4 x i32> %s10, <4 x i32> zeroinitializer
  call void @check(i32 10, <4 x i32> %r10, <4 x i32> <i32 30, i32 20, i32 10, i32 0>)
  %s11 = call <4 x i32> @llvm.experimental.vp.splice(<4 x i32> %a, <4 x i32> %b, i32 -2, <4 x i1> splat (i1 true), i32 %n, i32 %n)
  %r11 = select <4 x i1> <i1 1, i1 1, i1 1, i1 0>, <4 x i32> %s11, <4 x i32> zeroinitializer
  call void @check(i32 11, <4 x i32> %r11, <4 x i32> <i32 20, i32 30, i32 3, i32 0>)
  %s12 = call <4 x i32> @llvm.experimental.vp.strided.load(ptr @memory, i64 12, <4 x i1> %m, i32 %n)
  %r12 = select <4 x i1> %m, <4 x i32> %s12, <4 x i32> zeroinitializer
  call void @check(i32 12, <4 x i32> %r12, <4 x i32> <i32 0, i32 0, i32 6, i32 0>)
  %pair = call {<4 x i32>, i32} @llvm.vp.load.ff(ptr @a, <4 x i1> %m, i32 %n)
  %s13 = extractvalue {<4 x i32>, i32} %pair, 1
  %r13 = insertelement <4 x i32> zeroinitializer, i32 %s13, i32 0
  call void @check(i32 13, <4 x i32> %r13, <4 x i32> <i32 1, i32 0, i32 0, i32 0>)
  call void @llvm.vp.store(<4 x i32> %a, ptr @memory, <4 x i1> splat (i1 true), i32 %n)
  %r14 = load <4 x i32>, ptr @memory
  call void @check(i32 14, <4 x i32> %r14, <4 x i32> <i32 10, i32 20, i32 30, i32 3>)

  ; Across lanes.
  %r15 = call <4 x i32> @llvm.experimental.vector.compress(<4 x i32> %a, <4 x i1> %m, <4 x i32> %b)
  call void @check(i32 15, <4 x i32> %r15, <4 x i32> <i32 10, i32 30, i32 7, i32 0>)
  %s16 = call <4 x i1> @llvm.experimental.vector.compress(<4 x i1> %m, <4 x i1> %m, <4 x i1> zeroinitializer)
  %r16 = zext <4 x i1> %s16 to <4 x i32>
  call void @check(i32 16, <4 x i32> %r16, <4 x i32> <i32 1, i32 1, i32 0, i32 0>)
  %s17 = call i32 @llvm.experimental.vector.extract.last.active(<4 x i32> %a, <4 x i1> %m, i32 5)
  %r17 = insertelement <4 x i32> zeroinitializer, i32 %s17, i32 0
  call void @check(i32 17, <4 x i32> %r17, <4 x i32> <i32 30, i32 0, i32 0, i32 0>)
  %s18 = call <4 x i1> @llvm.experimental.vector.match(<4 x i32> %a, <2 x i32> <i32 30, i32 20>, <4 x i1> %m)
  %r18 = zext <4 x i1> %s18 to <4 x i32>
  call void @check(i32 18, <4 x i32> %r18, <4 x i32> <i32 0, i32 0, i32 1, i32 0>)
  %all = call <12 x i32> @llvm.vector.interleave3(<4 x i32> %a, <4 x i32> %b, <4 x i32> splat (i32 1))
  %r19 = call <4 x i32> @llvm.vector.extract(<12 x i32> %all, i64 4)
  call void @check(i32 19, <4 x i32> %r19, <4 x i32> <i32 0, i32 1, i32 30, i32 7>)
  %r20 = call <4 x i32> @llvm.vector.partial.reduce.add(<4 x i32> %a, <12 x i32> %all)
  call void @check(i32 20, <4 x i32> %r20, <4 x i32> <i32 21, i32 64, i32 61, i32 68>)
  %strands = call {<4 x i32>, <4 x i32>, <4 x i32>} @llvm.vector.deinterleave3(<12 x i32> %all)
  %r21 = extractvalue {<4 x i32>, <4 x i32>, <4 x i32>} %strands, 1
  call void @check(i32 21, <4 x i32> %r21, <4 x i32> <i32 3, i32 0, i32 7, i32 0>)
  %later = getelementptr i32, ptr @memory, i32 %n
  %s22 = call <4 x i1> @llvm.loop.dependence.war.mask(ptr @memory, ptr %later, i64 4)
  %r22 = zext <4 x i1> %s22 to <4 x i32>
  call void @check(i32 22, <4 x i32> %r22, <4 x i32> <i32 1, i32 1, i32 1, i32 0>)
  %s23 = call <4 x i1> @llvm.loop.dependence.war.mask(ptr %later, ptr @memory, i64 4)
  %r23 = zext <4 x i1> %s23 to <4 x i32>
  call void @check(i32 23, <4 x i32> %r23, <4 x i32> <i32 1, i32 1, i32 1, i32 1>)
  %s24 = call <4 x i1> @llvm.loop.dependence.raw.mask(ptr %later, ptr @memory, i64 8)
  %r24 = zext <4 x i1> %s24 to <4 x i32>
  call void @check(i32 24, <4 x i32> %r24, <4 x i32> <i32 1, i32 1, i32 0, i32 0>)
  %s25 = call i32 @llvm.experimental.get.vector.length(i32 %n, i32 2, i1 false)
  %r25 = insertelement <4 x i32> zeroinitializer, i32 %s25, i32 0
  call void @check(i32 25, <4 x i32> %r25, <4 x i32> <i32 2, i32 0, i32 0, i32 0>)
  %buckets = getelementptr i32, ptr @memory, <4 x i32> <i32 1, i32 0, i32 1, i32 2>
  call void @llvm.experimental.vector.histogram.add(<4 x ptr> %buckets, i32 %n, <4 x i1> %m)
  %r26 = load <4 x i32>, ptr @memory
  call void @check(i32 26, <4 x i32> %r26, <4 x i32> <i32 10, i32 26, i32 30, i32 3>)
  %r27 = call <4 x i32> @llvm.clmul(<4 x i32> %a, <4 x i32> %b)
  call void @check(i32 27, <4 x i32> %r27, <4 x i32> <i32 30, i32 0, i32 90, i32 0>)

  ; Matrices.
  %tall = call <6 x i32> @llvm.matrix.column.major.load(ptr %later, i64 4, i1 false, i32 3, i32 2)
  %flat = call <6 x i32> @llvm.matrix.transpose(<6 x i32> %tall, i32 3, i32 2)
  %r28 = call <4 x i32> @llvm.matrix.multiply(<6 x i32> %flat, <6 x i32> %tall, i32 2, i32 3, i32 2)
  call void @check(i32 28, <4 x i32> %r28, <4 x i32> <i32 50, i32 98, i32 98, i32 194>)
  call void @llvm.matrix.column.major.store(<4 x i32> %a, ptr @memory, i64 3, i1 false, i32 2, i32 2)
  %r29 = load <4 x i32>, ptr @memory
  call void @check(i32 29, <4 x i32> %r29, <4 x i32> <i32 10, i32 20, i32 30, i32 30>)

  ; Blocks of memory.
  %second = getelementptr i32, ptr @memory, i32 1
  call void @llvm.memmove.element.unordered.atomic(ptr align 4 %second, ptr align 4 @memory, i64 12, i32 4)
  %r30 = load <4 x i32>, ptr @memory
  call void @check(i32 30, <4 x i32> %r30, <4 x i32> <i32 10, i32 10, i32 20, i32 30>)
  call void @llvm.memmove.element.unordered.atomic(ptr align 4 @memory, ptr align 4 %second, i64 12, i32 4)
  %r31 = load <4 x i32>, ptr @memory
  call void @check(i32 31, <4 x i32> %r31, <4 x i32> <i32 10, i32 20, i32 30, i32 30>)
  call void @llvm.memset.element.unordered.atomic(ptr align 4 %second, i8 -1, i64 4, i32 2)
  %r32 = load <4 x i32>, ptr @memory
  call void @check(i32 32, <4 x i32> %r32, <4 x i32> <i32 10, i32 -1, i32 30, i32 30>)
  call void @llvm.experimental.memset.pattern(ptr @memory, i32 %n, i32 %n, i1 false)
  %r33 = load <4 x i32>, ptr @memory
  call void @check(i32 33, <4 x i32> %r33, <4 x i32> <i32 3, i32 3, i32 3, i32 30>)

  ; The floating-point state.
  call void @llvm.set.rounding(i32 %n)
  %state = call i256 @llvm.get.fpenv()
  %mode = call i64 @llvm.get.fpmode()
  call void @llvm.reset.fpenv()
  %s34 = call i32 @llvm.get.rounding()
  %r34 = insertelement <4 x i32> zeroinitializer, i32 %s34, i32 0
  call void @check(i32 34, <4 x i32> %r34, <4 x i32> <i32 1, i32 0, i32 0, i32 0>)
  call void @llvm.set.fpenv(i256 %state)
  %s35 = call i32 @llvm.get.rounding()
  %r35 = insertelement <4 x i32> zeroinitializer, i32 %s35, i32 0
  call void @check(i32 35, <4 x i32> %r35, <4 x i32> <i32 3, i32 0, i32 0, i32 0>)
  call void @llvm.reset.fpmode()
  %s36 = call i32 @llvm.get.rounding()
  %r36 = insertelement <4 x i32> zeroinitializer, i32 %s36, i32 0
  call void @check(i32 36, <4 x i32> %r36, <4 x i32> <i32 1, i32 0, i32 0, i32 0>)
  call void @llvm.set.fpmode(i64 %mode)
  %s37 = call i32 @llvm.get.rounding()
  %r37 = insertelement <4 x i32> zeroinitializer, i32 %s37, i32 0
  call void @check(i32 37, <4 x i32> %r37, <4 x i32> <i32 3, i32 0, i32 0, i32 0>)

  ; A trampoline.
  %place = alloca [23 x i8], align 16
  call void @llvm.init.trampoline(ptr %place, ptr @nested, ptr @three)
  %code = call ptr @llvm.adjust.trampoline(ptr %place)
  %s38 = call i32 %code(i32 4)
  %r38 = insertelement <4 x i32> zeroinitializer, i32 %s38, i32 0
  call void @check(i32 38, <4 x i32> %r38, <4 x i32> <i32 7, i32 0, i32 0, i32 0>)
  call void @llvm.reloc.none(metadata !"check")
  ret i32 0
}
