; Each case is its own schema.
; RUN: verify --schema %s %s
; STATUS: 1

; --- every-sort
; STATUS: 0
!palisade.schema = !{!0, !1, !2, !3}
!0 = !schema { version: i32 1 }
!1 = !class { name: "c", fields: {
  ratio: { is: type double, min: double 0.0, max: double 1.0 },
  byte: { is: type i8, unsigned: i1 true, min: i8 100, max: i8 200 },
  element: { is: "type", default: type i8 }, next: { is: "metadata", optional: i1 true }, rest: "any",
  points: { listOf: { fields: { x: type i32, y: { is: type i32, default: i32 0 } } } },
} }
!2 = !instruction { name: "abs", operands: [type i8], result: type i8 }
!3 = !instruction { name: "abs", operands: [type <2 x float>], result: type <2 x float> }
define void @f() !note !c { ratio: double 0.5, byte: i8 150, rest: [], points: [{ x: i32 1 }] } {
  ext i8 @abs(i8 1)
  ext <2 x float> @abs(<2 x float> zeroinitializer)
  ext void @unregistered() { anything: "goes" }
  ret void
}

; --- nested
!palisade.schema = !{!schema { version: i32 1 }, !0}
!0 = !class { name: "c", fields: { x: type i8, inner: { fields: { list: { listOf: { fields: { x: type i32 } } } } } } }
!n = !{!c { x: i8 0, inner: { list: [{ x: i32 1 }, { x: "one" }] } }}
; STDERR: nested.ll:3:31: error: in !c: inner.list[1].x: expected i32, found a string

; --- no-version
!palisade.schema = !{}
; STDERR: no-version.ll: error: a schema needs !palisade.schema, with `!schema { version: i32 1 }` first

; --- newer
; STATUS: 3
!palisade.schema = !{!schema { version: i32 2 }}
; STDERR: newer.ll: error: this schema has version 2, and Palisade reads 1

; --- misspelt
!palisade.schema = !{!schema { version: i32 1 }, !0}
!0 = !class { name: "c", fields: { default: type i8, x: { is: type i8, defualt: i8 1 } } }
; STDERR: misspelt.ll:2:72: error: in !class: fields.x: there is no field `defualt`; did you mean `default`?

; --- bad-default
!palisade.schema = !{!schema { version: i32 1 }, !0}
!0 = !class { name: "c", fields: { x: { is: type i8, min: i8 1, default: i8 0 } } }
; STDERR: bad-default.ll:2:65: error: in !class: fields.x.default: the value must be at least 1

; --- twice
!palisade.schema = !{!schema { version: i32 1 }, !class { name: "c" }, !class { name: "c" }}
; STDERR: twice.ll:1:81: error: in !class: name: the class !c is registered twice

; --- unbound-parameter
!palisade.schema = !{!schema { version: i32 1 }, !0}
!0 = !instruction { name: "i", fields: { n: type i8 }, meaning: metadata ptr @f }
define void @f(i32 %n) {
  ret void
}
; STDERR: unbound-parameter.ll:2:56: error: in !instruction: meaning: the parameter %n needs a field of its name and type that always has a value

; --- recursive-meaning
; RUN: run --schema %s %s
; STATUS: 120
!palisade.schema = !{!schema { version: i32 1 }, !instruction { name: "factorial", meaning: metadata ptr @f }}
define i32 @f(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %one, label %more
one:
  ret i32 1
more:
  %less = sub i32 %n, 1
  %rest = ext i32 @factorial(i32 %less)
  %all = mul i32 %rest, %n
  ret i32 %all
}
define i32 @main() {
  %r = ext i32 @factorial(i32 5)
  ret i32 %r
}
