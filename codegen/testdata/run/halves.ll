; half and bfloat, with the arithmetic of the target or without.
; from sm_13

; expect half @fadd_half(half 0xH6800, half 0xH3C00) = 0xH6800
; expect half @fadd_half(half 0xH7BFF, half 0xH7BFF) = 0xH7C00
define half @fadd_half(half %x, half %y) {
  %r = fadd half %x, %y
  ret half %r
}

; expect half @fdiv_half(half 0xH3C00, half 0xH4200) = 0xH3555
define half @fdiv_half(half %x, half %y) {
  %r = fdiv half %x, %y
  ret half %r
}

; expect bfloat @fmul_bfloat(bfloat 0xR3F81, bfloat 0xR4049) = 0xR404B
define bfloat @fmul_bfloat(bfloat %x, bfloat %y) {
  %r = fmul bfloat %x, %y
  ret bfloat %r
}

; expect bfloat @fsub_bfloat(bfloat 0xR3F80, bfloat 0xR3F80) = 0xR0000
define bfloat @fsub_bfloat(bfloat %x, bfloat %y) {
  %r = fsub bfloat %x, %y
  ret bfloat %r
}

; expect half @maxnum_half(half 0xH7E00, half 0xHC000) = 0xHC000
define half @maxnum_half(half %x, half %y) {
  %r = call half @llvm.maxnum.f16(half %x, half %y)
  ret half %r
}

; expect bfloat @fptrunc_float_bfloat(float 0x3FF0100000000000) = 0xR3F80
; expect bfloat @fptrunc_float_bfloat(float 0x3FF0300000000000) = 0xR3F82
define bfloat @fptrunc_float_bfloat(float %x) {
  %r = fptrunc float %x to bfloat
  ret bfloat %r
}

; expect half @fptrunc_double_half(double 0x3FF0020000000001) = 0xH3C01
define half @fptrunc_double_half(double %x) {
  %r = fptrunc double %x to half
  ret half %r
}

; expect bfloat @sitofp_i32_bfloat(i32 16842753) = 0xR4B81
define bfloat @sitofp_i32_bfloat(i32 %x) {
  %r = sitofp i32 %x to bfloat
  ret bfloat %r
}

; expect i16 @fptoui_half_i16(half 0xH7BFF) = -32
define i16 @fptoui_half_i16(half %x) {
  %r = fptoui half %x to i16
  ret i16 %r
}

; expect <2 x half> @pair(<2 x half> <half 2.0, half -3.0>, <2 x half> <half 0.5, half 4.0>) = <half 0xH3C00, half 0xHCA00>
define <2 x half> @pair(<2 x half> %x, <2 x half> %y) {
  %r = fmul <2 x half> %x, %y
  ret <2 x half> %r
}

; expect <2 x half> @copysign_pair(<2 x half> <half 1.5, half -2.0>, <2 x half> <half -0.0, half 3.0>) = <half -1.5, half 2.0>
define <2 x half> @copysign_pair(<2 x half> %x, <2 x half> %y) {
  %r = call <2 x half> @llvm.copysign.v2f16(<2 x half> %x, <2 x half> %y)
  ret <2 x half> %r
}
