package driver

import (
	"sync"
	"unsafe"
)

// streamsInUse is held while C's streams are redirected: a process has only one pair.
var streamsInUse sync.Mutex

// Capture holds what the driver prints for a kernel's printf and assert.
//
// The driver writes to C's stdout and stderr. In glibc those are variables, so
// they can be pointed elsewhere without touching what Go code prints. Where
// they are not, as on Windows, the text goes to the process's own streams.
type Capture struct{ stdout, stderr redirection }

type redirection struct{ variable, original, file uintptr }

// StartCapture redirects both streams until Stop. It waits for another Capture to stop.
func StartCapture() *Capture {
	streamsInUse.Lock()
	return &Capture{redirect("stdout"), redirect("stderr")}
}

// Stop restores the streams and returns what was written to them. The driver
// must have returned, unless abandon is set: then the files stay open for it.
func (c *Capture) Stop(abandon bool) (stdout, stderr []byte) {
	defer streamsInUse.Unlock()
	return c.stdout.restore(abandon), c.stderr.restore(abandon)
}

func libc(name string, args ...any) uintptr { return call(findSymbol(0, name), args...) }

func redirect(stream string) redirection {
	r := redirection{variable: findSymbol(0, stream)}
	if r.variable != 0 {
		r.file = libc("tmpfile")
	}
	if r.file != 0 {
		libc("memcpy", &r.original, r.variable, unsafe.Sizeof(r.file))
		libc("memcpy", r.variable, &r.file, unsafe.Sizeof(r.file))
	}
	return r
}

func (r redirection) restore(abandon bool) []byte {
	if r.file == 0 {
		return nil
	}
	libc("memcpy", r.variable, &r.original, unsafe.Sizeof(r.file))
	if abandon {
		return nil
	}
	defer libc("fclose", r.file)
	text := make([]byte, max(int(libc("ftell", r.file)), 0))
	libc("rewind", r.file)
	return text[:libc("fread", text, 1, len(text), r.file)]
}
