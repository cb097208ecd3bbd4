// Makes garbage beside a large live heap, which the collector can't mark in one go.
package main

import th "tickhost"

const (
	liveLinks    = 500_000
	garbageBytes = 256 << 10
)

var rules struct {
	// How often the first hook reads the world, with more garbage each time.
	Reads uint32
}

type link struct{ next *link }

type Stone struct{ Weight uint32 }

var (
	hoard   *link
	garbage []byte
)

func init() {
	th.DeclareGame(th.Game{Name: "hoard"})
	th.DeclareKind[Stone]()
	th.DeclareSettings(&rules)
	th.OnStart(start)
	th.OnTick(tick)
}

func main() {}

func start() error {
	stone, err := th.Create(Stone{})
	for range liveLinks {
		hoard = &link{hoard}
	}
	for read := uint32(0); read < rules.Reads && err == nil; read++ {
		_, err = stone.Get()
		garbage = make([]byte, garbageBytes)
	}
	return err
}

func tick(float32) error {
	garbage = make([]byte, garbageBytes)
	return nil
}
