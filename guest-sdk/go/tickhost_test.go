package tickhost

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"tickhost/internal/codec"
	sdkjson "tickhost/internal/json"
)

type ship struct {
	At     Vec3 `tickhost:"position,step=0.5"`
	Target ID[ship]
	Health uint8 `tickhost:"audience=owner,name=hp"`
}

func (*ship) Tick(float32)             {}
func (*ship) OnExit(Contact3) error    { return nil }
func (*ship) fire(Session, fire) error { return nil }

type fire struct{}

type wrongTick struct{ X int }

func (*wrongTick) Tick(float64) {}

type copiedTick struct{ X int }

func (copiedTick) Tick(float32) {}

type wrongPosition struct {
	At int `tickhost:"position"`
}

func sealed(declare func()) *program {
	declared = newProgram()
	declare()
	declared.seal()
	return &declared
}

func sameJSON(t *testing.T, got, want string) {
	t.Helper()
	var one, two any
	if err := errors.Join(json.Unmarshal([]byte(got), &one), json.Unmarshal([]byte(want), &two)); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(one, two) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheSchemaComesFromTypesAndMethods(t *testing.T) {
	p := sealed(func() {
		DeclareGame(Game{Name: "space", Rooms: &Rooms{Lasting: true}, Players: &Players{GraceSeconds: new(0)}})
		DeclareKind[ship](Named("Ship"), Transient, Default(ship{Health: 9}), DrivenBody(), Solid(Ball(1)).Friction(0))
		OnEntityCommand((*ship).fire, Unordered)
		DeclareSignal[uint8](Named("Sent"))
		OnSignal(func(string, bool) error { return nil }, Named("Heard"))
		OnTick(func(float32) error { return nil })
	})
	sameJSON(t, p.describe(), `{
		"name": "space", "dimensions": 3, "hooks": ["on-tick"],
		"rooms": {"temporary": false}, "players": {"grace_seconds": 0},
		"kinds": [{
			"name": "Ship", "position": "at", "persistent": false, "tick": true, "contacts": ["exit"],
			"body": {}, "colliders": [{"shape": {"ball": 1}, "friction": 0}],
			"fields": [
				{"name": "at", "type": "vec3", "step": 0.5}, {"name": "target", "type": "entity"},
				{"name": "hp", "type": "u8", "audience": "owner", "default": 9}
			]
		}],
		"commands": [{"name": "fire", "target": "Ship", "lane": "unordered", "type": {"struct": []}}],
		"signals": [{"name": "Heard", "type": "bool", "hears": true}, {"name": "Sent", "type": "u8"}]
	}`)
}

func TestAWrongDeclarationNamesTheFix(t *testing.T) {
	for want, declare := range map[string]func(){
		"make it a func(*tickhost.wrongTick, float32)": func() { DeclareKind[wrongTick]() },
		"give it the receiver *tickhost.copiedTick":    func() { DeclareKind[copiedTick]() },
		"wrongPosition.At can't be a position":         func() { DeclareKind[wrongPosition]() },
		"with no *":                                    func() { DeclareKind[*ship]() },
		"give a tickhost.ship":                         func() { DeclareKind[ship](Default(&ship{})) },
		`the option for "global" doesn't apply`:        func() { DeclareEvent[fire](Global) },
		"add the option Named":                         func() { DeclareEvent[[]int]() },
		"keep one call of DeclareEvent":                func() { DeclareEvent[fire](); DeclareEvent[fire]() },
		"with DeclareKind, ahead of this call":         func() { OnEntityCommand((*ship).fire) },
		"one game or one mod":                          func() { DeclareMod(Mod{}) },
		"the setting At can't be":                      func() { DeclareSettings(&Terrain{}) },
		"a whole field":                                func() { FieldOf(func(s *ship) *float32 { return &s.At.X }) },
	} {
		p := sealed(func() { DeclareGame(Game{}); declare() })
		if len(p.mistakes) != 1 || !strings.Contains(p.mistakes[0], want) {
			t.Errorf("got %q, want %q", p.mistakes, want)
		}
	}
	if p := sealed(func() {}); len(p.mistakes) != 1 || !strings.Contains(p.mistakes[0], "main never runs") {
		t.Errorf("a program that declares nothing gives %q", p.mistakes)
	}
}

func TestAnUndeclaredTypeIsAnError(t *testing.T) {
	sealed(func() { DeclareGame(Game{}); DeclareEvent[fire]() })
	if _, err := Create(ship{}); !errors.Is(err, Undeclared) || !strings.Contains(err.Error(), "DeclareKind") {
		t.Errorf("Create gives %v", err)
	}
	if err := Broadcast(&fire{}); !errors.Is(err, WrongType) {
		t.Errorf("a pointer gives %v", err)
	}
	if err := Broadcast(nil); !errors.Is(err, Undeclared) {
		t.Errorf("nil gives %v", err)
	}
}

func TestAnErrorKeepsItsCodeWhenWrapped(t *testing.T) {
	wrapped := toHost(fmt.Errorf("buying: %w", Errorf(101, "too \xff")))
	if wrapped.Code != 101 || wrapped.Message != "buying: too \uFFFD" {
		t.Errorf("got %v", wrapped)
	}
	if CodeOf(errors.New("no")) != Refused || CodeOf(nil) != 0 {
		t.Error("a plain error isn't Refused, or nil has a code")
	}
}

func TestTheGeneratorIsSplitMix64(t *testing.T) {
	r := NewRand(0)
	if got := []uint64{r.Uint64(), r.Uint64()}; !slices.Equal(got, []uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4}) {
		t.Errorf("got %x", got)
	}
	if r.Below(0) != 0 || r.Chance(0) || r.Chance(-1) || !r.Chance(1) {
		t.Error("a certain outcome didn't come")
	}
}

func TestASettingMustFitItsType(t *testing.T) {
	var lives uint8
	sort, _ := codec.Of(reflect.TypeOf(lives))
	if err := parseSetting(sort, "200", unsafe.Pointer(&lives)); err != nil || lives != 200 {
		t.Errorf("got %d, %v", lives, err)
	}
	if err := parseSetting(sort, "300", unsafe.Pointer(&lives)); err == nil || err.Error() != "value out of range for a uint8" {
		t.Errorf("got %v", err)
	}
}

func TestNearbySpansOfNumbersAreJoined(t *testing.T) {
	p := sealed(func() { DeclareGame(Game{}); DeclareKind[Entry]() })
	got := newTable(p.kinds.list[0]).bridged([]span{{1, 500, 1}, {0, 3, 1}, {1, 10, 2}, {1, 0, 50}, {0, 1, 1}, {1, 60, 1}})
	if want := []span{{0, 1, 1}, {0, 3, 1}, {1, 0, 61}, {1, 500, 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAPlanKeepsZerosThatMeanSomething(t *testing.T) {
	choice := Choice{Values: []uint32{1}, ValueNames: []string{"ice"}}
	plan := MapPlan{File: "a.tmx", Blocked: []Choice{}, Walls: []Walls{{From: []Choice{choice}, Friction: new(float32(0))}}}
	sameJSON(t, sdkjson.Text(plan.keys()),
		`{"map": "a.tmx", "blocked": [], "walls": [{"from": [{"values": [1, "ice"]}], "friction": 0}]}`)
}

func TestAnAgentTurnsCornersOnlyOnTheGridThatItPlannedFor(t *testing.T) {
	for grid, want := range map[uint64]Vec2{1: {4, 2}, 2: {4, 0}} {
		at, p := Vec2{}, plan{points: []Vec2{{4, 8}, {4, 0}}, grid: 1}
		if p.follow(&at, 6, grid); at != want || len(p.points) != 1 {
			t.Errorf("on grid %d it is at %v, with %v to go", grid, at, p.points)
		}
	}
}

func TestRotationsCompose(t *testing.T) {
	both := QuatAround(V3(1, 0, 0), math.Pi/2).Mul(QuatAround(V3(0, 0, 1), math.Pi/2))
	if got := both.Rotate(V3(1, 0, 0)); got.Distance(V3(0, 0, 1)) > 1e-6 {
		t.Errorf("got %v", got)
	}
}
