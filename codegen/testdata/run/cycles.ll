; Cycles with several entries. The functions are not inlined, so that each cycle gets a header.

; Each entry has phis of other types, in another order.
; expect i64 @mixed(i32 0) = 1025
; expect i64 @mixed(i32 1) = 1061
; expect i64 @mixed(i32 2) = 377
; expect i64 @mixed(i32 3) = 1073
define i64 @mixed(i32 %n) noinline {
entry:
  switch i32 %n, label %d [i32 0, label %a i32 1, label %b i32 2, label %c]
a:
  %a.fuel = phi i32 [9, %entry], [%c.left, %c], [%b.left, %b]
  %a.sum = phi i64 [6, %entry], [%c.next, %c], [%b.wide, %b]
  %a.flag = phi i1 [true, %entry], [%c.odd, %c], [false, %b]
  %a.next = mul i64 %a.sum, 3
  %a.byte = trunc i64 %a.next to i8
  %a.left = sub i32 %a.fuel, 1
  %a.float = uitofp i8 %a.byte to float
  br i1 %a.flag, label %b, label %c
b:
  %b.float = phi float [2.0, %entry], [%a.float, %a], [7.0, %d]
  %b.byte = phi i8 [77, %entry], [%a.byte, %a], [1, %d]
  %b.fuel = phi i32 [8, %entry], [%a.left, %a], [6, %d]
  %b.int = fptoui float %b.float to i32
  %b.more = zext i8 %b.byte to i32
  %b.sum = add i32 %b.int, %b.more
  %b.wide = zext i32 %b.sum to i64
  %b.left = sub i32 %b.fuel, 1
  %b.big = icmp ugt i32 %b.sum, 100
  br i1 %b.big, label %a, label %c
c:
  %c.other = phi i32 [4, %entry], [11, %a], [%b.sum, %b]
  %c.fuel = phi i32 [7, %entry], [%a.left, %a], [%b.left, %b]
  %c.sum = phi i64 [1, %entry], [%a.next, %a], [%b.wide, %b]
  %c.wide = zext i32 %c.other to i64
  %c.next = add i64 %c.sum, %c.wide
  %c.odd = trunc i64 %c.next to i1
  %c.left = sub i32 %c.fuel, 1
  %c.more = icmp sgt i32 %c.left, 0
  br i1 %c.more, label %a, label %done
d:
  br label %b
done:
  ret i64 %c.next
}

; A cycle with two entries, inside another, inside a counted loop.
; expect i32 @nested(i32 4) = 28915
; expect i32 @nested(i32 7) = 218544883
; expect i32 @nested(i32 1001) = 217235352
define i32 @nested(i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %latch]
  %x = phi i32 [%n, %entry], [%w1, %latch]
  %odd = trunc i32 %x to i1
  br i1 %odd, label %fork, label %tail
fork:
  %y = phi i32 [%x, %loop], [%w1, %tail]
  %bit = and i32 %y, 2
  %set = icmp ne i32 %bit, 0
  br i1 %set, label %left, label %right
left:
  %l = phi i32 [%y, %fork], [%r1, %right]
  %l1 = add i32 %l, 5
  br label %right
right:
  %r = phi i32 [%y, %fork], [%l1, %left]
  %r1 = mul i32 %r, 3
  %low = urem i32 %r1, 11
  %stay = icmp ult i32 %low, 5
  br i1 %stay, label %left, label %tail
tail:
  %w = phi i32 [%x, %loop], [%r1, %right]
  %w1 = add i32 %w, 19
  %rest = urem i32 %w1, 7
  %again = icmp ult i32 %rest, 4
  br i1 %again, label %fork, label %latch
latch:
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %w1
}

; Jump tables lead into the cycle and back in it.
; expect i32 @tables(i32 0) = 5436
; expect i32 @tables(i32 1) = 391
; expect i32 @tables(i32 2) = 216
; expect i32 @tables(i32 3) = 201
; expect i32 @tables(i32 4) = 321
define i32 @tables(i32 %n) noinline {
entry:
  switch i32 %n, label %e [i32 0, label %a i32 1, label %b i32 2, label %c i32 3, label %d]
a:
  %a0 = phi i32 [10, %entry], [%e1, %e]
  %a1 = mul i32 %a0, 7
  br label %b
b:
  %b0 = phi i32 [20, %entry], [%a1, %a], [%e1, %e]
  %b1 = xor i32 %b0, 85
  br label %c
c:
  %c0 = phi i32 [30, %entry], [%b1, %b], [%e1, %e]
  %c1 = add i32 %c0, 13
  br label %d
d:
  %d0 = phi i32 [40, %entry], [%c1, %c], [%e1, %e]
  %d1 = mul i32 %d0, 5
  br label %e
e:
  %e0 = phi i32 [50, %entry], [%d1, %d]
  %e1 = add i32 %e0, 1
  %way = urem i32 %e1, 7
  switch i32 %way, label %done [i32 0, label %a i32 1, label %b i32 2, label %c i32 3, label %d]
done:
  ret i32 %e1
}
