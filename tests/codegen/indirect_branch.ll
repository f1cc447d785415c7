; RUN: execute

; --- two_in_one_function
; Both branches reach both blocks, each with its own values for the phis.
@program = constant [6 x ptr] [
  ptr blockaddress(@interpret, %add), ptr blockaddress(@interpret, %double), ptr blockaddress(@interpret, %double),
  ptr blockaddress(@interpret, %add), ptr blockaddress(@interpret, %add), ptr blockaddress(@interpret, %stop)]

define i32 @interpret(ptr %start, i32 %x) {
entry:
  br label %add
add:
  %add.pc = phi ptr [%start, %entry], [%add.next, %add], [%double.next, %double]
  %add.x = phi i32 [%x, %entry], [%sum, %add], [%twice, %double]
  %step = phi i32 [1, %entry], [10, %add], [100, %double]
  %sum = add i32 %add.x, %step
  %add.next = getelementptr ptr, ptr %add.pc, i64 1
  %add.to = load ptr, ptr %add.next
  indirectbr ptr %add.to, [label %add, label %double, label %stop]
double:
  %double.pc = phi ptr [%add.next, %add], [%double.next, %double]
  %double.x = phi i32 [%sum, %add], [%twice, %double]
  %twice = shl i32 %double.x, 1
  %double.next = getelementptr ptr, ptr %double.pc, i64 1
  %double.to = load ptr, ptr %double.next
  indirectbr ptr %double.to, [label %double, label %add]
stop:
  ret i32 %sum
}

define i32 @main() {
  %result = call i32 @interpret(ptr @program, i32 2)
  ret i32 %result
}
; STATUS: 122

; --- address_without_a_branch
; A block's address is not null, even if nothing jumps there.
@address = global ptr blockaddress(@main, %last)

define i32 @main() {
  %address = load volatile ptr, ptr @address
  %is_null = icmp eq ptr %address, null
  br label %last
last:
  %status = select i1 %is_null, i32 1, i32 7
  ret i32 %status
}
; STATUS: 7
