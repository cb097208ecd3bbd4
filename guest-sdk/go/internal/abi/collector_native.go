//go:build !wasm

package abi

// FinishCollection has nothing to do where the collector has threads.
func FinishCollection() {}
