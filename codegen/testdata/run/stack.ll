; Stack of a size that is known only at run time.
; from sm_52

; expect i32 @grown(i32 5) = 1
define i32 @grown(i32 %n) {
  %top = call ptr @llvm.stacksave.p0()
  %a = alloca i32, i32 %n
  %b = alloca i32, i32 %n
  %last = sub i32 %n, 1
  %p = getelementptr i32, ptr %a, i32 %last
  store volatile i32 1, ptr %p
  store volatile i32 2, ptr %b
  %r = load volatile i32, ptr %p
  call void @llvm.stackrestore.p0(ptr %top)
  ret i32 %r
}
