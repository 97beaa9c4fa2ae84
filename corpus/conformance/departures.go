package conformance

func deliberate(d Disagreement) bool { return false }
