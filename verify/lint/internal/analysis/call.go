package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Outcome is what a caller can know of a function and of its result. The zero value is nothing.
type Outcome struct {
	inert   bool    // it awaits no asynchronous work
	origins Origins // or 0 if the result is no address
	spread  spread
	follows int // one more than the number of the parameter that it is an offset from, or 0

	// ReadsThrough has a bit for each parameter that every call loads through. The user sets it.
	ReadsThrough uint16
	readsShared  int32 // one more than the index of a .shared variable that every call reads, or 0
}

// Outcome describes the function to its callers.
func (f *Func) Outcome() Outcome {
	const maxHelper = 32 // instructions; a longer function seldom gives a mere index
	o := Outcome{inert: f.Traits&(Asynchronous|Calls) == 0}
	for i := 0; o.inert && i < len(f.Accesses) && f.Graph.BlockOf[f.Accesses[i].Instr] == flow.Entry+1; i++ {
		if a := &f.Accesses[i]; a.Address.Origins.Spaces() == Shared && a.Reads && f.Guard(a.Instr) == None {
			o.readsShared = a.Address.Root + 1
			break
		}
	}
	store, value := f.resultValue()
	if value <= flow.Incoming {
		return o
	}
	if origins := f.facts[value].Origins; origins&Plain == 0 {
		o.origins = origins
	}
	if len(f.Code) > maxHelper || f.Traits&Calls != 0 {
		return o
	}
	if f.readsIndex() {
		o.spread = f.spreadOf(value)
	} else if store != None {
		if n, _, exact := f.BaseParameter(store, &f.Code[store].Operands[1]); exact {
			o.follows = n + 1
		}
	}
	return o
}

// SystemOutcome describes a function that the driver supplies, and knows nothing of any other, or of nil.
func SystemOutcome(f *verify.Function) Outcome {
	switch {
	case f == nil || f.Linkage != ".extern":
	case f.Name == "malloc":
		return Outcome{inert: true, origins: Global.Generic()}
	case f.Name == "free" || f.Name == "vprintf" || f.Name == "__assertfail":
		return Outcome{inert: true}
	}
	return Outcome{}
}

// resultValue returns the value of a scalar result, if it has only one, and the store of it. Either may be None.
func (f *Func) resultValue() (store, value int32) {
	if len(f.Results) != 1 || len(f.Results[0].Syntax.Dims) > 0 {
		return None, None
	}
	if registers := f.Results[0].Registers; len(registers) == 1 && f.Dominators.Rank[f.Graph.Exit()] != None {
		return None, f.SSA.Read(int32(len(f.Code)), registers[0])
	}
	store = None
	for _, e := range f.slots.events {
		if e.kind == stores && f.slots.list[e.slot].Role == verify.Result {
			if store != None || f.Ops[e.instr].Kind != Store {
				return None, None
			}
			store = e.instr
		}
	}
	if store == None {
		return None, None
	}
	return store, f.Value(store, &f.Code[store].Operands[1])
}

// calleeOutcome returns what is known of the function that an instruction calls.
func (f *Func) calleeOutcome(call int32) Outcome {
	if _, callee, _ := f.Code[call].Call(); callee.Kind == verify.Func && f.OutcomeOf != nil {
		return f.OutcomeOf(f.Program.Functions[callee.Index])
	}
	return Outcome{}
}

// readsIndex reports whether the function copies a special register that differs within a warp.
func (f *Func) readsIndex() bool {
	return slices.ContainsFunc(f.Instrs, func(i int32) bool {
		return f.Ops[i].Kind == Move && f.Code[i].Operands[1].Kind == verify.Special && f.shape.spread(isa.Special(f.Code[i].Operands[1].Index)).lanes != 0
	})
}

// returned gives the call whose result a load of a .param gets, or None, and what is known of that.
func (f *Func) returned(load int32) (call int32, o Outcome) {
	const maxDistance = 4
	source := &f.Code[load].Operands[1]
	if f.Traits&Calls == 0 || f.Ops[load].Space != isa.Param || source.Kind != verify.Var || f.Code[load].Vector > 0 {
		return None, o
	}
	for i := load - 1; i >= max(load-maxDistance, f.Graph.Blocks[f.Graph.BlockOf[load]].Start); i-- {
		if f.Ops[i].Kind != Call {
			continue
		}
		if results, _, _ := f.Code[i].Call(); len(results) == 1 && results[0].Kind == verify.Var && results[0].Index == source.Index {
			return i, f.calleeOutcome(i)
		}
	}
	return None, o
}

// followed returns the argument that the result of a call is an offset from, as Passed does.
func (f *Func) followed(call int32, o Outcome) (int32, *verify.Operand) {
	if call == None || o.follows == 0 {
		return None, nil
	}
	_, _, args := f.Code[call].Call()
	return f.Passed(call, &args[o.follows-1])
}

// Suppose makes the analyses take a parameter of a device function for the index of the thread.
func (f *Func) Suppose(param *verify.Variable) {
	f.supposed = param
	f.ready &^= spreadsReady | splitsReady | crowdsReady
}

func (f *Func) isSupposed(instr int32, o *verify.Operand) bool {
	switch {
	case f.supposed == nil:
		return false
	case o.Kind == verify.Reg:
		return slices.Contains(f.supposed.Registers, o.Index) && f.Value(instr, o) == flow.Incoming
	}
	return o.Kind == verify.Var && o.Index == f.supposed.Index && f.Ops[instr].Kind == Load
}

// IsIndex reports whether an operand differs within a warp as the index of the thread does, or its parity.
func (f *Func) IsIndex(instr int32, o *verify.Operand) bool {
	value := f.Value(instr, o)
	if value == None || f.facts[value].Stride() != 0 || !f.mayDiffer() {
		return false
	}
	lanes := f.spreadOf(value).lanes
	return (lanes == 1 || lanes%WarpSize == WarpSize-1) && f.SplitsWarp(instr, value)
}

// BaseParameter returns the number of the parameter that an operand adds an
// offset to, or None. If the offset is exact, nothing else goes into the operand.
func (f *Func) BaseParameter(instr int32, o *verify.Operand) (n int, offset int64, exact bool) {
	if f.Fact(instr, o).Origins != Plain {
		return None, 0, false
	}
	if sum, ok := f.sumOf(instr, o); ok {
		return f.baseOf(&sum)
	}
	return None, 0, false
}

// AccessedParameter is BaseParameter for the first time that an access is made. The parameter may have been through one cvta.
func (f *Func) AccessedParameter(a *Access) (n int, offset int64, exact bool) {
	if a.Address.Root == None {
		if sum, ok := f.Sum(a); ok {
			if sum = f.FirstTrip(a, &sum); sum.cvtas == 0 && a.Address.Origins == Plain || sum.cvtas == 1 && a.Address.Origins&Plain == 0 {
				return f.baseOf(&sum)
			}
		}
	}
	return None, 0, false
}

func (f *Func) baseOf(sum *Sum) (n int, offset int64, exact bool) {
	n = None
	for _, t := range sum.terms[:sum.count] {
		switch {
		case t.factor != 1:
		case n != None || t.name.kind != verify.Element || t.name.offset != 0:
			return None, 0, false // either may be the base
		default:
			n = slices.Index(f.Params, f.Program.Variables[t.name.index])
		}
	}
	return n, sum.Constant, n != None && sum.count == 1
}

// Passed returns the operand that holds the value of a scalar argument, and its
// instruction: the call itself, or a store just before it. The operand is nil if there is none.
func (f *Func) Passed(call int32, arg *verify.Operand) (int32, *verify.Operand) {
	if arg.Kind == verify.Var && len(f.Program.Variables[arg.Index].Syntax.Dims) > 0 {
		return None, nil
	}
	return f.PassedFirst(call, arg)
}

// PassedFirst is Passed, but takes the first field of a struct too, where a slice has its pointer.
func (f *Func) PassedFirst(call int32, arg *verify.Operand) (int32, *verify.Operand) {
	const maxDistance = 32
	if arg.Kind == verify.Reg {
		return call, arg
	}
	if arg.Kind != verify.Var {
		return None, nil
	}
	for i := call - 1; i >= max(call-maxDistance, f.Graph.Blocks[f.Graph.BlockOf[call]].Start); i-- {
		if operands := f.Code[i].Operands; f.Ops[i].Kind == Store && operands[0].Kind == verify.Var && operands[0].Index == arg.Index {
			switch isStruct := len(f.Program.Variables[arg.Index].Syntax.Dims) > 0; {
			case operands[0].Value == 0 && (!isStruct || int(f.Ops[i].bits) == f.Program.AddressBits):
				return i, &operands[1]
			case !isStruct: // it is stored in parts
				return None, nil
			}
		}
	}
	return None, nil
}
