// Package abi is the memory that the generated bindings share with the host.
//
// What crosses in either direction lies in an arena, which is emptied after each call. The collector
// doesn't know the arena, so the host can allocate in it at moments when Go's runtime mustn't run.
// Results are copied out of it into ordinary memory, which is garbage as soon as the game drops it.
package abi

import "unsafe"

type chunk struct{ start, size uintptr }

var (
	// The first chunk is static, since the WASI adapter asks for 128 KiB before the runtime is up.
	first [192 << 10]byte
	// Each is at least twice as large as the one before, so these cover any 32-bit memory.
	chunks [16]chunk
	// The arena is taken up to this many bytes into this chunk.
	current, used uintptr
	// What lies below this in the first chunk is never given back.
	floor uintptr

	pinned   []unsafe.Pointer
	borrowed bool
)

func init() { floor = used }

// take runs inside cabi_realloc, where a stack check could enter the runtime and so call the host's clock.
//
//go:nosplit
func take(size, align uintptr) uintptr {
	if chunks[0].size == 0 {
		chunks[0] = chunk{uintptr(unsafe.Pointer(&first)), uintptr(len(first))}
	}
	for {
		c := &chunks[current%uintptr(len(chunks))]
		start := (c.start + used + align - 1) &^ (align - 1)
		if start+size <= c.start+c.size {
			used = start + size - c.start
			return start
		}
		current, used = current+1, 0
		if next := &chunks[current%uintptr(len(chunks))]; next.size == 0 {
			next.size = max(size+align, 2*c.size)
			next.start = grow(next.size)
		}
	}
}

// pointer is sound because the arena never moves and is never freed.
//
//go:nosplit
func pointer(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

// Allocate returns memory that lasts until the call ends. It isn't zeroed.
func Allocate(_ *Pinner, size, align uintptr) unsafe.Pointer { return pointer(take(size, align)) }

// Reserve returns memory that lasts for good. It is for the initializers of packages.
func Reserve(size, align uintptr) unsafe.Pointer {
	address := take(size, align)
	floor = used
	return pointer(address)
}

// Pinner keeps the arguments of one call alive. Calls don't nest, so all pinners share one list.
type Pinner struct{}

// Pin also makes its argument escape to the heap, where nothing moves.
func (*Pinner) Pin(p unsafe.Pointer) { pinned = append(pinned, p) }

// Unpin ends the call.
func (*Pinner) Unpin() { Unpin() }

// Unpin empties the arena. It also runs in post-return functions, which mustn't call the host. So it
// writes no pointer, which could enter the collector: later calls overwrite the pins.
//
//go:nosplit
func Unpin() {
	pinned = pinned[:0]
	current, used, borrowed = 0, floor, false
}

// Borrow spares the next call the copies of its lists. They are valid only until the call after it.
func Borrow() { borrowed = true }

// Slice returns a list that the host has written.
func Slice[T any](start *T, length uint32) []T {
	if length == 0 {
		return nil
	}
	if borrowed {
		return unsafe.Slice(start, length)
	}
	return append([]T(nil), unsafe.Slice(start, length)...)
}

// String returns a copy of a string that the host has written.
func String(start *byte, length uint32) string { return string(unsafe.Slice(start, length)) }
