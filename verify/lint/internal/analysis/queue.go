package analysis

import "github.com/ptxtool/ptxtool/verify/isa"

// queue is a way to wait for asynchronous work.
type queue uint8

const (
	noQueue queue = iota
	copies
	bulkStores
	bulkLoads // through an mbarrier
	multiplies
	tensorCores
	queueCount
)

var queueNeeds = [queueCount]string{
	copies:      "wait with cp.async.wait_all, or with cp.async.commit_group and a cp.async.wait_group that covers the group",
	bulkStores:  "wait with cp.async.bulk.commit_group and a cp.async.bulk.wait_group that covers the group",
	bulkLoads:   "repeat mbarrier.try_wait on its mbarrier until that succeeds",
	multiplies:  "wait with wgmma.commit_group and a wgmma.wait_group that covers the group",
	tensorCores: "signal an mbarrier with tcgen05.commit, and wait for it",
}

// action is what an instruction does to its queue.
type action uint8

const (
	starts action = iota
	commits
	signals // an mbarrier, once the work is done
	awaitsGroups
	awaitsAll
)

func queueOf(m *isa.Mnemonic) (queue, action) {
	q := copies
	switch {
	case m.Opcode == "mbarrier":
		return bulkLoads, awaitsAll
	case m.Opcode == "tcgen05" && m.Has(".commit"):
		return tensorCores, awaitsAll
	case m.Opcode == "tcgen05" && m.Has(".mma"):
		return tensorCores, starts
	case m.Opcode == "tcgen05" || m.Has(".fence") || m.Has(".prefetch"):
		return noQueue, starts
	case m.Opcode == "wgmma":
		q = multiplies
	case m.Has(".mbarrier::complete_tx::bytes"):
		if m.Spaces[1] != isa.Global { // another block waits for it
			return noQueue, starts
		}
		q = bulkLoads
	case m.Has(".bulk"):
		q = bulkStores
	}
	switch {
	case m.Has(".commit_group"):
		return q, commits
	case m.Has(".wait_group"):
		return q, awaitsGroups
	case m.Has(".mbarrier"):
		return q, signals
	case m.Has(".wait_all"):
		return q, awaitsAll
	}
	return q, starts
}
