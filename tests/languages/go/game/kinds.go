package main

import (
	"math"

	th "tickhost"
)

func declareKinds() {
	th.DeclareKind[Note]()
	th.DeclareKind[Sample](th.Global, th.Default(newSample("")))
	th.DeclareKind[Runner]()
	th.DeclareKind[Pawn](th.Was("Hero"), th.LeavesWithOwner, th.Rewind, th.Default(Pawn{Health: 100}),
		th.Solid(th.Ball(2)).Layer("pawn"))
	th.DeclareKind[Zone](th.Transient, th.StaticBody(), th.Trigger(th.Box(th.V2(8, 8))).Layer("zone"))
	th.DeclareKind[Barrel]()
	th.DeclareKind[Walker](th.Default(Walker{Agent: th.NewAgent(0)}))
}

type Team int

const (
	Red Team = iota
	Blue
)

func (Team) Cases() []string { return []string{"Red", "Blue"} }

type Item struct {
	Name  string
	Count uint16
}

// Sample has a field of every type, and its Tick changes each.
type Sample struct {
	Flag   bool
	Tiny   int8
	Small  int16
	Medium int32
	Large  int64
	Octet  uint8
	Word   uint16
	Count  uint32
	Huge   uint64
	Narrow float32
	Wide   float64
	Flat   th.Vec2
	Solid  th.Vec3
	Turn   th.Quat
	Text   string
	Blob   []byte
	Other  th.AnyID
	Team   Team
	Maybe  *Item
	Items  []Item
	Prices map[string]int32
}

func newSample(text string) Sample { return Sample{Turn: th.QuatIdentity(), Text: text} }

func (s *Sample) Tick(dt float32) {
	s.Flag = !s.Flag
	s.Tiny--
	s.Small -= 300
	s.Medium -= 70_000
	s.Large -= 5_000_000_000
	s.Octet += 3
	s.Word += 300
	s.Count = th.Random().Below(4_000_000_000)
	s.Huge += 5_000_000_000
	s.Narrow = th.Random().Float32()
	s.Wide = th.Random().Float64()
	s.Flat.Y += dt
	s.Solid.Z -= dt
	s.Other = th.Current()
	s.Turn, s.Team, s.Maybe = th.Quat{X: 0.5, Y: 0.5, Z: 0.5, W: -0.5}, Red, nil
	if th.Random().Chance(0.5) {
		s.Team = Blue
	}
	if s.Flag {
		s.Turn.W, s.Maybe = 0.5, &Item{"key", 1}
	}
	if len(s.Items) > 0 {
		s.Items[0].Count++
		return
	}
	s.Text += "ø"
	s.Blob = append(s.Blob, 0, 255)
	s.Items = append(s.Items, Item{"rope", 0})
	s.Prices["pear"], s.Prices["fig"], s.Prices["banana"] = 1, -2, 3
}

// Runner tries one rule of Tick for each role, in tick 3. The ids are consecutive, and follow the roles.
type Runner struct {
	Role  uint8
	At    th.Vec2 `tickhost:"position"`
	Value int32
	Seen  []int32
	Word  string
}

var runnerValue = th.FieldOf(func(r *Runner) *int32 { return &r.Value })

func (r *Runner) Tick(float32) {
	r.Value++
	r.At.X *= 1.0625
	if th.Tick() != 3 {
		return
	}
	switch own := th.ID[Runner](th.Current()); r.Role {
	case 1:
		r.Seen = append(r.Seen, must(runnerValue.Get(own)), must(runnerValue.Get(own-1)))
		r.Seen = append(r.Seen, int32(th.CodeOf(runnerValue.Set(own, 0))))
	case 2:
		check((own - 1).Update(func(before *Runner) { before.Value += 1000 }))
		check(runnerValue.Set(own+1, 500))
	case 3:
		r.Seen = must(runnerValue.Column(nil))
	case 4:
		check(own.Delete())
		check((own + 1).Delete())
	case 6:
		must(th.Create(Runner{}))
	case 7:
		r.At.Y = float32(math.NaN())
	case 8:
		r.Word += "é🙂"
		th.MarkTeleport()
	}
}

type Pawn struct {
	At     th.Vec2 `tickhost:"position,step=0.25"`
	Facing float32 `tickhost:"rotation"`
	Name   string  `tickhost:"sync=once,was=title"`
	Health uint8   `tickhost:"audience=owner"`
	Stays  uint32  `tickhost:"sync=never"`
}

func (p *Pawn) OnSpawn() error {
	p.Health -= 10 + uint8(th.Random().Below(10))
	note("on-spawn", p.Name, th.Current())
	return nil
}

func (p *Pawn) OnRemove() error {
	note("on-remove", p.Name, th.Current(), p.Health, p.Stays)
	return nil
}

func (p *Pawn) OnEnter(c th.Contact) error {
	_, isZone := th.OtherAs[Zone](c)
	note("on-contact", "enter", c.Other, c.OtherCollider, c.Trigger, isZone, c.Normal.X, c.Point.X, c.Depth)
	return nil
}

func (p *Pawn) OnStay(th.Contact) error {
	p.Stays++
	return nil
}

func (p *Pawn) OnExit(c th.Contact) error {
	note("on-contact", "exit", c.Entity, c.Other)
	return nil
}

type Zone struct {
	At th.Vec2 `tickhost:"position"`
}

type Barrel struct {
	At     th.Vec2 `tickhost:"position"`
	Angle  float32 `tickhost:"rotation"`
	Name   string
	Weight uint32
}

var barrelWeight = th.FieldOf(func(b *Barrel) *uint32 { return &b.Weight })

// Walker comes from the map. It goes only along the axes, where every language rounds alike.
type Walker struct {
	At      th.Vec2 `tickhost:"position"`
	Speed   float32
	Arrived bool
	Agent   th.Agent `tickhost:"sync=never"`
}

func (w *Walker) Tick(dt float32) {
	if th.Tick() < 30 {
		w.Agent.Speed, w.Agent.Diagonals = w.Speed, false
		w.Agent.GoTo(th.V2(56, 8))
		w.Arrived = must(w.Agent.Step(&w.At, dt)) == th.Arrived
	}
}
