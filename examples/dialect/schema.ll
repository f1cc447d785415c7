; A small dialect for 8-bit pixels: one class of metadata, and three instructions with their meanings.

!palisade.schema = !{!0, !1, !2, !3, !4}

!0 = !schema { version: i32 1 }

!1 = !class {
  name: "pixel.filter",
  fields: {
    title: "string",
    passes: { is: type i8, min: i8 1, max: i8 4, default: i8 1 },
  },
}

!2 = !instruction {
  name: "pixel.clamp",
  fields: { lo: { is: type i32, default: i32 0 }, hi: { is: type i32, default: i32 255 } },
  meaning: metadata ptr @clamp,
}

!3 = !instruction {
  name: "pixel.blend",
  fields: { mode: { oneOf: ["add", "multiply", "lighten"] } },
  meaning: metadata ptr @blend,
}

!4 = !instruction { name: "pixel.show", fields: { label: "string" }, meaning: metadata ptr @show }

; A parameter that has the name of a field gets that field's value.
define i32 @clamp(i32 %x, i32 %lo, i32 %hi) {
  %raised = call i32 @llvm.smax.i32(i32 %x, i32 %lo)
  %clamped = call i32 @llvm.smin.i32(i32 %raised, i32 %hi)
  ret i32 %clamped
}

; One of a list of words arrives as its index.
define i32 @blend(i32 %a, i32 %b, i8 %mode) {
  switch i8 %mode, label %add [ i8 1, label %multiply
                                i8 2, label %lighten ]
add:
  %sum = add i32 %a, %b
  %saturated = ext i32 @pixel.clamp(i32 %sum)
  ret i32 %saturated
multiply:
  %product = mul i32 %a, %b
  %scaled = udiv i32 %product, 255
  ret i32 %scaled
lighten:
  %lighter = call i32 @llvm.umax.i32(i32 %a, i32 %b)
  ret i32 %lighter
}

@format = private constant [8 x i8] c"%s: %d\0A\00"
declare i32 @printf(ptr, ...)

; A string arrives as a pointer.
define void @show(i32 %x, ptr %label) {
  call i32 (ptr, ...) @printf(ptr @format, ptr %label, i32 %x)
  ret void
}
