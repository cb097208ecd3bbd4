//go:build !wasm

package abi

import "unsafe"

var grown [][]byte

func grow(size uintptr) uintptr {
	grown = append(grown, make([]byte, size))
	return uintptr(unsafe.Pointer(&grown[len(grown)-1][0]))
}

// Trap is a panic outside the server.
func Trap() { panic("trap") }
