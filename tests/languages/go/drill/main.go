// What the tests and the benchmarks ask of each language, by the setting mode. The Rust drill lists the modes.
package main

import (
	"errors"
	"fmt"
	"math/rand/v2"

	th "tickhost"
)

const side = 1000

var rules struct {
	Mode   string
	Movers uint32
}

type Mover struct {
	At       th.Vec2 `tickhost:"position"`
	Velocity th.Vec2
	Health   uint8
	Name     string
}

// Drifter has the fields of a Mover, and no Tick.
type Drifter Mover

type Litter struct {
	Text  string
	Marks []uint32
}

type (
	Sweep struct{ Text string }
	Last  struct{ Text string }
	Dice  struct{ Own, SDK float64 }
)

func init() {
	th.DeclareGame(th.Game{Name: "drill", TickRate: 16})
	th.DeclareKind[Mover]()
	th.DeclareKind[Drifter]()
	th.DeclareKind[Litter]()
	th.DeclareData[Last]()
	th.DeclareData[Dice]()
	th.DeclareSettings(&rules)
	th.OnStart(start)
	th.OnTick(tick)
	th.OnTimer(func(th.TimerHandle, Sweep) error { return th.ID[Litter](th.Current()).Delete() })
}

func main() {}

func (m *Mover) Tick(dt float32) {
	m.At = m.At.Add(m.Velocity.Scale(dt))
	if m.At.X < 0 || m.At.X > side {
		m.Velocity.X = -m.Velocity.X
	}
	if m.At.Y < 0 || m.At.Y > side {
		m.Velocity.Y = -m.Velocity.Y
	}
}

var (
	atField       = th.FieldOf(func(d *Drifter) *th.Vec2 { return &d.At })
	velocityField = th.FieldOf(func(d *Drifter) *th.Vec2 { return &d.Velocity })
	// These are only buffers, which each tick overwrites.
	ats, velocities []th.Vec2
)

func drift(dt float32) (err error) {
	if ats, err = atField.Column(ats); err != nil {
		return err
	}
	if velocities, err = velocityField.Column(velocities); err != nil {
		return err
	}
	ats, velocities := ats, velocities[:len(ats)]
	for row := range ats {
		at, velocity := &ats[row], &velocities[row]
		*at = at.Add(velocity.Scale(dt))
		if at.X < 0 || at.X > side {
			velocity.X = -velocity.X
		}
		if at.Y < 0 || at.Y > side {
			velocity.Y = -velocity.Y
		}
	}
	return errors.Join(atField.SetColumn(0, ats), velocityField.SetColumn(0, velocities))
}

func (l *Litter) Tick(float32) {
	l.Text = fmt.Sprintf("litter of tick %d, which is too long to be kept inline", th.Tick())
	l.Marks = append(l.Marks, uint32(th.Tick()))
	if th.Tick() == 3 && rules.Mode == "fail" {
		panic("the drill's own bug")
	}
}

func (l *Litter) OnSpawn() error {
	l.Text = th.RoomName()
	return nil
}

func (l *Litter) OnRemove() error { return th.SetData(Last{l.Text}) }

func createMovers[T Mover | Drifter]() error {
	movers := make([]T, rules.Movers)
	for n := range movers {
		// Eighths and sixteenths of these are exact, so every language gets the same places.
		at, velocity := th.V2(float32(n%997), float32(n%991)), th.V2(float32(n%61-30), float32(n%59-29))
		movers[n] = T(Mover{at, velocity, 100, "mover"})
	}
	_, err := th.CreateMany(movers)
	return err
}

func start() error {
	switch rules.Mode {
	case "tick":
		return createMovers[Mover]()
	case "columns":
		return createMovers[Drifter]()
	case "dice":
		return th.SetData(Dice{rand.Float64(), th.Random().Float64()})
	}
	return nil
}

func tick(dt float32) error {
	switch rules.Mode {
	case "columns":
		return drift(dt)
	case "churn", "fail":
		return churn()
	}
	return nil
}

func churn() error {
	id, err := th.Create(Litter{"new", []uint32{1, 2, 3}})
	if err != nil {
		return err
	}
	last, err := th.Data[Last]()
	if err != nil {
		return err
	}
	all, err := th.All[Litter]()
	if err != nil {
		return err
	}
	_, err = th.ID[Litter](1 << 40).Get()
	_, err = th.StartTimer(th.After(0.125).On(id), Sweep{fmt.Sprintf("%s %d %t", last.Text, len(all), err != nil)})
	return err
}
