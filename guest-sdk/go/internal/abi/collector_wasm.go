package abi

import (
	"runtime"
	_ "unsafe" // For go:linkname.
)

// It is enabled during a collection. The runtime promises to keep this name and this layout.
//
//go:linkname writeBarrier runtime.writeBarrier
var writeBarrier struct {
	enabled bool
	_       [3]byte
	_       uint64
}

// FinishCollection lets a collection that has begun come to its end. WebAssembly has no threads and no
// preemption, so the collector's workers run only when the game yields. Left alone, a cycle can stay open
// while the heap grows by hundreds of megabytes.
func FinishCollection() {
	if writeBarrier.enabled {
		runtime.Gosched()
	}
}
