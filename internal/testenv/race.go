//go:build race

package testenv

// RaceDetector is on. It also sees the races of a kernel that the CPU executor runs in parallel.
const RaceDetector = true
