; Tuples, cycles, attachments and operands of type metadata.
@variable = global i32 0, !note !0, !note !1

declare !note !2 void @declared()
declare i64 @llvm.read_register.i64(metadata)
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare double @llvm.experimental.constrained.fadd.f64(double, double, metadata, metadata)

define double @defined(ptr %p) strictfp !note !{!"only here", i16 77} !other !3 {
  %a = load i32, ptr %p, !range !{i32 0, i32 9}, !note !0
  %b = call i64 @llvm.read_register.i64(metadata !{!"rsp"}) strictfp
  call void @llvm.experimental.noalias.scope.decl(metadata !{!5}) strictfp
  %c = call double @llvm.experimental.constrained.fadd.f64(double 1.0, double 2.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %c, !other !4
}

!list = !{!0, !1, !0}
!empty = !{}
!odd\20name = !{!7}

!0 = !{!"", !"text \00 ü", null, i1 true, double 0.5, ptr @variable, ptr getelementptr (i8, ptr @variable, i64 1), <2 x i8> <i8 1, i8 2>}
!1 = distinct !{!1, !2}
!2 = !{!1}
!3 = distinct !{}
!4 = distinct !{}
!5 = distinct !{!5, !6}
!6 = distinct !{!6}
!7 = !{!8}
!8 = !{!7, !{}}
