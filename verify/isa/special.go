package isa

import (
	"iter"
	"strconv"
	"strings"
)

// Special is a special register (chapter 10), or one component of a vector one.
// The components of a vector follow each other: TidY is TidX + 1.
type Special uint8

// The special registers.
const (
	TidX Special = iota
	TidY
	TidZ
	TidW
	NtidX
	NtidY
	NtidZ
	NtidW
	CtaidX
	CtaidY
	CtaidZ
	CtaidW
	NctaidX
	NctaidY
	NctaidZ
	NctaidW
	ClusterIDX
	ClusterIDY
	ClusterIDZ
	ClusterIDW
	NclusterIDX
	NclusterIDY
	NclusterIDZ
	NclusterIDW
	ClusterCtaidX
	ClusterCtaidY
	ClusterCtaidZ
	ClusterCtaidW
	ClusterNctaidX
	ClusterNctaidY
	ClusterNctaidZ
	ClusterNctaidW
	LaneID
	WarpID
	NwarpID
	SMID
	NsmID
	GridID
	IsExplicitCluster
	ClusterCtarank
	ClusterNctarank
	LanemaskEq
	LanemaskLe
	LanemaskLt
	LanemaskGe
	LanemaskGt
	Clock
	ClockHi
	Clock64
	GlobalTimer
	GlobalTimerLo
	GlobalTimerHi
	ReservedSmemOffsetBegin
	ReservedSmemOffsetEnd
	ReservedSmemOffsetCap
	ReservedSmemOffset0
	ReservedSmemOffset1
	TotalSmemSize
	AggrSmemSize
	DynamicSmemSize
	CurrentGraphExec
	PM0                   // %pm3 is PM0 + 3
	PM0Wide = PM0 + 8     // %pm3_64 is PM0Wide + 3
	EnvReg0 = PM0Wide + 8 // %envreg3 is EnvReg0 + 3

	specialCount = EnvReg0 + 32
)

type specialFact struct {
	name  string
	typ   Type
	since Version
	sm    uint16
}

var specialFacts = [PM0]specialFact{
	TidX:                    {"%tid.x", U32, 10, 10},
	TidY:                    {"%tid.y", U32, 10, 10},
	TidZ:                    {"%tid.z", U32, 10, 10},
	TidW:                    {"%tid.w", U32, 10, 10},
	NtidX:                   {"%ntid.x", U32, 10, 10},
	NtidY:                   {"%ntid.y", U32, 10, 10},
	NtidZ:                   {"%ntid.z", U32, 10, 10},
	NtidW:                   {"%ntid.w", U32, 10, 10},
	CtaidX:                  {"%ctaid.x", U32, 10, 10},
	CtaidY:                  {"%ctaid.y", U32, 10, 10},
	CtaidZ:                  {"%ctaid.z", U32, 10, 10},
	CtaidW:                  {"%ctaid.w", U32, 10, 10},
	NctaidX:                 {"%nctaid.x", U32, 10, 10},
	NctaidY:                 {"%nctaid.y", U32, 10, 10},
	NctaidZ:                 {"%nctaid.z", U32, 10, 10},
	NctaidW:                 {"%nctaid.w", U32, 10, 10},
	ClusterIDX:              {"%clusterid.x", U32, 78, 90},
	ClusterIDY:              {"%clusterid.y", U32, 78, 90},
	ClusterIDZ:              {"%clusterid.z", U32, 78, 90},
	ClusterIDW:              {"%clusterid.w", U32, 78, 90},
	NclusterIDX:             {"%nclusterid.x", U32, 78, 90},
	NclusterIDY:             {"%nclusterid.y", U32, 78, 90},
	NclusterIDZ:             {"%nclusterid.z", U32, 78, 90},
	NclusterIDW:             {"%nclusterid.w", U32, 78, 90},
	ClusterCtaidX:           {"%cluster_ctaid.x", U32, 78, 90},
	ClusterCtaidY:           {"%cluster_ctaid.y", U32, 78, 90},
	ClusterCtaidZ:           {"%cluster_ctaid.z", U32, 78, 90},
	ClusterCtaidW:           {"%cluster_ctaid.w", U32, 78, 90},
	ClusterNctaidX:          {"%cluster_nctaid.x", U32, 78, 90},
	ClusterNctaidY:          {"%cluster_nctaid.y", U32, 78, 90},
	ClusterNctaidZ:          {"%cluster_nctaid.z", U32, 78, 90},
	ClusterNctaidW:          {"%cluster_nctaid.w", U32, 78, 90},
	LaneID:                  {"%laneid", U32, 13, 10},
	WarpID:                  {"%warpid", U32, 13, 10},
	NwarpID:                 {"%nwarpid", U32, 20, 20},
	SMID:                    {"%smid", U32, 13, 10},
	NsmID:                   {"%nsmid", U32, 20, 20},
	GridID:                  {"%gridid", U64, 10, 10},
	IsExplicitCluster:       {"%is_explicit_cluster", Pred, 78, 90},
	ClusterCtarank:          {"%cluster_ctarank", U32, 78, 90},
	ClusterNctarank:         {"%cluster_nctarank", U32, 78, 90},
	LanemaskEq:              {"%lanemask_eq", U32, 20, 20},
	LanemaskLe:              {"%lanemask_le", U32, 20, 20},
	LanemaskLt:              {"%lanemask_lt", U32, 20, 20},
	LanemaskGe:              {"%lanemask_ge", U32, 20, 20},
	LanemaskGt:              {"%lanemask_gt", U32, 20, 20},
	Clock:                   {"%clock", U32, 10, 10},
	ClockHi:                 {"%clock_hi", U32, 50, 20},
	Clock64:                 {"%clock64", U64, 20, 20},
	GlobalTimer:             {"%globaltimer", U64, 31, 30},
	GlobalTimerLo:           {"%globaltimer_lo", U32, 31, 30},
	GlobalTimerHi:           {"%globaltimer_hi", U32, 31, 30},
	ReservedSmemOffsetBegin: {"%reserved_smem_offset_begin", B32, 76, 80},
	ReservedSmemOffsetEnd:   {"%reserved_smem_offset_end", B32, 76, 80},
	ReservedSmemOffsetCap:   {"%reserved_smem_offset_cap", B32, 76, 80},
	ReservedSmemOffset0:     {"%reserved_smem_offset_0", B32, 76, 80},
	ReservedSmemOffset1:     {"%reserved_smem_offset_1", B32, 76, 80},
	TotalSmemSize:           {"%total_smem_size", U32, 41, 20},
	AggrSmemSize:            {"%aggr_smem_size", U32, 81, 90},
	DynamicSmemSize:         {"%dynamic_smem_size", U32, 41, 20},
	CurrentGraphExec:        {"%current_graph_exec", U64, 80, 50},
}

func (s Special) fact() specialFact {
	switch {
	case s >= EnvReg0:
		return specialFact{"", B32, 21, 10}
	case s >= PM0Wide:
		return specialFact{"", U64, 40, 50}
	case s >= PM0+4:
		return specialFact{"", U32, 30, 20}
	case s >= PM0:
		return specialFact{"", U32, 13, 10}
	}
	return specialFacts[s]
}

// Specials returns every special register.
func Specials() iter.Seq[Special] {
	return func(yield func(Special) bool) {
		for s := Special(0); s < specialCount && yield(s); s++ {
		}
	}
}

// ParseSpecial returns the special register with the given name, such as
// "%laneid" or "%tid.x". For a whole vector, "%tid", it returns the first
// component, and 4 as the count; otherwise the count is 1, or 0 if there is no
// such register.
func ParseSpecial(name string) (s Special, count int) {
	for s := range PM0 {
		if known := specialFacts[s].name; known == name {
			return s, 1
		} else if s.IsComponent() && known[:len(known)-len(".x")] == name {
			return s, 4
		}
	}
	if strings.HasPrefix(name, "%pm") || strings.HasPrefix(name, "%envreg") {
		for s := PM0; s < specialCount; s++ {
			if s.String() == name {
				return s, 1
			}
		}
	}
	return 0, 0
}

// String returns the name of s, such as "%tid.x".
func (s Special) String() string {
	switch {
	case s >= EnvReg0:
		return "%envreg" + strconv.Itoa(int(s-EnvReg0))
	case s >= PM0Wide:
		return "%pm" + strconv.Itoa(int(s-PM0Wide)) + "_64"
	case s >= PM0:
		return "%pm" + strconv.Itoa(int(s-PM0))
	}
	return specialFacts[s].name
}

// IsComponent reports whether s is part of a vector, as %tid.x is.
func (s Special) IsComponent() bool { return s < LaneID }

// Type returns the type that s is declared with.
func (s Special) Type() Type { return s.fact().typ }

// Requirement says where s exists.
func (s Special) Requirement() Requirement {
	fact := s.fact()
	return Requirement{{Feature: s.String(), Version: fact.since, Targets: []Target{{SM: fact.sm}}}}
}
