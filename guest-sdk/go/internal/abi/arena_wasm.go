package abi

import "unsafe"

// The runtime takes the end of linear memory to be its own, so more has to come through it.
//
//go:linkname sbrk runtime.sbrk
func sbrk(size uintptr) unsafe.Pointer

//go:linkname systemstack runtime.systemstack
//go:noescape
func systemstack(run func())

//go:nosplit
func grow(size uintptr) (address uintptr) {
	// The system stack never has to grow, which would take an allocation.
	systemstack(func() { address = uintptr(sbrk(size)) })
	if address == 0 {
		Trap()
	}
	return address
}

//go:wasmexport cabi_realloc
//go:nosplit
func realloc(old, oldSize, align, size uint32) uint32 {
	address := take(uintptr(size), uintptr(align))
	for i := range uintptr(min(oldSize, size)) {
		*(*byte)(pointer(address + i)) = *(*byte)(pointer(uintptr(old) + i))
	}
	return uint32(address)
}

// Trap ends the instance, without the runtime's own report.
func Trap()
