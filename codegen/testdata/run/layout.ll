; An optimiser has turned some indices into offsets of bytes, which hold
; only while a pointer takes eight, whatever the size of an address.
; from sm_20
target triple = "nvptx64-nvidia-cuda"

@one = global i32 1
@pair = addrspace(1) global <2 x ptr> undef
@node = global {ptr, ptr, i32} {ptr null, ptr @one, i32 30}

; expect i32 @fields(i32 2) = 31
define i32 @fields(i32 %n) {
  %p = load ptr, ptr getelementptr (i8, ptr @node, i64 8)
  %x = load i32, ptr %p
  %at = getelementptr ptr, ptr @node, i32 %n
  %y = load i32, ptr %at
  %r = add i32 %x, %y
  ret i32 %r
}

; expect i32 @as_number(i64 16) = 31
define i32 @as_number(i64 %n) {
  %a = addrspacecast ptr addrspace(1) @pair to ptr
  store <2 x ptr> <ptr null, ptr @node>, ptr %a
  %old = cmpxchg ptr %a, ptr null, ptr @one monotonic monotonic
  %at = getelementptr i8, ptr %a, i64 8
  %address = load i64, ptr %at
  %sum = add i64 %address, %n
  %p = inttoptr i64 %sum to ptr
  %x = load i32, ptr %p
  %q = atomicrmw xchg ptr %a, ptr null monotonic
  %y = load i32, ptr %q
  %r = add i32 %x, %y
  ret i32 %r
}
