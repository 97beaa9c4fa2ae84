package cuda

import (
	"errors"
	"runtime"
	"slices"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/emit"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda/internal/driver"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// The codes of diagnostics from loading a module.
const (
	JIT     diag.Code = "jit"     // a message of the driver's compiler
	Lowered diag.Code = "lowered" // the module was loaded at a lower .version
)

const (
	logBytes = 64 << 10

	// The driver's defaults are 1 KB of stack, which recursion soon overruns, and
	// 1 MB for printf, beyond which the oldest output is lost.
	stackBytes  = 16 << 10
	printfBytes = 64 << 20
)

// Module is a program loaded on a GPU.
type Module struct {
	loaded  *resource
	handle  driver.Handle
	program *verify.Program
	notes   diag.List
	prints  bool // it calls printf or assert
}

// Load implements exec.Device. The module is a *Module. If the driver's compiler
// refuses the program, the error is a diag.List.
func (d *Device) Load(program *verify.Program) (exec.Module, error) {
	if program.AddressBits != 64 {
		return nil, errors.New("GPU drivers no longer run modules with 32-bit addresses; the CPU does")
	}
	syntax, notes := textFor(program, d.info)
	if err := notes.Err(); err != nil {
		return nil, err
	}
	text := emit.Module(syntax)
	m := &Module{program: program, prints: program.Function("vprintf") != nil || program.Function("__assertfail") != nil}

	// The driver gets the logs' addresses as integers, which the collector cannot see.
	logs := make([]byte, 2*logBytes)
	var pinner runtime.Pinner
	pinner.Pin(&logs[0])
	defer pinner.Unpin()
	err := d.do(func() (err error) {
		d.raiseLimits(program)
		m.handle, err = d.api.LoadModule(string(text), logs[:logBytes], logs[logBytes:])
		return err
	})
	notes = append(notes, parseLog(program, text, driver.Text(logs[:logBytes])+"\n"+driver.Text(logs[logBytes:]))...)
	if err != nil {
		return nil, refusal(program, d.info, notes, err)
	}
	m.notes = notes
	m.loaded = d.track(func() error { return d.api.UnloadModule(m.handle) })
	return m, nil
}

// raiseLimits gives the program as much room as the GPU can spare.
func (d *Device) raiseLimits(program *verify.Program) {
	raise := func(limit, wanted int) {
		var now int
		if d.api.Call("cuCtxGetLimit", &now, limit) != nil {
			return
		}
		for wanted > now && d.api.Call("cuCtxSetLimit", limit, wanted) != nil {
			wanted /= 2
		}
	}
	if hasUnboundedStack(program) {
		raise(driver.LimitStack, stackBytes)
	}
	if program.Function("vprintf") != nil {
		raise(driver.LimitPrintf, printfBytes)
	}
}

// hasUnboundedStack reports whether the driver cannot work out the stack's size:
// there is an alloca, an indirect call or a cycle of calls.
func hasUnboundedStack(program *verify.Program) bool {
	callers := make([]int, len(program.Functions))
	callees := make([][]int32, len(program.Functions))
	for i, f := range program.Functions {
		for _, in := range f.Code {
			if in.Opcode == "alloca" {
				return true
			}
			if in.Opcode != "call" {
				continue
			}
			at := slices.IndexFunc(in.Operands, func(o verify.Operand) bool { return o.Kind == verify.Func })
			if at < 0 {
				return true
			}
			callee := in.Operands[at].Index
			callees[i] = append(callees[i], callee)
			callers[callee]++
		}
	}
	// Peel off functions that nothing calls. Only a cycle leaves any behind.
	var peeled []int32
	for i, count := range callers {
		if count == 0 {
			peeled = append(peeled, int32(i))
		}
	}
	for next := 0; next < len(peeled); next++ {
		for _, callee := range callees[peeled[next]] {
			if callers[callee]--; callers[callee] == 0 {
				peeled = append(peeled, callee)
			}
		}
	}
	return len(peeled) < len(callers)
}

// Diagnostics returns the warnings of the driver's compiler, and a note if the version was lowered.
func (m *Module) Diagnostics() diag.List { return m.notes }

// Program implements exec.Module.
func (m *Module) Program() *verify.Program { return m.program }

// Close implements exec.Module.
func (m *Module) Close() error { return m.loaded.Free() }

// Variable implements exec.Module.
func (m *Module) Variable(name string) (exec.Buffer, error) {
	if _, err := exec.FindVariable(m.program, name, isa.NoType); err != nil {
		return nil, err
	}
	b := &buffer{owner: m.loaded, borrowed: true}
	err := m.loaded.do(func() (err error) {
		b.address, b.size, err = m.loaded.device.api.Global(m.handle, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}
