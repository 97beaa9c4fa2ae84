// Package bulk gives the meaning of the asynchronous copies that have no tensor
// map: cp.async.bulk, cp.reduce.async.bulk, st.async, red.async and st.bulk
// (manual, 9.7.9.25.4). Each is done at once.
package bulk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

const granule = 16

// Has reports whether Decode is the one to ask about an instruction.
func Has(m *isa.Mnemonic) bool {
	return m.Opcode == "st" || m.Opcode == "red" || m.Opcode == "cp" && !m.Has(".tensor")
}

// Decode returns the meaning of an instruction of p.
func Decode(p *verify.Program, in *verify.Instr) (*unit.Op, error) {
	op := &unit.Op{Lanes: 1}
	for _, o := range in.Operands {
		if o.Kind == verify.Vector {
			op.Sources = append(op.Sources, o.Elems...)
		} else {
			op.Sources = append(op.Sources, o)
		}
	}
	c, err := newCopier(p, in)
	switch {
	case in.Has(".ignore_oob"):
		op.Run = c.copyWithin
	case in.Opcode == "cp":
		op.Run = c.copy
	case in.Has(".bulk"):
		op.Run = c.zero
	default:
		op.Run = c.store
	}
	return op, err
}

type copier struct {
	to, from                      isa.Space
	element                       int
	combine                       alu.Func // nil unless it reduces
	signals, multicasts, isMasked bool
}

func newCopier(p *verify.Program, in *verify.Instr) (c *copier, err error) {
	c = &copier{signals: in.Has(".mbarrier::complete_tx::bytes"), multicasts: in.Has(".multicast::cluster"), isMasked: in.Has(".cp_mask")}
	spaces := append(slices.Clone(in.Spaces), isa.Generic, isa.Generic)
	c.to, c.from = spaces[0], spaces[1]
	if len(in.Types) > 0 {
		c.element = in.Types[0].Bytes()
	}
	operations := []string{".add", ".and", ".or", ".xor", ".inc", ".dec", ".min", ".max"}
	space := c.to
	if in.Opcode == "cp" && slices.Contains(in.Types, isa.F32) {
		space = isa.Shared // an H100 keeps subnormals, as atom does there, although the manual says that it flushes them
	}
	if i := slices.IndexFunc(operations, in.Has); i >= 0 {
		c.combine, err = alu.Atomic(p, operations[i], in.Types[0], space)
	}
	return c, err
}

// copy has the operands: target, source, size, and then perhaps an mbarrier, a mask of blocks or one of bytes.
func (c *copier) copy(src, _ [][]uint64, m unit.Machine) error {
	target, size := src[0][0], int(uint32(src[2][0]))
	if size%granule != 0 {
		return fmt.Errorf("a bulk copy moves a multiple of %d bytes, not %d", granule, size)
	}
	data, err := m.Access(0, c.from, src[1][0], size, granule, unit.Read)
	switch {
	case err != nil:
		return err
	case c.isMasked:
		return c.copyMasked(m, target, data, src[len(src)-1][0])
	case !c.signals:
		return c.deliver(m, target, data, granule, 0)
	case !c.multicasts:
		return c.deliver(m, target, data, granule, src[3][0])
	}
	for rank := range 16 {
		if src[4][0]>>rank&1 != 0 {
			err = errors.Join(err, c.deliver(m, m.InBlock(target, rank), data, granule, m.InBlock(src[3][0], rank)))
		}
	}
	return err
}

// copyWithin has the operands: target, source, size, the bytes not to read at each end, mbarrier.
// The manual leaves the target's ends open, and they are left alone.
func (c *copier) copyWithin(src, _ [][]uint64, m unit.Machine) error {
	size, left, right := int(uint32(src[2][0])), uint64(uint32(src[3][0])), uint64(uint32(src[4][0]))
	switch {
	case size%granule != 0 || max(left, right) >= granule:
		return fmt.Errorf("a bulk copy moves a multiple of %d bytes and ignores fewer at each end, not %d, %d and %d", granule, size, left, right)
	case src[1][0]%granule != 0:
		return unit.Fault{Code: exec.Misaligned, Message: fmt.Sprintf("the source of a bulk copy must be aligned to %d bytes", granule)}
	}
	target, err := m.Access(0, c.to, src[0][0], size, granule, unit.Write)
	if inside := size - int(left+right); err == nil && inside > 0 {
		var data []byte
		data, err = m.Access(0, c.from, src[1][0]+left, inside, 1, unit.Read)
		copy(target[left:], data)
	}
	if err != nil {
		return err
	}
	return m.Complete(0, src[5][0], size)
}

func (c *copier) copyMasked(m unit.Machine, target uint64, data []byte, mask uint64) (err error) {
	for i := 0; i < len(data) && err == nil; i++ {
		if mask>>(i%granule)&1 != 0 {
			err = c.deliver(m, target+uint64(i), data[i:i+1], 1, 0)
		}
	}
	return err
}

// store has the operands: target, values, mbarrier.
func (c *copier) store(src, _ [][]uint64, m unit.Machine) error {
	values := src[1:]
	if c.signals {
		values = values[:len(values)-1]
	}
	var data []byte
	for _, value := range values {
		data = binary.LittleEndian.AppendUint64(data, value[0])[:len(data)+c.element]
	}
	return c.deliver(m, src[0][0], data, len(data), src[len(src)-1][0])
}

// zero has the operands: target, size.
func (c *copier) zero(src, _ [][]uint64, m unit.Machine) error {
	const pastShared = 1 << 20
	return m.Store(0, c.to, src[0][0], make([]byte, min(src[1][0], pastShared)), 8)
}

func (c *copier) deliver(m unit.Machine, target uint64, data []byte, align int, mbarrier uint64) (err error) {
	if c.combine == nil {
		err = m.Store(0, c.to, target, data, align)
	}
	for at := 0; c.combine != nil && at < len(data) && err == nil; at += c.element {
		var word [8]byte
		copy(word[:], data[at:at+c.element])
		value := binary.LittleEndian.Uint64(word[:])
		err = m.Reduce(0, c.to, target+uint64(at), c.element, func(old uint64) uint64 { return c.combine(old, value, 0, 0) })
	}
	if err != nil || !c.signals {
		return err
	}
	return m.Complete(0, mbarrier, len(data))
}
