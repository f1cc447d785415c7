; Solves a sudoku by backtracking, always at the cell that has the fewest candidates.
;
;   palisade run examples/sudoku.ll [PUZZLE]
;
; PUZZLE is 81 characters, row by row, with anything but 1 to 9 for an empty cell. The default is a
; famously hard one, by Arto Inkala.

@default_puzzle = private constant [82 x i8] c"8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4..\00"
@bar = private constant [3 x i8] c"| \00"
@gap = private constant [5 x i8] c"|   \00"
@edge = private constant [2 x i8] c"|\00"
@rule = private constant [54 x i8] c"+-------+-------+-------+   +-------+-------+-------+\00"
@summary = private constant [29 x i8] c"Solved after %d placements.\0A\00"
@no_solution = private constant [28 x i8] c"The puzzle has no solution.\00"
@wrong_length = private constant [33 x i8] c"A puzzle is 81 characters long.\0A\00"

@grid = internal global [81 x i8] zeroinitializer
; For 9 rows, 9 columns and 9 boxes: bit D is set if the digit D + 1 is taken.
@taken = internal global [27 x i16] zeroinitializer
@placements = internal global i32 0
@stderr = external global ptr

declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i32 @putchar(i32)
declare i32 @fputs(ptr, ptr)
declare i64 @strlen(ptr)
declare i16 @llvm.ctpop.i16(i16)
declare i16 @llvm.cttz.i16(i16, i1)

; The entries of @taken for a cell's row, column and box.
define internal { ptr, ptr, ptr } @houses(i32 %cell) {
  %row = udiv i32 %cell, 9
  %column = urem i32 %cell, 9
  %band = udiv i32 %row, 3
  %stack = udiv i32 %column, 3
  %band.first = mul i32 %band, 3
  %box = add i32 %band.first, %stack
  %in.row = getelementptr [9 x i16], ptr @taken, i32 0, i32 %row
  %in.column = getelementptr [9 x i16], ptr @taken, i32 1, i32 %column
  %in.box = getelementptr [9 x i16], ptr @taken, i32 2, i32 %box
  %one = insertvalue { ptr, ptr, ptr } poison, ptr %in.row, 0
  %two = insertvalue { ptr, ptr, ptr } %one, ptr %in.column, 1
  %all = insertvalue { ptr, ptr, ptr } %two, ptr %in.box, 2
  ret { ptr, ptr, ptr } %all
}

; The set of digits that a cell can still take.
define internal i16 @candidates(i32 %cell) {
  %houses = call { ptr, ptr, ptr } @houses(i32 %cell)
  %in.row = extractvalue { ptr, ptr, ptr } %houses, 0
  %in.column = extractvalue { ptr, ptr, ptr } %houses, 1
  %in.box = extractvalue { ptr, ptr, ptr } %houses, 2
  %row = load i16, ptr %in.row
  %column = load i16, ptr %in.column
  %box = load i16, ptr %in.box
  %lines = or i16 %row, %column
  %seen = or i16 %lines, %box
  %free = xor i16 %seen, 511
  ret i16 %free
}

define internal void @flip(ptr %house, i16 %bit) {
  %old = load i16, ptr %house
  %new = xor i16 %old, %bit
  store i16 %new, ptr %house
  ret void
}

; Writes a character to a cell, and takes or gives back the digit whose bit this is.
define internal void @set(i32 %cell, i8 %character, i16 %bit) {
  %slot = getelementptr i8, ptr @grid, i32 %cell
  store i8 %character, ptr %slot
  %houses = call { ptr, ptr, ptr } @houses(i32 %cell)
  %in.row = extractvalue { ptr, ptr, ptr } %houses, 0
  %in.column = extractvalue { ptr, ptr, ptr } %houses, 1
  %in.box = extractvalue { ptr, ptr, ptr } %houses, 2
  call void @flip(ptr %in.row, i16 %bit)
  call void @flip(ptr %in.column, i16 %bit)
  call void @flip(ptr %in.box, i16 %bit)
  ret void
}

; The empty cell with the fewest candidates, or -1 if the grid is full.
define internal i32 @tightest_cell() {
entry:
  br label %scan

scan:
  %cell = phi i32 [ 0, %entry ], [ %next, %step ]
  %best = phi i32 [ -1, %entry ], [ %new.best, %step ]
  %fewest = phi i16 [ 10, %entry ], [ %new.fewest, %step ]
  %slot = getelementptr i8, ptr @grid, i32 %cell
  %character = load i8, ptr %slot
  %is.empty = icmp eq i8 %character, 0
  br i1 %is.empty, label %weigh, label %step

weigh:
  %free = call i16 @candidates(i32 %cell)
  %free.count = call i16 @llvm.ctpop.i16(i16 %free)
  br label %step

step:
  %count = phi i16 [ 10, %scan ], [ %free.count, %weigh ]
  %is.tighter = icmp ult i16 %count, %fewest
  %new.best = select i1 %is.tighter, i32 %cell, i32 %best
  %new.fewest = select i1 %is.tighter, i16 %count, i16 %fewest
  %next = add i32 %cell, 1
  %more = icmp ult i32 %next, 81
  br i1 %more, label %scan, label %done

done:
  ret i32 %new.best
}

define internal i1 @solve() {
entry:
  %cell = call i32 @tightest_cell()
  %is.full = icmp slt i32 %cell, 0
  br i1 %is.full, label %solved, label %begin

begin:
  %free = call i16 @candidates(i32 %cell)
  br label %choose

choose:
  %untried = phi i16 [ %free, %begin ], [ %rest, %undo ]
  %is.stuck = icmp eq i16 %untried, 0
  br i1 %is.stuck, label %stuck, label %try

try:
  %digit = call i16 @llvm.cttz.i16(i16 %untried, i1 true)
  %bit = shl i16 1, %digit
  %digit.byte = trunc i16 %digit to i8
  %character = add i8 %digit.byte, 49
  call void @set(i32 %cell, i8 %character, i16 %bit)
  %count = load i32, ptr @placements
  %new.count = add i32 %count, 1
  store i32 %new.count, ptr @placements
  %works = call i1 @solve()
  br i1 %works, label %solved, label %undo

undo:
  call void @set(i32 %cell, i8 0, i16 %bit)
  %rest = xor i16 %untried, %bit
  br label %choose

stuck:
  ret i1 false

solved:
  ret i1 true
}

; Copies the clues to the grid. Fails if two of them clash.
define internal i1 @enter(ptr %puzzle) {
entry:
  br label %read

read:
  %cell = phi i32 [ 0, %entry ], [ %next, %step ]
  %at = getelementptr i8, ptr %puzzle, i32 %cell
  %character = load i8, ptr %at
  %digit.byte = sub i8 %character, 49
  %is.clue = icmp ult i8 %digit.byte, 9
  br i1 %is.clue, label %check, label %step

check:
  %digit = zext i8 %digit.byte to i16
  %bit = shl i16 1, %digit
  %free = call i16 @candidates(i32 %cell)
  %allowed = and i16 %free, %bit
  %clashes = icmp eq i16 %allowed, 0
  br i1 %clashes, label %done, label %place

place:
  call void @set(i32 %cell, i8 %character, i16 %bit)
  br label %step

step:
  %next = add i32 %cell, 1
  %more = icmp ult i32 %next, 81
  br i1 %more, label %read, label %done

done:
  %is.sound = phi i1 [ false, %check ], [ true, %step ]
  ret i1 %is.sound
}

define internal void @print_row(ptr %cells, i32 %row) {
entry:
  br label %loop

loop:
  %column = phi i32 [ 0, %entry ], [ %next, %cell ]
  %place = urem i32 %column, 3
  %starts.box = icmp eq i32 %place, 0
  br i1 %starts.box, label %bar, label %cell

bar:
  call i32 (ptr, ...) @printf(ptr @bar)
  br label %cell

cell:
  %at = getelementptr [9 x i8], ptr %cells, i32 %row, i32 %column
  %byte = load i8, ptr %at
  %character = zext i8 %byte to i32
  %digit = sub i32 %character, 49
  %is.digit = icmp ult i32 %digit, 9
  %shown = select i1 %is.digit, i32 %character, i32 46
  call i32 @putchar(i32 %shown)
  call i32 @putchar(i32 32)
  %next = add i32 %column, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %done

done:
  ret void
}

define internal void @print_side_by_side(ptr %left, ptr %right) {
entry:
  call i32 @puts(ptr @rule)
  br label %loop

loop:
  %row = phi i32 [ 0, %entry ], [ %next, %loop ], [ %next, %rule ]
  call void @print_row(ptr %left, i32 %row)
  call i32 (ptr, ...) @printf(ptr @gap)
  call void @print_row(ptr %right, i32 %row)
  call i32 @puts(ptr @edge)
  %next = add i32 %row, 1
  %place = urem i32 %next, 3
  %ends.band = icmp eq i32 %place, 0
  br i1 %ends.band, label %rule, label %loop

rule:
  call i32 @puts(ptr @rule)
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %done

done:
  ret void
}

define i32 @main(i32 %argc, ptr %argv) {
entry:
  %second = getelementptr ptr, ptr %argv, i32 1
  %argument = load ptr, ptr %second
  %has.argument = icmp sgt i32 %argc, 1
  %puzzle = select i1 %has.argument, ptr %argument, ptr @default_puzzle
  %length = call i64 @strlen(ptr %puzzle)
  %fits = icmp eq i64 %length, 81
  br i1 %fits, label %enter, label %wrong

enter:
  %is.sound = call i1 @enter(ptr %puzzle)
  br i1 %is.sound, label %search, label %impossible

search:
  %is.solved = call i1 @solve()
  br i1 %is.solved, label %show, label %impossible

show:
  call void @print_side_by_side(ptr %puzzle, ptr @grid)
  %count = load i32, ptr @placements
  call i32 (ptr, ...) @printf(ptr @summary, i32 %count)
  ret i32 0

impossible:
  call i32 @puts(ptr @no_solution)
  ret i32 1

wrong:
  %stream = load ptr, ptr @stderr
  call i32 @fputs(ptr @wrong_length, ptr %stream)
  ret i32 2
}
