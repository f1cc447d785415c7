; Landing pads and funclets.
@kind = external global i8

declare i32 @personality(...)
declare i32 @__CxxFrameHandler3(...)
declare cc 99 i32 @throws(i32, ...)

define i32 @landing() personality ptr @personality {
  %result = invoke cc 99 noundef i32 (i32, ...) @throws(i32 1, i8 2) cold [ "deopt"(i32 3) ] to label %fine unwind label %pad
fine:
  ret i32 %result
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @kind filter [1 x ptr] [ptr @kind] filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @__CxxFrameHandler3 {
  invoke cc 99 i32 (i32, ...) @throws(i32 1) to label %done unwind label %first
handler:
  %catch = catchpad within %switch [ptr @kind, i32 0]
  catchret from %catch to label %done
first:
  %switch = catchswitch within none [label %handler] unwind label %tidy
tidy:
  %cleanup = cleanuppad within none [i32 1]
  call cc 99 i32 (i32, ...) @throws(i32 2) [ "funclet"(token %cleanup) ]
  cleanupret from %cleanup unwind label %second
second:
  %outer = catchswitch within none [label %all] unwind to caller
all:
  %any = catchpad within %outer []
  invoke cc 99 i32 (i32, ...) @throws(i32 3) [ "funclet"(token %any) ] to label %dead unwind label %last
last:
  %final = cleanuppad within %any []
  cleanupret from %final unwind to caller
dead:
  unreachable
done:
  ret void
}
