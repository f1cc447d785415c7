; Each example in the manual says in its first lines what the checker answers.
; RUN: awk '/^```llvm/ { file = "example" ++count ".ll"; next } /^```/ { file = "" } file { print > file }' "$ROOT"/docs/{poison,refine}.md && for file in example*.ll; do sed -n 's/^; \(llvm\|bitwise\): /\1 /p' $file | while read model answer; do [[ $(palisade refine --poison=$model $file) == $answer* ]] && echo right || echo "wrong: $model $file"; done; done | sort | uniq -c
; CHECK: 15 right
; CHECK-NOT: wrong
