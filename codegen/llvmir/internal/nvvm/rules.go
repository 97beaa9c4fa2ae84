package nvvm

import (
	"strconv"
	"strings"

	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// rule gives the pattern for the names that match. In a name, * is any text and
// (a|b) is one of several; <1> in the pattern is what the first of those matched.
type rule struct {
	name, pattern string
	effects       ssa.Effects
}

const (
	pure    ssa.Effects = 0
	warp                = ssa.Convergent | ssa.Ordered
	update              = ssa.Reads | ssa.Writes | ssa.Ordered
	barrier             = ssa.AllEffects
)

// rules are tried in order, on a name that respell has been through.
var rules = [...]rule{
	// Arithmetic.
	{"sqrt.f32", "sqrt.rn.f32 =, @0", pure},
	{"(add|mul|div).*.f(32|64)", "<1>.<2>.f<3> =, @0..1", pure},
	{"div.full*", "div.full<1>.f32 =, @0..1", pure},
	{"fma.*", "fma.<1> =, @0..2", pure},
	{"f(min|max).*", "<1>.<2> =, @0..1", pure},
	{"ex2.approx(.ftz|).*", "ex2.approx<1>&t =, @0", pure},
	{"fabs(.ftz|).*", "abs<1>&t =, @0", pure},
	{"(rcp|sqrt|rsqrt|sin|cos|lg2|neg|abs).*", "<1>.<2> =, @0", pure},
	{"floor*.f(32|64)", "cvt.rmi<1>&t&t =, @0", pure},
	{"ceil*.f(32|64)", "cvt.rpi<1>&t&t =, @0", pure},
	{"trunc*.f(32|64)", "cvt.rzi<1>&t&t =, @0", pure},
	{"round*.f(32|64)", "cvt.rni<1>&t&t =, @0", pure},
	{"saturate*.f(32|64)", "cvt<1>.sat&t&t =, @0", pure},
	{"mul24.i", "mul24.lo.s32 =, @0..1", pure},
	{"mul24.ui", "mul24.lo.u32 =, @0..1", pure},
	{"sad.(us|ui|ull)", "sad&u =, @0..2", pure},
	{"sad.s", "sad.s16 =, @0..2", pure},
	{"sad.i", "sad.s32 =, @0..2", pure},
	{"sad.ll", "sad.s64 =, @0..2", pure},
	{"idp4a.(s|u).(s|u)", "dp4a.<1>32.<2>32 =, @0..2", pure},
	{"idp2a.(s|u).(s|u)", "dp2a?2(.hi|.lo).<1>32.<2>32 =, @0..1, @3", pure},
	{"prmt.(ecl|ecr|rc8|rc16)", "prmt.b32.<1> =, @0, 0, @1", pure},
	{"prmt*", "prmt.b32<1> =, @0..2", pure},
	{"fsh(l|r).clamp.i32", "shf.<1>.clamp.b32 =, @1, @0, @2", pure},
	{"flo.(s|u).i(32|64)", "bfind?1(.shiftamt).<1><2> =, @0", pure},
	{"fns", "fns.b32 =, @0..2", pure},
	{"bmsk.*", "bmsk.<1>.b32 =, @0..1", pure},
	{"sext.*", "szext.<1>.s32 =, @0..1", pure},
	{"zext.*", "szext.<1>.u32 =, @0..1", pure},

	// Warps.
	{"shfl.sync.*.(i|f)32", "shfl.sync.<1>.b32 =, @1..3, @0", warp},
	{"shfl.sync.*.(i|f)32p", "shfl.sync.<1>.b32 =0|=1, @1..3, @0", warp},
	{"shfl.*.(i|f)32", "shfl.<1>.b32 =, @0..2", warp},
	{"shfl.*.(i|f)32p", "shfl.<1>.b32 =0|=1, @0..2", warp},
	{"vote.ballot.sync", "vote.sync.ballot.b32 =, @1, @0", warp},
	{"vote.ballot", "vote.ballot.b32 =, @0", warp},
	{"vote.*.sync", "vote.sync.<1>.pred =, @1, @0", warp},
	{"vote.*", "vote.<1>.pred =, @0", warp},
	{"match.any.sync.i*", "match.any.sync.b<1> =, @1, @0", warp},
	{"match.all.sync.i*p", "match.all.sync.b<1> =0|=1, @1, @0", warp},
	{"redux.sync.(add|min|max)", "redux.sync.<1>.s32 =, @0..1", warp},
	{"redux.sync.u(min|max)", "redux.sync.<1>.u32 =, @0..1", warp},
	{"redux.sync.(and|or|xor)", "redux.sync.<1>.b32 =, @0..1", warp},
	{"redux.sync.f*", "redux.sync.<1>.f32 =, @0..1", warp},
	{"activemask", "activemask.b32 =", warp},
	{"elect.sync", "elect.sync =0|=1, @0", warp},

	// Barriers, by their names before LLVM 21 and since.
	{"barrier0", "bar.sync 0", barrier},
	{"barrier0.popc", "{\n.reg .pred p;\nsetp.ne.u32 p, @0, 0;\nbar.red.popc.u32 =, 0, p;\n}", barrier},
	{"barrier0.(and|or)", "{\n.reg .pred p;\nsetp.ne.u32 p, @0, 0;\nbar.red.<1>.pred p, 0, p;\nselp.u32 =, 1, 0, p;\n}", barrier},
	{"(barrier|barrier.n|bar.sync)", "bar.sync @0..", barrier},
	{"barrier.sync(|.cnt)", "barrier.sync @0..", barrier},
	{"bar.warp.sync", "bar.warp.sync @0", barrier},
	{"barrier.cta.(sync|arrive).aligned.(all|count)", "bar.<1> @0..", barrier},
	{"barrier.cta.(sync|arrive).(all|count)", "barrier.<1> @0..", barrier},
	{"barrier.cta.red.popc.aligned.(all|count)", "bar.red.popc.u32 =, @0..", barrier},
	{"barrier.cta.red.popc.(all|count)", "barrier.red.popc.u32 =, @0..", barrier},
	{"barrier.cta.red.*.aligned.(all|count)", "bar.red.<1>.pred =, @0..", barrier},
	{"barrier.cta.red.*.(all|count)", "barrier.red.<1>.pred =, @0..", barrier},
	{"(barrier.cluster|griddepcontrol).*", "<1>.<2>", barrier},
	{"fence.proxy.tensormap::generic.acquire.*", "fence.proxy.tensormap::generic.acquire.<1> [@0], @1", update},
	{"fence.*.space.*.scope.*", "fence.<1>::shared::<2>.<3>", update},
	{"(membar|fence).*", "<1>.<2>", update},
	{"mbarrier.pending_count", "mbarrier.pending_count.b64 =, @0", pure},
	{"mbarrier.init*", "mbarrier.init<1>.b64 [@0], @1", update},
	{"mbarrier.inval*", "mbarrier.inval<1>.b64 [@0]", update},
	{"mbarrier.(expect_tx|complete_tx).scope.*.space.*", "mbarrier.<1>.relaxed.<2>.shared::<3>.b64 [@0], @1", update},
	{"mbarrier.*.relaxed.scope.*.space.cluster", "mbarrier.<1>.relaxed.<2>.shared::cluster.b64 _, [@0], @1", barrier},
	{"mbarrier.*.scope.*.space.cluster", "mbarrier.<1>.release.<2>.shared::cluster.b64 _, [@0], @1", barrier},
	{"mbarrier.*.relaxed.scope.*.space.cta", "mbarrier.<1>.relaxed.<2>.shared.b64 =, [@0], @1..", barrier},
	{"mbarrier.arrive*.scope.*.space.cta", "mbarrier.arrive<1>.release.<2>.shared.b64 =, [@0], @1", barrier},
	{"mbarrier.*.scope.*.space.cta", "mbarrier.<1>.acquire.<2>.shared.b64 =, [@0], @1..", barrier},
	{"mbarrier.(arrive|arrive_drop)(.shared|)", "mbarrier.<1><2>.b64 =, [@0]", barrier},
	{"mbarrier.*", "mbarrier.<1>.b64 =, [@0], @1", barrier},

	// Memory.
	{"cp.async.mbarrier.arrive*", "cp.async.mbarrier.arrive<1>.b64 [@0]", update},
	{"cp.async.(ca|cg).shared.global.*.s", "cp.async.<1>.shared.global [@0], [@1], <2>, @2", update},
	{"cp.async.(ca|cg).shared.global.*", "cp.async.<1>.shared.global [@0], [@1], <2>", update},
	{"cp.async.(commit_group|wait_all|bulk.commit_group)", "cp.async.<1>", update},
	{"cp.async.*wait_group*", "cp.async.<1>wait_group<2> @0", update},
	{"cp.async.bulk.global.to.shared.cluster", "cp.async.bulk.shared::cluster.global" + completeBytes +
		"?6(.multicast::cluster)?7(.L2::cache_hint) [@0], [@2], @3, [@1]?6(, @4)?7(, @5)", update},
	{"cp.async.bulk.global.to.shared.cta", "cp.async.bulk.shared::cta.global" + completeBytes +
		"?5(.L2::cache_hint) [@0], [@2], @3, [@1]?5(, @4)", update},
	{"cp.async.bulk.shared.cta.to.cluster", "cp.async.bulk.shared::cluster.shared::cta" + completeBytes + " [@0], [@2], @3, [@1]", update},
	{"cp.async.bulk.shared.cta.to.global", "cp.async.bulk.global.shared::cta.bulk_group?4(.L2::cache_hint) [@0], [@1], @2?4(, @3)", update},
	{"cp.async.bulk.shared.cta.to.global.bytemask",
		"cp.async.bulk.global.shared::cta.bulk_group?4(.L2::cache_hint).cp_mask [@0], [@1], @2?4(, @3), @5", update},
	{"cp.async.bulk.prefetch.L2", "cp.async.bulk.prefetch.L2.global?3(.L2::cache_hint) [@0], @1?3(, @2)", update},
	{"st.bulk", "st.bulk [@0], @1..2", update},
	{"st.bulk.shared.cta", "st.bulk.shared::cta [@0], @1..2", update},
	{"prefetch.tensormap", "prefetch&s.tensormap [@0]", ssa.Ordered},
	{"prefetch*", "prefetch<1> [@0]", ssa.Ordered},
	{"(applypriority|discard).*", "<1>.<2> [@0], @1", update},
	{"tensormap.replace.(global_address|global_stride)", "tensormap.replace.tile.<1>&c.b1024.b64 [@0], @1..", update},
	{"tensormap.replace.*", "tensormap.replace.tile.<1>&c.b1024.b32 [@0], @1..", update},
	{"isspacep.shared.cluster", "isspacep.shared::cluster =, @0", pure},
	{"isspacep.param", "isspacep.param =, @0", pure},
	{"ldmatrix.*.(b16|b8|b8x16)*", "ldmatrix.<1>&s.<2><3> {=}, [@0]", warp | ssa.Reads},
	{"stmatrix.*.(b16|b8)", "stmatrix.<1>&s.<2> [@0], {@1..}", barrier},

	// Textures and surfaces, but for loads and stores.
	{"(txq|suq).*", "<1>.<2>.b32 =, [@0]", pure},
	{"istypep.texture", "istypep.texref =, @0", pure},
	{"istypep.surface", "istypep.surfref =, @0", pure},
	{"istypep.sampler", "istypep.samplerref =, @0", pure},

	// Clusters, and the control of threads.
	{"mapa", "mapa&u =, @0..1", pure},
	{"mapa.shared.cluster", "mapa.shared::cluster&u =, @0..1", pure},
	{"getctarank", "getctarank&u =, @0", pure},
	{"getctarank.shared.cluster", "getctarank.shared::cluster&u =, @0", pure},
	{"is_explicit_cluster", "mov.pred =, %is_explicit_cluster", pure},
	{"clusterlaunchcontrol.try_cancel.async.shared", tryCancel + ".b128 [@0], [@1]", update},
	{"clusterlaunchcontrol.try_cancel.async.multicast.shared", tryCancel + ".multicast::cluster::all.b128 [@0], [@1]", update},
	{"clusterlaunchcontrol.query_cancel.is_canceled", queryCancel + "is_canceled.pred.b128 =, reply;\n}", pure},
	{"clusterlaunchcontrol.query_cancel.get_first_ctaid.(x|y|z)", queryCancel + "get_first_ctaid::<1>.b32.b128 =, reply;\n}", pure},
	{"wgmma.wait_group.*", "wgmma.wait_group.<1> @0", barrier},
	{"wgmma.*", "wgmma.<1>", barrier},
	{"setmaxnreg.*", "setmaxnreg.<1> @0", barrier},
	{"nanosleep", "nanosleep.u32 @0", update},
	{"pm.event.mask", "pmevent.mask @0", ssa.Ordered},
	{"exit", "exit", barrier},

	// Tensor memory.
	{"tcgen05.alloc.cg*", "tcgen05.alloc.cta_group::<1>.sync.aligned.b32 [@0], @1", barrier},
	{"tcgen05.alloc.shared.cg*", "tcgen05.alloc.cta_group::<1>.sync.aligned.shared::cta.b32 [@0], @1", barrier},
	{"tcgen05.dealloc.cg*", "tcgen05.dealloc.cta_group::<1>.sync.aligned.b32 @0..1", barrier},
	{"tcgen05.relinq.alloc.permit.cg*", "tcgen05.relinquish_alloc_permit.cta_group::<1>.sync.aligned", barrier},
	{"tcgen05.commit(.shared|).cg*", "tcgen05.commit.cta_group::<2>.mbarrier::arrive::one.shared::cluster.b64 [@0]", barrier},
	{"tcgen05.commit.mc(.shared|).cg*", "tcgen05.commit.cta_group::<2>.mbarrier::arrive::one.shared::cluster.multicast::cluster.b64 [@0], @1", barrier},
	{"tcgen05.fence.*.thread.sync", "tcgen05.fence::<1>_thread_sync", update},
	{"tcgen05.wait.*", "tcgen05.wait::<1>.sync.aligned", barrier},
	{"tcgen05.shift.down.cg*", "tcgen05.shift.cta_group::<1>.down [@0]", barrier},
	{"tcgen05.cp.*.b(4|6)*.cg*", "tcgen05.cp.cta_group::<4>.<1>.b8x16.b<2><3> [@0], @1", barrier},
	{"tcgen05.cp.*.cg*", "tcgen05.cp.cta_group::<2>.<1> [@0], @1", barrier},
	{"tcgen05.ld.16x32bx2.*", "tcgen05.ld.sync.aligned.16x32bx2.<1>?2(.pack::16b).b32 {=}, [@0], @1", barrier},
	{"tcgen05.ld.*", "tcgen05.ld.sync.aligned.<1>?1(.pack::16b).b32 {=}, [@0]", barrier},
	{"tcgen05.st.16x32bx2.*", "tcgen05.st.sync.aligned.16x32bx2.<1>?-1(.unpack::16b).b32 [@0], @1, {@2..-2}", barrier},
	{"tcgen05.st.*", "tcgen05.st.sync.aligned.<1>?-1(.unpack::16b).b32 [@0], {@1..-2}", barrier},
}

const (
	completeBytes = ".mbarrier::complete_tx::bytes"
	tryCancel     = "clusterlaunchcontrol.try_cancel.async.shared::cta" + completeBytes
	queryCancel   = "{\n.reg .b128 reply;\nmov.b128 reply, {@0..1};\nclusterlaunchcontrol.query_cancel."
)

// spellings are the words that LLVM writes otherwise than PTX does, mostly
// because its names have no room for "::".
var spellings = [...][2]string{
	{".nan.", ".NaN."}, {".tl.", "."}, {"arrive.drop", "arrive_drop"}, {".tx", "_tx"}, {"t.wait", "t_wait"},
	{"y.wait", "y_wait"}, {"pending.count", "pending_count"}, {".group", "_group"}, {"wait.all", "wait_all"},
	{"launch.dependents", "launch_dependents"}, {".evict.", "::evict_"}, {"shared_c", "shared::c"}, {"_generic", "::generic"},
	{"channel.data.type", "channel_data_type"}, {"channel.order", "channel_order"}, {"array.size", "array_size"},
	{"num.mipmap.levels", "num_mipmap_levels"}, {"num.samples", "num_samples"},
	{"_warpx2_", ".warpx2::"}, {"_warpx4", ".warpx4"},
}

func respell(name string) string {
	if field, ok := strings.CutPrefix(name, "tensormap.replace."); ok {
		return "tensormap.replace." + strings.ReplaceAll(field, ".", "_")
	}
	for _, pair := range spellings {
		name = strings.Replace(name, pair[0], pair[1], 1)
	}
	if stem, ok := strings.CutSuffix(name, ".f"); ok {
		return stem + ".f32"
	}
	if stem, ok := strings.CutSuffix(name, ".d"); ok {
		return stem + ".f64"
	}
	return name
}

func (r *rule) apply(name string) (string, bool) {
	matched, ok := match(r.name, name, nil)
	if !ok {
		return "", false
	}
	text := r.pattern
	for i, part := range matched {
		text = strings.ReplaceAll(text, "<"+strconv.Itoa(i+1)+">", part)
	}
	return text, true
}

func match(glob, name string, matched []string) ([]string, bool) {
	for ; glob != "" && glob[0] != '*' && glob[0] != '('; glob, name = glob[1:], name[1:] {
		if name == "" || name[0] != glob[0] {
			return nil, false
		}
	}
	if glob == "" {
		return matched, name == ""
	}
	if glob[0] == '*' {
		for n := range len(name) + 1 {
			if all, ok := match(glob[1:], name[n:], append(matched, name[:n])); ok {
				return all, true
			}
		}
		return nil, false
	}
	choices, rest, _ := strings.Cut(glob[1:], ")")
	for choice := range strings.SplitSeq(choices, "|") {
		if tail, ok := strings.CutPrefix(name, choice); ok {
			if all, ok := match(rest, tail, append(matched, choice)); ok {
				return all, true
			}
		}
	}
	return nil, false
}

// special reads a special register that the SSA has no name for.
func (c Call) special(name string) (string, ssa.Effects) {
	stem, axis := name, ""
	if n := len(name) - 2; n > 0 && name[n] == '.' {
		stem, axis = name[:n], name[n:]
	}
	register := "%" + strings.ReplaceAll(stem, ".", "_")
	if name == "warpsize" {
		register = "WARP_SZ"
	} else if !isSpecial(register) || len(c.Results) != 1 || axis != "" && !strings.Contains(".x.y.z.w", axis) {
		return "", 0
	}
	var effects ssa.Effects
	for _, changing := range [...]string{"clock", "globaltimer", "pm", "smid", "warpid"} {
		if strings.HasPrefix(name, changing) {
			effects = update
		}
	}
	if len(c.Results) == 1 && c.Results[0] == ssa.I64 {
		return "mov.u64 =, " + register, effects
	}
	return "mov.u32 =, " + register + axis, effects
}

func isSpecial(register string) bool {
	_, count := isa.ParseSpecial(register)
	return count > 0
}
