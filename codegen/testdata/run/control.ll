; Branches, loops and phis.

; expect i32 @dense(i8 -3) = 0
; expect i32 @dense(i8 -2) = 10
; expect i32 @dense(i8 1) = 0
; expect i32 @dense(i8 4) = 30
; expect i32 @dense(i8 6) = 20
; expect i32 @dense(i8 7) = 0
define i32 @dense(i8 %x) {
entry:
  switch i8 %x, label %done [
  i8 -2, label %a
  i8 -1, label %b
  i8 0, label %c
  i8 2, label %a
  i8 3, label %b
  i8 4, label %c
  i8 5, label %a
  i8 6, label %b
  ]
a:
  br label %done
b:
  br label %done
c:
  br label %done
done:
  %r = phi i32 [0, %entry], [10, %a], [20, %b], [30, %c]
  ret i32 %r
}

; expect i32 @wide_switch(i128 1) = 1
; expect i32 @wide_switch(i128 18446744073709551617) = 2
; expect i32 @wide_switch(i128 18446744073709551616) = 3
define i32 @wide_switch(i128 %x) {
  switch i128 %x, label %other [i128 1, label %low i128 18446744073709551617, label %high]
low:
  ret i32 1
high:
  ret i32 2
other:
  ret i32 3
}

; expect i32 @swapping(i32 1) = 13
; expect i32 @swapping(i32 5) = 21
; expect i32 @swapping(i32 -4) = 13
define i32 @swapping(i32 %n) {
entry:
  br label %loop
loop:
  %a = phi i32 [1, %entry], [%b, %loop]
  %b = phi i32 [2, %entry], [%c, %loop]
  %c = phi i32 [3, %entry], [%a, %loop]
  %i = phi i32 [%n, %entry], [%j, %loop]
  %j = add nsw i32 %i, -1
  %more = icmp sgt i32 %j, 0
  br i1 %more, label %loop, label %done
done:
  %t = mul i32 %a, 10
  %u = add i32 %t, %c
  %below = icmp sle i32 %i, %n
  %r = select i1 %below, i32 %u, i32 0
  ret i32 %r
}

; expect i32 @irreducible(i32 1) = 1083
; expect i32 @irreducible(i32 2) = 1002
define i32 @irreducible(i32 %n) {
entry:
  %odd = trunc i32 %n to i1
  br i1 %odd, label %left, label %right
left:
  %a = phi i32 [%n, %entry], [%b1, %right]
  %a1 = mul i32 %a, 3
  %big = icmp ugt i32 %a1, 1000
  br i1 %big, label %done, label %right
right:
  %b = phi i32 [%n, %entry], [%a1, %left]
  %b1 = add i32 %b, 7
  br label %left
done:
  ret i32 %a1
}

; The counter wraps, so it does not stay below its start.
; expect i32 @wrapping(i8 0) = 106
define i32 @wrapping(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [%n, %entry], [%j, %loop]
  %j = add i8 %i, -50
  %above = icmp sgt i8 %i, %n
  br i1 %above, label %done, label %loop
done:
  %r = sext i8 %i to i32
  ret i32 %r
}
