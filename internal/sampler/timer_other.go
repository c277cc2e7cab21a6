//go:build !linux

package sampler

func disarmIntervalTimer() {}
