; palisade run --schema examples/dialect/schema.ll examples/dialect/program.ll

define i32 @main() !filter !0 {
  %sum = ext i32 @pixel.blend(i32 200, i32 100) { mode: "add" } memory(none)
  ext void @pixel.show(i32 %sum) { label: "added" }

  %product = ext i32 @pixel.blend(i32 200, i32 102) { mode: "multiply" } memory(none)
  ext void @pixel.show(i32 %product) { label: "multiplied" }

  %dim = ext i32 @pixel.clamp(i32 %product) { hi: i32 64 } memory(none)
  ext void @pixel.show(i32 %dim) { label: "dimmed" }
  ret i32 0
}

!0 = !pixel.filter { title: "dusk", passes: i8 2 }
