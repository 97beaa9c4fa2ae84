package isa

import (
	"fmt"
	"strconv"
	"strings"
)

// Version is a PTX ISA version times ten: 92 is PTX 9.2.
type Version uint8

// Latest is the newest version that the table describes.
const Latest Version = 92

// lastMinor holds the last minor version of each major one.
var lastMinor = [...]int{1: 5, 2: 3, 3: 2, 4: 3, 5: 1, 6: 5, 7: 8, 8: 8, 9: 2}

// NewVersion returns the version major.minor, if there has been one.
func NewVersion(major, minor int) (Version, bool) {
	if major < 1 || major >= len(lastMinor) || minor < 0 || minor > lastMinor[major] {
		return 0, false
	}
	return Version(major*10 + minor), true
}

// ParseVersion returns the version with the given name, such as "8.0".
func ParseVersion(name string) (Version, bool) {
	if len(name) != 3 || name[1] != '.' {
		return 0, false
	}
	return NewVersion(int(name[0])-'0', int(name[2])-'0')
}

// Major returns 9 for PTX 9.2.
func (v Version) Major() int { return int(v / 10) }

// Minor returns 2 for PTX 9.2.
func (v Version) Minor() int { return int(v % 10) }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major(), v.Minor()) }

// Target is an architecture: sm_90a is {90, 'a'}.
type Target struct {
	SM     uint16
	Suffix byte // 0, 'a' or 'f'
}

// knownTargets is in rising order, with the version that brought each (section 11.1.2).
var knownTargets = [...]struct {
	Target
	since Version
}{
	{Target{10, 0}, 10}, {Target{11, 0}, 10}, {Target{12, 0}, 12}, {Target{13, 0}, 12},
	{Target{20, 0}, 20}, {Target{21, 0}, 20},
	{Target{30, 0}, 30}, {Target{32, 0}, 40}, {Target{35, 0}, 31}, {Target{37, 0}, 41},
	{Target{50, 0}, 40}, {Target{52, 0}, 41}, {Target{53, 0}, 42},
	{Target{60, 0}, 50}, {Target{61, 0}, 50}, {Target{62, 0}, 50},
	{Target{70, 0}, 60}, {Target{72, 0}, 61}, {Target{75, 0}, 63},
	{Target{80, 0}, 70}, {Target{86, 0}, 71}, {Target{87, 0}, 74}, {Target{88, 0}, 90}, {Target{89, 0}, 78},
	{Target{90, 0}, 78}, {Target{90, 'a'}, 80},
	{Target{100, 0}, 86}, {Target{100, 'f'}, 88}, {Target{100, 'a'}, 86},
	{Target{101, 0}, 86}, {Target{101, 'f'}, 88}, {Target{101, 'a'}, 86},
	{Target{103, 0}, 88}, {Target{103, 'f'}, 88}, {Target{103, 'a'}, 88},
	{Target{110, 0}, 90}, {Target{110, 'f'}, 90}, {Target{110, 'a'}, 90},
	{Target{120, 0}, 87}, {Target{120, 'f'}, 88}, {Target{120, 'a'}, 87},
	{Target{121, 0}, 88}, {Target{121, 'f'}, 88}, {Target{121, 'a'}, 88},
}

// Targets returns every known target, lowest first.
func Targets() []Target {
	targets := make([]Target, len(knownTargets))
	for i, known := range knownTargets {
		targets[i] = known.Target
	}
	return targets
}

// ParseTarget returns the known target with the given name, such as "sm_90a".
// As in a .target directive, "compute_90a" means the same.
func ParseTarget(name string) (Target, bool) {
	number, ok := strings.CutPrefix(name, "sm_")
	if !ok {
		number, ok = strings.CutPrefix(name, "compute_")
	}
	if !ok || number == "" || number[0] == '0' {
		return Target{}, false
	}
	var t Target
	if last := number[len(number)-1]; last == 'a' || last == 'f' {
		t.Suffix, number = last, number[:len(number)-1]
	}
	sm, err := strconv.ParseUint(number, 10, 16)
	t.SM = uint16(sm)
	if err != nil || t.index() < 0 {
		return Target{}, false
	}
	return t, true
}

func (t Target) String() string {
	name := "sm_" + strconv.Itoa(int(t.SM))
	if t.Suffix != 0 {
		name += string(t.Suffix)
	}
	return name
}

// index returns the place of t in knownTargets, or -1.
func (t Target) index() int {
	for i := range knownTargets {
		if knownTargets[i].Target == t {
			return i
		}
	}
	return -1
}

// MinVersion returns the lowest version in which .target can name t, or 0 if t is unknown.
func (t Target) MinVersion() Version {
	if i := t.index(); i >= 0 {
		return knownTargets[i].since
	}
	return 0
}

// Includes reports whether t has all that other has, so that code for other
// can be assembled for t. A plain target is included in every later one, an f
// target in the later a and f targets of its family, and an a target only in itself.
func (t Target) Includes(other Target) bool {
	switch other.Suffix {
	case 'a':
		return t.Suffix == 'a' && t.chip() == other.chip()
	case 'f':
		return t.Suffix != 0 && t.chip()/10 == other.chip()/10 && t.chip() >= other.chip()
	}
	return t.SM >= other.SM
}

// chip returns the number of t as PTX 9.0 has it, which renamed sm_101 to sm_110.
func (t Target) chip() uint16 {
	if t.SM == 101 {
		return 110
	}
	return t.SM
}
