package gpu

import "unsafe"

// CopyAsync starts to copy *src, in global memory, to *dst, in shared memory. T
// takes 4, 8 or 16 bytes, and both addresses are multiples of that. *dst is
// undefined until [WaitCopies] has waited for the copy; other threads also need a
// [Barrier] after that. It needs sm_80.
func CopyAsync[T any](dst, src *T) {
	to, from := unsafe.Pointer(dst), unsafe.Pointer(src)
	switch unsafe.Sizeof(*dst) {
	case 4:
		copy4(sharedOffset(to), globalAddress(from))
	case 8:
		copy8(sharedOffset(to), globalAddress(from))
	case 16:
		copy16(sharedOffset(to), globalAddress(from))
	default:
		panic("gpu.CopyAsync: the element must take 4, 8 or 16 bytes")
	}
}

// CommitCopies closes a group: the copies that the calling thread started since the last.
//
//ptx:asm cp.async.commit_group;
func CommitCopies() { self().copies.commit() }

// WaitCopies waits until at most the newest so many of the calling thread's
// groups are unfinished. It takes a number above 3 as 3.
func WaitCopies(pending int) {
	switch {
	case pending <= 0:
		waitCopies(0)
	case pending == 1:
		waitCopies(1)
	case pending == 2:
		waitCopies(2)
	default:
		waitCopies(3)
	}
}

//ptx:asm cp.async.wait_group #pending;
func waitCopies(pending int32) { self().copies.wait(int(pending)) }

// These give addresses within a space, which may go nowhere but into inline PTX.

//ptx:builtin address shared
func sharedOffset(p unsafe.Pointer) unsafe.Pointer { return p }

//ptx:builtin address global
func globalAddress(p unsafe.Pointer) unsafe.Pointer { return p }

//ptx:asm cp.async.ca.shared.global [$dst], [$src], 4;
func copy4(dst, src unsafe.Pointer) { self().copies.start(dst, src, 4) }

//ptx:asm cp.async.ca.shared.global [$dst], [$src], 8;
func copy8(dst, src unsafe.Pointer) { self().copies.start(dst, src, 8) }

//ptx:asm cp.async.cg.shared.global [$dst], [$src], 16;
func copy16(dst, src unsafe.Pointer) { self().copies.start(dst, src, 16) }
