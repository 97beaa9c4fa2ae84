; from sm_90
; Both forms of annotation give the same directives.

define void @as_metadata(ptr byval([4 x i32]) align 4 %constant) {
  call void @read(ptr %constant)
  ret void
}

define ptx_kernel void @as_attributes(ptr byval([4 x i32]) align 16 "nvvm.grid_constant" %constant) #0 {
  call void @read(ptr %constant)
  ret void
}

define ptx_kernel void @in_clusters() "nvvm.reqntid"="64,2" "nvvm.cluster_dim"="2" "nvvm.blocksareclusters" {
  ret void
}

define ptx_kernel void @any_cluster() "nvvm.maxclusterrank"="4" {
  ret void
}

declare void @read(ptr)

attributes #0 = { "nvvm.maxntid"="128" "nvvm.minctasm"="2" "nvvm.maxnreg"="40" "nvvm.cluster_dim"="2,2" }

!nvvm.annotations = !{!0, !1}
!0 = !{ptr @as_metadata, !"kernel", i32 1, !"maxntidx", i32 128, !"minctasm", i32 2, !"maxnreg", i32 40, !"align", i32 65552}
!1 = !{ptr @as_metadata, !"cluster_dim_x", i32 2, !"cluster_dim_y", i32 2, !"grid_constant", !{i32 1}}
