; Every instruction and flag.
target datalayout = "e-i64:32:128"

declare i32 @personality(...)
declare i32 @print(ptr, ...)

define <2 x i1> @arithmetic(i32 %a, i32, float %x, <2 x i32> %v) {
  add nsw nuw i32 %a, %0
  %5 = sub nuw i32 %2, 1
  %mul = mul nsw i32 %5, -1
  %udiv = udiv exact i32 %a, 2
  %sdiv = sdiv i32 %a, 3
  %urem = urem i32 %a, 4
  %srem = srem i32 %a, 5
  %shl = shl nuw i32 %a, 6
  %lshr = lshr exact i32 %a, 7
  %ashr = ashr i32 %a, 8
  %and = and i32 %a, undef
  %or = or disjoint i32 %a, poison
  %xor = xor i32 %a, zeroinitializer
  %fneg = fneg nnan float %x
  %fadd = fadd fast float %x, 1.0
  %fsub = fsub afn contract arcp float %x, %x
  %fmul = fmul nsz ninf reassoc float %x, %x
  %fdiv = fdiv float %x, %x
  %frem = frem float %x, %x
  %trunc = trunc nuw nsw i32 %a to i8
  %zext = zext nneg i32 %a to i64
  %sext = sext i32 %a to i128
  %fptoui = fptoui float %x to i1
  %fptosi = fptosi float %x to i8
  %uitofp = uitofp nneg i32 %a to half
  %sitofp = sitofp i32 %a to double
  %fptrunc = fptrunc nnan float %x to half
  %fpext = fpext fast float %x to fp128
  %p = inttoptr i32 %a to ptr
  %ptrtoint = ptrtoint ptr %p to i8
  %ptrtoaddr = ptrtoaddr ptr %p to i64
  %bitcast = bitcast i32 %a to float
  %far = addrspacecast ptr %p to ptr addrspace(1)
  %less = fcmp nnan ult float %x, %x
  %select = select nsz i1 %less, float %x, float 0.0
  %freeze = freeze i32 %a
  %lane = extractelement <2 x i32> %v, i8 1
  %with = insertelement <2 x i32> %v, i32 %lane, i64 0
  %three = shufflevector <2 x i32> %v, <2 x i32> %with, <3 x i32> <i32 3, i32 poison, i32 0>
  %whole = insertvalue { i8, [2 x i32] } poison, i32 %a, 1, 1, !note !{}
  %part = extractvalue { i8, [2 x i32] } %whole, 1, !note !0, !a\20b !0
  %same = icmp samesign ule <2 x i32> %v, splat (i32 1)
  ret <2 x i1> %same
}

define void @memory(ptr %p, i8 %n, <2 x i64> %lanes) {
  %one = alloca i64
  %many = alloca inalloca i8, i8 %n, align 4, addrspace(5), !note !0
  %error = alloca swifterror ptr, addrspace(0)
  %x = load i64, ptr %p
  %y = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4
  store volatile i64 %x, ptr %one, !note !0
  store atomic i32 %y, ptr %p unordered, align 8
  fence syncscope("singlethread") acq_rel
  %old = cmpxchg weak volatile ptr %p, i64 0, i64 %x seq_cst monotonic
  %max = atomicrmw volatile fmaximum ptr %p, double 1.0 release
  %sat = atomicrmw usub_sat ptr %p, i8 1 monotonic, align 2
  %field = getelementptr nusw { i8, i8 }, ptr %p, i8 %n, i32 1
  %spread = getelementptr inbounds nuw i8, ptr %p, <2 x i64> %lanes
  %self = getelementptr i8, ptr %p, !note !0
  %argument = va_arg ptr %p, i32
  ret void
}

define i32 @control(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %-1 ], [ %next, %loop ], !note !0
  %next = add i32 %i, 1
  switch i32 %i, label %-1 [ i32 1, label %done
                             i32 -2, label %loop ]
-1:
  br i1 true, label %loop, label %done
done:
  ret i32 %next
  %never = phi nnan float
  unreachable
}

define i32 @calls(ptr %f, ...) personality ptr @personality {
  %a = tail call i32 (ptr, ...) @print(ptr noundef null, double inreg 1.0) [ "tag"(i32 1, ptr %f), "empty"() ]
  %b = notail call nnan coldcc noundef float %f(i8 1)
  call addrspace(1) void null()
  %c = call i32 asm sideeffect alignstack inteldialect "mov $0, $1", "=r,r"(i32 %a)
  %named = call i64 @llvm.read_register.i64(metadata !{!"rsp"})
  %max = call i32 @llvm.umax(i32 %a, i32 1)
  %wide = call i64 @llvm.umax(i64 2, i64 1)
  callbr void asm "", "!i"() to label %try [label %last]
try:
  %d = invoke i32 %f() nounwind to label %last unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @print]
  resume { ptr, i32 } %e
last:
  %r = musttail call i32 (ptr, ...) @print(ptr %f, ...)
  ret i32 %r
}

define void @funclets(ptr %f) personality ptr @personality {
  invoke void %f() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %clean
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %done
clean:
  %first = cleanuppad within none []
  cleanupret from %first unwind label %again
again:
  %second = cleanuppad within none []
  cleanupret from %second unwind to caller
done:
  ret void
}

!0 = distinct !{!0, null, !"text", i8 1, !{!{}}}
!named\2C = !{!0}
!named\2C = !{}
