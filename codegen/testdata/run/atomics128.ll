; Atomic operations on 128 bits.
; from sm_90

@global = addrspace(1) global i128 0
@shared = internal addrspace(3) global i128 undef

; expect i128 @add_i128(i128 18446744073709551615, i128 1) = 18446744073709551616
define i128 @add_i128(i128 %x, i128 %y) {
  store i128 %x, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  %old = atomicrmw add ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0), i128 %y seq_cst
  %r = load i128, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  ret i128 %r
}

; expect i128 @xchg_i128(i128 1, i128 -2) = -2
define i128 @xchg_i128(i128 %x, i128 %y) {
  store i128 %x, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 0)
  %old = atomicrmw xchg ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 0), i128 %y monotonic
  %r = load i128, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 0)
  ret i128 %r
}

; expect i128 @round_trip(i128 1512366075204170947332355369683137040) = 1512366075204170947332355369683137040
define i128 @round_trip(i128 %x) {
  store atomic i128 %x, ptr addrspace(1) @global seq_cst, align 16
  %r = load atomic i128, ptr addrspace(1) @global acquire, align 16
  ret i128 %r
}
