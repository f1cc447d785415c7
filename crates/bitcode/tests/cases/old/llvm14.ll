; Typed pointers, and the attributes, intrinsics and constant expressions of LLVM 14.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%outer = type { %middle* }
%middle = type { %outer, [2 x %outer] }

@list = global %outer { %middle* bitcast (%outer* @list to %middle*) }
@text = constant [3 x i8] c"ab\00"
@start = global i8* getelementptr inbounds ([3 x i8], [3 x i8]* @text, i64 0, i64 0)
@table = global i8* getelementptr inbounds ([3 x i8], [3 x i8]* @text, i64 0, inrange i64 1)
@weak = extern_weak global i32

declare void @reads(i8* nocapture readonly) argmemonly readonly uwtable
declare void @hidden(x86_mmx) inaccessiblememonly writeonly
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)
declare void @llvm.memcpy.p0i32.p0i8.i64(i32*, i8*, i64, i1)
declare void @llvm.lifetime.start.p0i8(i64, i8*)

define i64 @f(%middle* byval(%middle) %m, i8* %p) {
entry:
  %slot = alloca i32
  %bytes = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %bytes, i8* %p, i64 4, i1 false)
  call void @llvm.memcpy.p0i32.p0i8.i64(i32* %slot, i8* %p, i64 4, i1 false)
  br i1 icmp ne (i32* @weak, i32* null), label %present, label %join
present:
  callbr void asm "jmp ${1:l}", "r,X"(i32 1, i8* blockaddress(@f, %away)) to label %join [label %away]
away:
  ret i64 add (i64 mul (i64 ptrtoint (i32* @weak to i64), i64 3), i64 1)
join:
  ret i64 0
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"PIC Level", i32 2}
