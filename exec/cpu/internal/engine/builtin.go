package engine

import (
	"io"
	"math"
	"strings"
	"sync/atomic"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/printf"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// heapSize is how much kernels may hold from malloc at once. Hardware gives 8 MB unless asked for more.
const heapSize = 256 << 20

type heap struct{ used atomic.Int64 }

// service is one thread's call of a function that the driver provides.
type service struct {
	*block
	op        *op
	lane      int
	access    access
	arguments uint64 // of vprintf: the address of the next
}

// builtin decodes a call of a function that the module only declares.
func (d *decoder) builtin(c *call) {
	var serve func(*service) uint64
	switch name, count := c.target.Name, len(c.args); {
	case name == "vprintf" && count == 2:
		serve, d.prints = (*service).vprintf, true
	case name == "malloc" && count == 1:
		serve = (*service).malloc
	case name == "free" && count == 1:
		serve = (*service).free
	case name == "__assertfail" && count == 5:
		serve = (*service).assertFail
	default:
		d.unsupported("%s is declared but not defined in this module", name)
	}
	a := access{mask: math.MaxUint64 >> (64 - d.Program.AddressBits), instr: d.in, site: d.site()}
	d.emit(op{in: c.args, out: c.results, run: func(b *block, o *op) {
		s := service{block: b, op: o, access: a}
		for s.lane = range b.active.All() {
			if result := serve(&s); len(o.out) > 0 {
				b.open(o.d).Put(s.lane, result)
			}
		}
	}})
}

func (s *service) argument(i int) uint64 { return s.at(s.op.in[i], s.lane) & s.access.mask }

func (s *service) load(address uint64, size int) uint64 {
	s.access.size, s.access.align = size, size
	data := s.checkedBytes(&s.access, s.lane, address)
	if s.watch != nil {
		poisoned, at := s.poisoned()
		if at += int(s.place.offset); s.place.object == nil {
			at = s.localIndex(s.place.start+s.place.offset, s.lane)
		}
		s.blame(poisoned.load(at, size), s.op.instr)
	}
	return readWord(data) & lowBits(8*size)
}

func (s *service) Next(size int) uint64 {
	address := alignUp(s.arguments, uint64(size))
	s.arguments = address + uint64(size)
	return s.load(address, size)
}

func (s *service) Text(address uint64, limit int) string {
	var text []byte
	for ; len(text) != limit; address++ {
		c := byte(s.load(address, 1))
		if c == 0 {
			break
		}
		text = append(text, c)
	}
	return string(text)
}

func (s *service) vprintf() uint64 {
	if s.argument(0) == 0 {
		return math.MaxUint64
	}
	s.arguments = s.argument(1)
	text, count := printf.Format(s.Text(s.argument(0), -1), s, s.kernel.Program.AddressBits/8)
	if s.request.Stdout != nil {
		if _, err := io.WriteString(s.request.Stdout, text); err != nil {
			panic(&fault{err: err})
		}
	}
	return uint64(count)
}

func (s *service) malloc() uint64 {
	m, size := s.machine, int64(min(s.argument(0), heapSize+1))
	if m.heap.used.Add(heapCost(size)) <= heapSize {
		if object, err := m.Memory.Add("memory from malloc", isa.Global, size); err == nil {
			object.Heap, object.Unwritten = true, true
			if address, err := s.kernel.pointerTo(object); err == nil {
				return address
			}
			m.Memory.Remove(object)
		}
	}
	m.heap.used.Add(-heapCost(size))
	return 0
}

func heapCost(size int64) int64 { return size + 512 }

func (s *service) free() uint64 {
	address, p := s.argument(0), &s.place
	if address == 0 {
		return 0
	}
	if !s.find(isa.Global, address) || !p.object.Heap || p.offset != 0 || !s.machine.Memory.Remove(p.object) {
		s.fail(s.op.instr, s.lane, exec.OutOfBounds, "free of %#x, which malloc did not return or which is already freed", address)
	}
	s.machine.heap.used.Add(-heapCost(int64(p.size)))
	return 0
}

func (s *service) assertFail() uint64 {
	text := func(i int) string {
		if s.argument(i) == 0 {
			return ""
		}
		return s.Text(s.argument(i), -1)
	}
	message := "assertion failed: " + text(0)
	if strings.HasPrefix(text(0), "panic: ") { // a Go kernel's says what it is
		message = text(0)
	} else if function := text(3); function != "" {
		message += ", in " + function
	}
	d := s.diagnose(s.op.instr, s.lane, exec.Trap, message)
	if file, line := text(1), int(int32(s.argument(2))); file != "" && line > 0 {
		d.Origin = diag.Position{File: file, Line: line}
	}
	panic(&fault{diagnostic: d})
}
