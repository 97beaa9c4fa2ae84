package engine

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/mem"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Options are those of package cpu.
type Options struct {
	Threads           int
	Sanitize, Profile bool
	Trace             *Trace
}

// Machine is what the modules of one device share. Its launches run one after another.
type Machine struct {
	Options
	Memory mem.Table

	detector race.Detector
	busy     chan struct{} // full during a launch
	stripes  stripes
	heap     heap
}

// NewMachine returns a machine with no memory allocated.
func NewMachine(options Options) *Machine {
	return &Machine{Options: options, busy: make(chan struct{}, 1)}
}

// Module is a program whose variables have memory.
type Module struct {
	Program *verify.Program
	machine *Machine
	windows windows
	objects map[*verify.Variable]*mem.Object

	mutex   sync.Mutex
	kernels map[*verify.Function]*kernel
}

// Load allocates and initialises the variables of a program.
func (m *Machine) Load(p *verify.Program) (*Module, error) {
	module := &Module{
		Program: p, machine: m, windows: windowsFor(p.AddressBits),
		objects: map[*verify.Variable]*mem.Object{}, kernels: map[*verify.Function]*kernel{},
	}
	for _, v := range p.Variables {
		if err := module.allocate(v); err != nil {
			module.Close()
			return nil, err
		}
	}
	for v, object := range module.objects {
		for _, r := range v.Relocations {
			var word [8]byte
			binary.LittleEndian.PutUint64(word[:], module.relocated(r)>>r.Shift)
			copy(object.Data[r.Offset:], word[:r.Size])
		}
	}
	return module, nil
}

func (m *Module) allocate(v *verify.Variable) error {
	size := v.Size
	switch {
	case v.Role != verify.Ordinary:
		return nil
	case v.Type.IsOpaque() || v.Space == isa.Tex:
		size = 8
	case v.Space != isa.Global && v.Space != isa.Const, v.Linkage == ".extern":
		return nil
	}
	object, err := m.machine.Memory.Add("variable "+v.Name, v.Space, size)
	if err != nil {
		return err
	}
	m.objects[v] = object
	copy(object.Data, v.Init)
	if m.windows.narrow || v.Space == isa.Const {
		_, err = m.machine.Memory.Narrow(object)
	}
	return err
}

func (m *Module) relocated(r verify.Relocation) uint64 {
	if r.Function != nil {
		return functionAddress(slices.Index(m.Program.Functions, r.Function)) + uint64(r.Addend)
	}
	object := m.objects[r.Variable]
	if object == nil {
		return 0
	}
	address := m.addressOf(object) + uint64(r.Addend)
	if r.Generic {
		address += m.windows.start(object.Space)
	}
	return address
}

// addressOf returns the address of a variable within its space. Constant
// addresses always fit in 32 bits, because kernels may keep them so.
func (m *Module) addressOf(o *mem.Object) uint64 {
	if m.windows.narrow || o.Space == isa.Const {
		address, _ := m.machine.Memory.Narrow(o) // allocate has checked
		return address
	}
	return o.Base
}

// Object returns the memory of a variable, or nil if it has none on the device.
func (m *Module) Object(v *verify.Variable) *mem.Object { return m.objects[v] }

// Close frees the variables.
func (m *Module) Close() {
	for _, object := range m.objects {
		m.machine.Memory.Remove(object)
	}
}

func (m *Module) kernel(source *verify.Function) *kernel {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	k := m.kernels[source]
	if k == nil {
		k = compile(m, source)
		m.kernels[source] = k
	}
	return k
}
