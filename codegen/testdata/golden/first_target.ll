; from sm_10
; No doubles, no generic addresses, parameters in registers, and debug lines.
target triple = "nvptx-nvidia-cuda"

define double @halved(double %x) noinline {
  %half = fmul double %x, 0.5
  ret double %half
}

define ptx_kernel void @scale(ptr %p) !dbg !1 {
  %x = load double, ptr %p, !dbg !2
  %y = call double @halved(double %x), !dbg !3
  store double %y, ptr %p, !dbg !3
  ret void
}

!0 = !DIFile(filename: "a \22b\22.cu", directory: "/src")
!1 = distinct !DISubprogram(name: "scale", file: !0, line: 3)
!2 = !DILocation(line: 4, column: 14, scope: !1)
!3 = !DILocation(line: 5, column: 8, scope: !1)
