; Allocas share space exactly when their lifetimes cannot overlap. `main` returns whether two addresses are equal.
; RUN: execute

; --- one_after_the_other
; STATUS: 1
define i32 @main() {
  %a = alloca [64 x i8]
  %b = alloca [32 x i8]
  call void @llvm.lifetime.start.p0(ptr %a)
  %first = call ptr @keep(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  %second = call ptr @keep(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  %same = icmp eq ptr %first, %second
  %status = zext i1 %same to i32
  ret i32 %status
}
define ptr @keep(ptr %p) noinline optnone {
  ret ptr %p
}

; --- live_around_a_back_edge
define i32 @main() {
entry:
  %a = alloca [64 x i8]
  %b = alloca [64 x i8]
  br label %loop
loop:
  %again = phi i1 [ true, %entry ], [ false, %loop ]
  call void @llvm.lifetime.start.p0(ptr %b)
  %second = call ptr @keep(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  call void @llvm.lifetime.start.p0(ptr %a)
  %first = call ptr @keep(ptr %a)
  br i1 %again, label %loop, label %done
done:
  call void @llvm.lifetime.end.p0(ptr %a)
  %same = icmp eq ptr %first, %second
  %status = zext i1 %same to i32
  ret i32 %status
}
define ptr @keep(ptr %p) noinline optnone {
  ret ptr %p
}
