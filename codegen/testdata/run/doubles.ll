; Doubles, and what older targets compute through them.
; from sm_13

; expect double @fdiv_double(double 1.0, double 3.0) = 0x3FD5555555555555
define double @fdiv_double(double %x, double %y) {
  %r = fdiv double %x, %y
  ret double %r
}

; expect float @fdiv_float(float 1.0, float 3.0) = 0x3FD5555560000000
define float @fdiv_float(float %x, float %y) {
  %r = fdiv float %x, %y
  ret float %r
}

; expect float @sqrt_float(float 2.0) = 0x3FF6A09E60000000
define float @sqrt_float(float %x) {
  %r = call float @llvm.sqrt.f32(float %x)
  ret float %r
}

; expect float @fma_float(float 4097.0, float 4097.0, float -16785408.0) = 1.0
define float @fma_float(float %x, float %y, float %z) {
  %r = call float @llvm.fma.f32(float %x, float %y, float %z)
  ret float %r
}

; expect double @frem_double(double 1.0e300, double 7.0) = 1.0
define double @frem_double(double %x, double %y) {
  %r = frem double %x, %y
  ret double %r
}

; expect double @maximum_double(double -0.0, double 0.0) = 0.0
define double @maximum_double(double %x, double %y) {
  %r = call double @llvm.maximum.f64(double %x, double %y)
  ret double %r
}

; expect float @uitofp_i128_float(i128 1267650675786093127411026624513) = 0x4630000020000000
; expect float @uitofp_i128_float(i128 1267650675786093127411026624512) = 0x4630000000000000
define float @uitofp_i128_float(i128 %x) {
  %r = uitofp i128 %x to float
  ret float %r
}

; expect double @sitofp_i128_double(i128 -1512366075204170947332355369683137040) = 0xC7723456789ABCDF
define double @sitofp_i128_double(i128 %x) {
  %r = sitofp i128 %x to double
  ret double %r
}

; expect i128 @fptosi_double_i128(double -1.0e30) = -1000000000000000019884624838656
define i128 @fptosi_double_i128(double %x) {
  %r = fptosi double %x to i128
  ret i128 %r
}

; expect float @fptrunc_double_float(double 0.1) = 0x3FB99999A0000000
define float @fptrunc_double_float(double %x) {
  %r = fptrunc double %x to float
  ret float %r
}

; expect double @scale(double 1.5, i32 -1074) = 0x0000000000000002
; expect double @scale(double 1.5, i32 3000) = 0x7FF0000000000000
define double @scale(double %x, i32 %n) {
  %r = call double @llvm.ldexp.f64.i32(double %x, i32 %n)
  ret double %r
}

; expect double @power(double 2.0, i32 -3) = 0.125
; expect double @power(double 3.0, i32 5) = 243.0
define double @power(double %x, i32 %n) {
  %r = call double @llvm.powi.f64.i32(double %x, i32 %n)
  ret double %r
}
