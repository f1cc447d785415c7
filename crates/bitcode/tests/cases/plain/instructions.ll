; Every instruction outside exception handling, with its flags.
declare i32 @print(ptr, ...)
declare float @same(float)

define i32 @integers(i32 %a, i32 %b) {
  %add = add nuw nsw i32 %a, %b
  %sub = sub nsw i32 %add, 1
  %mul = mul nuw i32 %sub, -1
  %udiv = udiv exact i32 %mul, %a
  %sdiv = sdiv exact i32 %udiv, %a
  %urem = urem i32 %sdiv, %a
  %srem = srem i32 %urem, %a
  %shl = shl nuw i32 %srem, 3
  %lshr = lshr exact i32 %shl, 1
  %ashr = ashr i32 %lshr, 1
  %and = and i32 %ashr, %b
  %or = or disjoint i32 %and, %a
  %1 = xor i32 %or, %a
  %"less ≤" = icmp samesign ule i32 %1, %b
  %chosen = select i1 %"less ≤", i32 %a, i32 %b
  %frozen = freeze i32 %chosen
  ret i32 %frozen
}

define float @floats(float %a, <2 x double> %v) {
  %neg = fneg nnan float %a
  %add = fadd ninf float %neg, %a
  %sub = fsub nsz float %add, %a
  %mul = fmul arcp contract float %sub, %a
  %div = fdiv afn reassoc <2 x double> %v, %v
  %rem = frem fast float %mul, %a
  %test = fcmp nnan uno <2 x double> %div, %v
  %always = fcmp true float %a, %a
  %chosen = select nsz <2 x i1> %test, <2 x double> %v, <2 x double> %div
  %call = notail call ninf float @same(float %rem)
  %last = tail call fast float @same(float %call)
  ret float %last
}

define float @forwards(float %a) {
  %same = musttail call float @same(float %a)
  ret float %same
}

define void @casts(i32 %i, float %f, ptr %p) {
  %a = trunc nuw nsw i32 %i to i8
  %b = zext nneg i32 %i to i64
  %c = sext i32 %i to i128
  %d = fptoui float %f to i8
  %e = fptosi float %f to i8
  %g = uitofp nneg i32 %i to double
  %h = sitofp i32 %i to half
  %j = fptrunc nnan float %f to half
  %k = fpext fast float %f to fp128
  %l = ptrtoint ptr %p to i32
  %m = ptrtoaddr ptr %p to i64
  %n = inttoptr i32 %i to ptr
  %o = bitcast float %f to <2 x i16>
  %q = addrspacecast ptr %p to ptr addrspace(1)
  ret void
}

define void @memory(ptr %p, i16 %count, <2 x i64> %indices) {
  %plain = alloca i32
  %many = alloca inalloca i8, i16 %count, align 4294967296
  %error = alloca swifterror ptr
  %a = load volatile i32, ptr %p, align 1
  %b = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  store volatile i32 %a, ptr %plain, align 1024
  store atomic i32 %b, ptr %p syncscope("agent") unordered, align 4
  fence syncscope("group") acq_rel
  fence seq_cst
  %c = cmpxchg weak volatile ptr %p, i32 %a, i32 %b syncscope("agent") release monotonic, align 8
  %d = atomicrmw volatile usub_sat ptr %p, i32 1 seq_cst, align 16
  %e = atomicrmw fminimum ptr %p, float 1.0 monotonic
  %f = getelementptr inbounds nuw { i8, [4 x i32] }, ptr %p, i64 1, i32 1, i16 %count
  %g = getelementptr nusw i32, ptr %p, <2 x i64> %indices
  %h = getelementptr i8, <2 x ptr> %g, i32 1
  %i = getelementptr i8, ptr %p
  %j = icmp eq <2 x ptr> %h, %g
  %k = va_arg ptr %p, double
  ret void
}

define void @members(<4 x i32> %v, { i8, [2 x float] } %s, i8 %index) {
  %a = extractelement <4 x i32> %v, i8 %index
  %b = insertelement <4 x i32> %v, i32 %a, i64 3
  %c = shufflevector <4 x i32> %v, <4 x i32> %b, <3 x i32> <i32 7, i32 poison, i32 0>
  %d = shufflevector <4 x i32> %v, <4 x i32> poison, <8 x i32> zeroinitializer
  %e = extractvalue { i8, [2 x float] } %s, 1, 1
  %f = insertvalue { i8, [2 x float] } %s, float %e, 1, 0
  ret void
}

; Blocks are out of order, so that operands of every sort are used before they are defined.
define i128 @flow(i1 %c, i128 %wide) {
entry:
  br label %defines
uses:
  %sum = add i32 %late, %late
  %loaded = load i32, ptr %address
  store i32 %late, ptr %address
  %room = alloca i8, i32 %late
  %n = call i32 (ptr, ...) %address(ptr %address, i32 %late, double 1.0) [ "tag"(i32 %late, metadata !"note"), "bare"() ]
  switch i128 %wide, label %dead [
    i128 0, label %join
    i128 -18446744073709551617, label %defines
  ]
defines:
  %f = phi nnan float [ 0.0, %entry ], [ %f, %uses ]
  %late = phi i32 [ 1, %entry ], [ %sum, %uses ]
  %address = inttoptr i32 %late to ptr
  br i1 %c, label %uses, label %join
dead:
  unreachable
join:
  ret i128 %wide
}

define i32 @assembly(i32 %x) {
  call void asm sideeffect alignstack inteldialect unwind "nop", "~{memory}"()
  call void asm "", "r"(i32 %x)
  call void asm "", "r"(i64 1)
  %y = callbr i32 asm "jmp $2", "=r,r,!i"(i32 %x) to label %1 [label %away]
1:
  ret i32 %y
away:
  ret i32 0
}
