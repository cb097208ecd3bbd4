// Steer with the arrow keys, and collect gems.
package main

import th "tickhost"

const (
	side  = 600 // of the square field
	speed = 240 // units a second
	gems  = 12
)

type Player struct {
	At      th.Vec2 `tickhost:"position,step=0.1"`
	Name    string  `tickhost:"sync=once"`
	Score   uint32
	Heading th.Vec2 `tickhost:"sync=never"`
}

type Gem struct {
	At th.Vec2 `tickhost:"position"`
}

type Steer struct {
	Heading th.Vec2
}

func init() {
	th.DeclareGame(th.Game{Name: "my-game", Collision: &th.Collision{Unit: 32}})
	th.DeclareKind[Player](th.LeavesWithOwner, th.Solid(th.Ball(16)))
	th.DeclareKind[Gem](th.Trigger(th.Ball(8)))
	th.OnStart(start)
	th.OnConnect(connect)
	th.OnEntityCommand((*Player).Steer)
}

// The host calls what init declares, and never this.
func main() {}

func start() error {
	for range gems {
		if _, err := th.Create(Gem{At: somewhere()}); err != nil {
			return err
		}
	}
	return nil
}

func connect(session th.Session) error {
	name := []rune(session.Name())
	_, err := th.CreateOwned(session, Player{At: somewhere(), Name: string(name[:min(len(name), 16)])})
	return err
}

func (p *Player) Steer(_ th.Session, steer Steer) error {
	p.Heading = steer.Heading.ClampLength(1)
	return nil
}

func (p *Player) Tick(dt float32) {
	p.At = p.At.Add(p.Heading.Scale(speed).Scale(dt)).Clamp(th.V2(0, 0), th.V2(side, side))
}

func (p *Player) OnEnter(contact th.Contact) error {
	if gem, ok := th.OtherAs[Gem](contact); ok {
		p.Score++
		return gem.Teleport(somewhere())
	}
	return nil
}

func somewhere() th.Vec2 {
	return th.V2(th.Random().Range(0, side), th.Random().Range(0, side))
}
