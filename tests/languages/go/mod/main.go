// A mod for the conformance game.
package main

import th "tickhost"

type Pawn struct {
	Health uint8
}

func (p *Pawn) Tick(float32) {
	if th.Tick() == 12 {
		p.Health += uint8(th.Random().Below(5)) + 1
	}
}

type Badge struct {
	Sender string
	// Refusal is the code of a call that this mod has no grant for.
	Refusal th.ErrorCode
}

type (
	Ping struct{ Number uint32 }
	Pong struct{ Number uint32 }
)

var rules struct{ Extra uint32 }

func init() {
	th.DeclareMod(th.Mod{Name: "echo", Asks: []string{"write Pawn.health"}})
	th.DeclareKind[Pawn](th.Of("game"))
	th.DeclareKind[Badge]()
	th.DeclareSignal[Pong]()
	th.DeclareSettings(&rules)
	th.OnSignal(ping, th.Of("game"))
}

func main() {}

func ping(sender string, ping Ping) error {
	if _, err := th.Create(Badge{sender, th.CodeOf(th.SetLocked(true))}); err != nil {
		return err
	}
	return th.Signal(Pong{ping.Number + rules.Extra})
}
