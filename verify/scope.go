package verify

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// symbol is a declared name, or the whole of a range such as %r<100>.
type symbol struct {
	name   string
	at     ast.Span
	kind   OperandKind // Reg, Var, Func, Label, Prototype, BranchTable or CallTable
	typ    isa.Type    // of a register
	lanes  uint8       // of a register: 1 unless it is a vector
	ranged bool
	depth  int32  // of its block; the module's is 0
	index  int32  // as Operand.Index, or none for a register that is not used yet
	hash   uint32 // of the name, unless it is a range
	next   int32  // the symbol before it in its bucket, plus one

	syntax  *ast.Var
	targets *[]*Function // of a table that has been called through
	family  *family      // if it is a range, or a range could hide it or clash with it

	// A range gives each member an index when it is first used. They are kept
	// plus one, in dense if the text pays for that much, and otherwise in sparse.
	count   uint32
	dense   []int32
	sparse  map[uint32]int32
	pattern *Variable // what the members of a range of variables are like
}

const none = -1

// family holds the visible symbols that share a prefix, innermost last.
type family struct {
	prefix  string
	key     uint64 // shortKey(prefix)
	ranges  []int32
	singles []int32 // declared by their whole names, such as %r7
}

// scopes is the stack of visible names. All blocks share one hash table, whose
// chains are stacks too: the innermost name comes first, and leaving a block pops it.
type scopes struct {
	symbols  []symbol
	buckets  []int32 // the last symbol in each, plus one
	seed     maphash.Seed
	families map[string]*family
	recent   [64]*family // spares numbered registers a look-up in families
	depth    int32

	longestRange int // the longest prefix that any range has had

	slots      []int32 // from which symbol.dense is cut
	slotBudget int
}

func newScopes() scopes {
	return scopes{buckets: make([]int32, 64), seed: maphash.MakeSeed(), families: map[string]*family{}}
}

// splitNumber splits "%r12" into "%r" and 12. As ptxas does, it takes all the
// digits, so no name belongs to a range whose prefix ends in one.
func splitNumber(name string) (prefix string, number uint32, ok bool) {
	end, scale, value := len(name), uint64(1), uint64(0)
	for end > 1 && name[end-1]-'0' <= 9 {
		end--
		value = min(value+scale*uint64(name[end]-'0'), math.MaxUint32)
		scale = min(scale*10, math.MaxUint32)
	}
	return name[:end], uint32(value), end < len(name)
}

// shortName is how many bytes fit in a word.
const shortName = 8

// shortKey packs a name into a word, its first byte lowest. It is 0 for one that does not fit.
func shortKey(name string) uint64 {
	switch n := uint(len(name)); {
	case n > shortName || n == 0:
		return 0
	case n < 4:
		return uint64(name[0]) | uint64(name[n/2])<<(n/2*8) | uint64(name[n-1])<<((n-1)*8)
	default:
		return firstFour(name) | firstFour(name[n-4:])<<((n-4)*8)
	}
}

// splitShort is splitNumber for a name of the given length as its shortKey. It has no branch,
// since no processor can foresee how many digits the next register has.
func splitShort(key uint64, length int) (prefix uint64, number uint32, ok bool) {
	const ones = 0x0101010101010101
	digits := key<<(uint(shortName-length)*8&63) ^ '0'*ones // the last is highest
	others := (digits&(0x7F*ones) + (0x7F-9)*ones | digits) & (0x80 * ones)
	width := uint(bits.LeadingZeros64(others)) & 56
	digits &^= math.MaxUint64 >> width
	digits = digits * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	digits = digits * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return key & (math.MaxUint64 >> ((64 + width - uint(length)*8) & 63)), uint32(digits * (10000<<32 + 1) >> 32), width != 0
}

func (s *scopes) recentFamily(key uint64) **family { return &s.recent[key*0x9e3779b97f4a7c15>>58] }

func (s *scopes) family(prefix string, create bool) *family {
	key := shortKey(prefix)
	recent := s.recentFamily(key)
	if f := *recent; f != nil && f.key == key && (key != 0 || f.prefix == prefix) {
		return f
	}
	f := s.families[prefix]
	if f == nil {
		if !create {
			return nil
		}
		f = &family{prefix: prefix, key: key}
		s.families[prefix] = f
	}
	*recent = f
	return f
}

// recentRange is lookup for a short name in a dense range that was met lately, and
// that nothing can hide. For any other name it returns nil.
func (s *scopes) recentRange(name string) (found *symbol, member uint32) {
	if len(name) > shortName {
		return nil, 0
	}
	key, member, numbered := splitShort(shortKey(name), len(name))
	f := *s.recentFamily(key)
	if !numbered || f == nil || f.key != key || len(f.ranges) == 0 || len(f.singles) != 0 {
		return nil, 0
	}
	if found = &s.symbols[f.ranges[len(f.ranges)-1]]; int(member) >= len(found.dense) {
		return nil, 0
	}
	return found, member
}

// lookup returns the innermost symbol for name, or nil, and which member it is
// if that is a range. The pointer holds until the next declaration.
func (s *scopes) lookup(name string) (found *symbol, member uint32) {
	hash := s.hash(name)
	for i := *s.bucket(hash); i != 0 && found == nil; i = s.symbols[i-1].next {
		if sym := &s.symbols[i-1]; sym.hash == hash && sym.name == name {
			found = sym
		}
	}
	if found != nil && found.depth == s.depth {
		return found, 0
	}
	prefix, member, numbered := splitNumber(name)
	if !numbered || len(prefix) > s.longestRange {
		return found, 0
	}
	if f := s.family(prefix, false); f != nil {
		for _, i := range slices.Backward(f.ranges) {
			if r := &s.symbols[i]; member < r.count && (found == nil || r.depth > found.depth) {
				return r, member
			}
		}
	}
	return found, 0
}

func (s *scopes) hash(name string) uint32 { return uint32(maphash.String(s.seed, name)) }

func (s *scopes) bucket(hash uint32) *int32 { return &s.buckets[hash&uint32(len(s.buckets)-1)] }

// link puts a single name at the head of its chain.
func (s *scopes) link(id int) {
	sym := &s.symbols[id]
	head := s.bucket(sym.hash)
	sym.next, *head = *head, int32(id+1)
}

// local returns the symbol that the current block has for name, or nil.
func (s *scopes) local(name string) *symbol {
	if found, _ := s.lookup(name); found != nil && found.depth == s.depth {
		return found
	}
	return nil
}

// add declares a single name in the current block.
func (s *scopes) add(sym symbol) {
	id := len(s.symbols)
	sym.depth, sym.hash = s.depth, s.hash(sym.name)
	// A label never clashes with a range, and only recentRange needs to know that one hides a member.
	if prefix, _, ok := splitNumber(sym.name); ok && (sym.kind != Label || len(sym.name) <= shortName) {
		sym.family = s.family(prefix, true)
		sym.family.singles = append(sym.family.singles, int32(id))
	}
	s.makeRoom(1)
	s.symbols = append(s.symbols, sym)
	s.link(id)
}

// makeRoom lets n more symbols be added.
func (s *scopes) makeRoom(n int) {
	total := len(s.symbols) + n
	if total > cap(s.symbols) {
		s.symbols = slices.Grow(s.symbols, max(n, len(s.symbols))) // append would grow it by only a quarter
	}
	if total > len(s.buckets) {
		s.buckets = make([]int32, 2<<bits.Len(uint(total)))
		for i := range s.symbols {
			if !s.symbols[i].ranged {
				s.link(i)
			}
		}
	}
}

// addRange declares a range in the current block, and returns a symbol there that it overlaps, or nil.
func (s *scopes) addRange(sym symbol) (overlap *symbol) {
	f := s.family(sym.name, true)
	s.longestRange = max(s.longestRange, len(sym.name))
	if n := len(f.ranges); n > 0 && s.symbols[f.ranges[n-1]].depth == s.depth {
		if overlap = &s.symbols[f.ranges[n-1]]; sym.count <= overlap.count {
			return overlap
		}
	}
	for i := len(f.singles) - 1; i >= 0 && overlap == nil && s.symbols[f.singles[i]].depth == s.depth; i-- {
		single := &s.symbols[f.singles[i]]
		if _, number, _ := splitNumber(single.name); number < sym.count && single.kind != Label {
			overlap = single
		}
	}
	sym.depth, sym.family, sym.ranged = s.depth, f, true
	if int(sym.count) <= s.slotBudget {
		s.slotBudget -= int(sym.count)
		start := len(s.slots)
		s.slots = append(s.slots, make([]int32, sym.count)...)
		sym.dense = s.slots[start:]
	}
	f.ranges = append(f.ranges, int32(len(s.symbols)))
	s.symbols = append(s.symbols, sym)
	return overlap
}

// indexOf returns the index of a symbol or of a member of a range, or none.
func (sym *symbol) indexOf(member uint32) int32 {
	switch {
	case sym.dense != nil:
		return sym.dense[member] - 1
	case sym.ranged:
		return sym.sparse[member] - 1
	}
	return sym.index
}

func (sym *symbol) setIndex(member uint32, index int32) {
	switch {
	case sym.dense != nil:
		sym.dense[member] = index + 1
	case !sym.ranged:
		sym.index = index
	case sym.sparse == nil:
		sym.sparse = map[uint32]int32{member: index + 1}
	default:
		sym.sparse[member] = index + 1
	}
}

// enter opens a block, and returns what leave needs.
func (s *scopes) enter() (mark int) {
	s.depth++
	return len(s.symbols)
}

func (s *scopes) leave(mark int) {
	for i := len(s.symbols) - 1; i >= mark; i-- {
		sym := &s.symbols[i]
		switch f := sym.family; {
		case sym.ranged:
			f.ranges = f.ranges[:len(f.ranges)-1]
			continue
		case f != nil:
			f.singles = f.singles[:len(f.singles)-1]
		}
		*s.bucket(sym.hash) = sym.next
	}
	s.symbols = s.symbols[:mark]
	s.depth--
}

// what names the kind of a symbol for a message.
func (sym *symbol) what() string {
	switch sym.kind {
	case Reg:
		return "a " + sym.typ.String() + " register"
	case Var:
		return "a variable"
	case Func:
		return "a function"
	case Prototype:
		return "a .callprototype"
	case BranchTable:
		return "a .branchtargets list"
	case CallTable:
		return "a .calltargets list"
	}
	return "a label"
}

// declare adds a single name, and reports it if the block has it already.
func (c *checker) declare(sym symbol) {
	// ptxas lets a label have the name of a member of a range.
	if old := c.local(sym.name); old != nil && (!old.ranged || sym.kind != Label) {
		c.duplicate(sym.name, sym.at, old)
		if !old.ranged {
			old.typ = isa.NoType // uses may mean either, so none is held to a type
			if sym.kind == old.kind {
				return
			}
		}
	}
	c.add(sym)
}

func (c *checker) duplicate(name string, at ast.Span, old *symbol) {
	c.errorf(at, codeDuplicate, "%s is declared twice in one scope", name).see(old.at, "first declared here")
}
