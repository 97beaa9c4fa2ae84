package isa

// Space is a state space.
type Space uint8

// The state spaces. ".shared::cta" is Shared, and ".param::entry" and
// ".param::func" are Param.
const (
	Generic Space = iota // no space is named
	Reg
	SReg
	Const
	Global
	Local
	Param
	Shared
	SharedCluster
	Tex
)

var spaceNames = [...]string{"generic", ".reg", ".sreg", ".const", ".global", ".local", ".param", ".shared", ".shared::cluster", ".tex"}

// String returns the name of s with its dot, or "generic".
func (s Space) String() string { return spaceNames[s] }

// ParseSpace returns the state space with the given name, such as ".global".
func ParseSpace(name string) (Space, bool) {
	switch name {
	case ".shared::cta":
		return Shared, true
	case ".param::entry", ".param::func":
		return Param, true
	}
	for s := Reg; s <= Tex; s++ {
		if spaceNames[s] == name {
			return s, true
		}
	}
	return Generic, false
}
