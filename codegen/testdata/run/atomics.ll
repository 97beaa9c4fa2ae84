; Atomic operations, of which older targets have few.
; from sm_13

@global = addrspace(1) global i128 0
@shared = internal addrspace(3) global i128 undef

; expect i8 @add_i8(i8 -1, i8 2) = 1
define i8 @add_i8(i8 %x, i8 %y) {
  store i8 %x, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 3)
  %old = atomicrmw add ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 3), i8 %y monotonic
  %r = load i8, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 3)
  ret i8 %r
}

; expect i16 @min_i16(i16 5, i16 -5) = -5
define i16 @min_i16(i16 %x, i16 %y) {
  store i16 %x, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 2)
  %old = atomicrmw min ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 2), i16 %y seq_cst
  %r = load i16, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 2)
  ret i16 %r
}

; expect i32 @nand_i32(i32 12, i32 10) = -9
define i32 @nand_i32(i32 %x, i32 %y) {
  store i32 %x, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  %old = atomicrmw nand ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0), i32 %y syncscope("block") acq_rel
  %r = load i32, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  ret i32 %r
}

; expect i32 @sub_i32(i32 1, i32 3) = -2
define i32 @sub_i32(i32 %x, i32 %y) {
  store i32 %x, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 0)
  %old = atomicrmw sub ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 0), i32 %y release
  %r = load i32, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 0)
  ret i32 %r
}

; expect i64 @umax_i64(i64 1, i64 -1) = -1
define i64 @umax_i64(i64 %x, i64 %y) {
  store i64 %x, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  %old = atomicrmw umax ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0), i64 %y syncscope("device") acquire
  %r = load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  ret i64 %r
}

; expect float @fadd_float(float 1.5, float 2.0) = 3.5
define float @fadd_float(float %x, float %y) {
  store float %x, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 0)
  %old = atomicrmw fadd ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 0), float %y monotonic
  %r = load float, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @shared, i32 0)
  ret float %r
}

; expect double @fmax_double(double 1.5, double 2.0) = 2.0
define double @fmax_double(double %x, double %y) {
  store double %x, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  %old = atomicrmw fmax ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0), double %y seq_cst
  %r = load double, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  ret double %r
}

; expect half @fadd_half(half 0xH3C00, half 0xH4000) = 0xH4200
define half @fadd_half(half %x, half %y) {
  store half %x, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 2)
  %old = atomicrmw fadd ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 2), half %y monotonic
  %r = load half, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 2)
  ret half %r
}

; expect i32 @uinc_wrap_i32(i32 3, i32 3) = 0
; expect i32 @uinc_wrap_i32(i32 2, i32 3) = 3
define i32 @uinc_wrap_i32(i32 %x, i32 %y) {
  store i32 %x, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  %old = atomicrmw uinc_wrap ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0), i32 %y monotonic
  %r = load i32, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  ret i32 %r
}

; expect i64 @udec_wrap_i64(i64 0, i64 9) = 9
define i64 @udec_wrap_i64(i64 %x, i64 %y) {
  store i64 %x, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  %old = atomicrmw udec_wrap ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0), i64 %y monotonic
  %r = load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  ret i64 %r
}

; expect i32 @usub_sat_i32(i32 2, i32 3) = 0
define i32 @usub_sat_i32(i32 %x, i32 %y) {
  store i32 %x, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  %old = atomicrmw usub_sat ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0), i32 %y monotonic
  %r = load i32, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @global, i32 0)
  ret i32 %r
}

; expect i8 @exchange(i8 5) = 9
; expect i8 @exchange(i8 6) = 5
define i8 @exchange(i8 %guess) {
  store atomic i8 5, ptr addrspace(1) @global release, align 1
  fence acquire
  %old = cmpxchg ptr addrspace(1) @global, i8 %guess, i8 9 acq_rel acquire
  %r = load atomic i8, ptr addrspace(1) @global seq_cst, align 1
  ret i8 %r
}
