// Package hostmem says how much memory this machine has. It bounds allocations
// whose size comes from input, because Go cannot recover from one that the system refuses.
package hostmem

// unknown is the bound where the system does not say.
const unknown = 1 << 37
