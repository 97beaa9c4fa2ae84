; Single precision, which even the first targets have.

; expect float @fadd_float(float 16777216.0, float 1.0) = 16777216.0
; expect float @fadd_float(float -0.0, float 0.0) = 0.0
define float @fadd_float(float %x, float %y) {
  %r = fadd float %x, %y
  ret float %r
}

; expect float @frem_float(float 1048576.5, float 3.0) = 1.5
; expect float @frem_float(float -7.0, float 3.5) = -0.0
define float @frem_float(float %x, float %y) {
  %r = frem float %x, %y
  ret float %r
}

; expect float @fmuladd_float(float 3.0, float 0.5, float 1.0) = 2.5
define float @fmuladd_float(float %x, float %y, float %z) {
  %r = call float @llvm.fmuladd.f32(float %x, float %y, float %z)
  ret float %r
}

; expect float @round_float(float 2.5) = 3.0
; expect float @round_float(float 0x3FDFFFFFE0000000) = 0.0
define float @round_float(float %x) {
  %r = call float @llvm.round.f32(float %x)
  ret float %r
}

; expect float @roundeven_float(float 2.5) = 2.0
define float @roundeven_float(float %x) {
  %r = call float @llvm.roundeven.f32(float %x)
  ret float %r
}

; expect float @floor_float(float -0.5) = -1.0
define float @floor_float(float %x) {
  %r = call float @llvm.floor.f32(float %x)
  ret float %r
}

; expect float @minnum_float(float 0x7FF8000000000000, float 1.0) = 1.0
define float @minnum_float(float %x, float %y) {
  %r = call float @llvm.minnum.f32(float %x, float %y)
  ret float %r
}

; expect float @copysign_float(float 2.0, float -0.0) = -2.0
define float @copysign_float(float %x, float %y) {
  %r = call float @llvm.copysign.f32(float %x, float %y)
  ret float %r
}

; expect i8 @fptosi_float_i8(float -100.75) = -100
define i8 @fptosi_float_i8(float %x) {
  %r = fptosi float %x to i8
  ret i8 %r
}

; expect float @uitofp_i64_float(i64 -1) = 0x43F0000000000000
define float @uitofp_i64_float(i64 %x) {
  %r = uitofp i64 %x to float
  ret float %r
}

; expect float @sitofp_i1_float(i1 true) = -1.0
define float @sitofp_i1_float(i1 %x) {
  %r = sitofp i1 %x to float
  ret float %r
}

; expect i32 @saturate(float 0x4200000000000000) = 2147483647
; expect i32 @saturate(float 0x7FF8000000000000) = 0
define i32 @saturate(float %x) {
  %r = call i32 @llvm.fptosi.sat.i32.f32(float %x)
  ret i32 %r
}

; expect i32 @orderings(float 0x7FF8000000000000, float 1.0) = 2
; expect i32 @orderings(float 2.0, float 1.0) = 1
; expect i32 @orderings(float 1.0, float 1.0) = 0
define i32 @orderings(float %x, float %y) {
  %a = fcmp ult float %x, %y
  %b = fcmp one float %x, %y
  %c = select i1 %a, i32 2, i32 0
  %d = zext i1 %b to i32
  %r = or i32 %c, %d
  ret i32 %r
}

; The product rounds before the sum, since nothing allows them to fuse.
; expect float @unfused(float 4097.0, float -16785408.0) = 0.0
define float @unfused(float %x, float %y) {
  %p = fmul float %x, %x
  %r = fadd float %p, %y
  ret float %r
}

; Below sm_13 a double is computed as a float, but has its own bits wherever they can be seen.

; expect double @twice_double(double -1.625) = -3.25
; expect double @twice_double(double 0x3FF0000020000000) = 0x4000000020000000
; expect double @twice_double(double -0.0) = -0.0
; expect double @twice_double(double 0xFFF0000000000000) = 0xFFF0000000000000
define double @twice_double(double %x) {
  %r = fadd double %x, %x
  ret double %r
}

; expect float @bits_to_float(i64 4607182419068452864) = 1.0
; expect float @bits_to_float(i64 4607182419068452865) = 0x3FF0000020000000
; expect float @bits_to_float(i64 4607182419605323776) = 0x3FF0000040000000
; expect float @bits_to_float(i64 4611686018427387903) = 2.0
; expect float @bits_to_float(i64 9094988921128908188) = 0x7FF0000000000000
; expect float @bits_to_float(i64 1) = 0.0
define float @bits_to_float(i64 %bits) {
  %x = bitcast i64 %bits to double
  %r = fptrunc double %x to float
  ret float %r
}

; expect i1 @bits_are_nan(i64 9218868437227405313) = true
; expect i1 @bits_are_nan(i64 9218868437227405312) = false
define i1 @bits_are_nan(i64 %bits) {
  %x = bitcast i64 %bits to double
  %r = fcmp uno double %x, %x
  ret i1 %r
}

; expect double @copysign_double(double 2.5, double -1.0) = -2.5
define double @copysign_double(double %x, double %y) {
  %r = call double @llvm.copysign.f64(double %x, double %y)
  ret double %r
}
