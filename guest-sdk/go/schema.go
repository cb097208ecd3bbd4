package tickhost

import (
	"maps"
	"slices"
	"unsafe"

	"tickhost/internal/codec"
	"tickhost/internal/json"
)

// seal ends the declarations, and numbers them as the host will.
func (p *program) seal() {
	if p.game == nil && p.mod == nil {
		mistake("nothing calls DeclareGame or DeclareMod; call one in func init, since main never runs")
	}
	if p.game != nil && p.game.Maps {
		if p.game.Collision != nil && p.dimensions() != 3 {
			DeclareKind[Terrain]()
		}
		DeclareData[CurrentMap]()
	}
	for _, r := range []*role{&p.signals, &p.letters} {
		// Those that it hears come first, as in every SDK.
		isHeard := func(d *declaration) bool { return d.handle != nil }
		sent := slices.DeleteFunc(slices.Clone(r.list), isHeard)
		r.list = append(slices.DeleteFunc(r.list, func(d *declaration) bool { return !isHeard(d) }), sent...)
	}
	for _, r := range p.roles() {
		for id, d := range r.list {
			d.id = uint32(id)
		}
	}
	p.sealed = true
}

// roles are by their keys in the schema.
func (p *program) roles() map[string]*role {
	return map[string]*role{
		"kinds": &p.kinds, "commands": &p.commands, "events": &p.events, "data": &p.data,
		"timers": &p.timers, "signals": &p.signals, "requests": &p.requests, "letters": &p.letters,
	}
}

// dimensions is 0 if nothing decides it.
func (p *program) dimensions() int {
	if p.game != nil && p.game.Dimensions != 0 {
		return p.game.Dimensions
	}
	if p.mod != nil && p.mod.Dimensions != 0 {
		return p.mod.Dimensions
	}
	for _, kind := range p.kinds.list {
		if position := kind.hooks.position; position != nil {
			return int(position.Type.Size / 4)
		}
	}
	return 0
}

// describe returns the JSON of docs/schema.md.
func (p *program) describe() string {
	schema := json.Object{"dimensions": p.dimensions(), "hooks": p.hookNames}
	if p.mod != nil {
		schema["name"], schema["mod"] = p.mod.Name, json.Object{"asks": &p.mod.Asks}
	} else {
		p.describeGame(schema)
	}
	if p.settings != nil {
		schema["settings"] = new(p.settings.keys())
	}
	for key, r := range p.roles() {
		var list []json.Object
		for _, d := range r.list {
			keys := maps.Clone(d.keys)
			if r == &p.kinds {
				keys["fields"] = describeFields(d)
			} else {
				keys["type"], keys["default"] = d.value.Schema(), d.value.Default(d.initial)
			}
			list = append(list, keys)
		}
		schema[key] = list
	}
	var migrations []json.Object
	for _, m := range p.migrations {
		migrations = append(migrations, m.keys)
	}
	schema["migrations"] = migrations
	return json.Text(schema)
}

func describeFields(kind *declaration) (fields []json.Object) {
	for _, field := range kind.value.Members {
		fields = append(fields, json.Object{
			"name": field.Name, "was": field.Was, "type": field.Type.Schema(),
			"sync": field.Sync, "audience": field.Audience, "step": field.Step,
			"default": field.Type.Default(unsafe.Add(kind.initial, field.Offset)),
		})
	}
	return fields
}

func (p *program) describeGame(schema json.Object) {
	game := p.game
	schema["name"], schema["tick_rate"], schema["grants"] = game.Name, game.TickRate, game.Grants
	if i := game.Interest; i != nil {
		schema["interest"] = json.Object{"cell_size": i.CellSize, "shape": only(i.Ground, "ground")}
	}
	if c := game.Collision; c != nil {
		schema["collision"] = json.Object{
			"backend": only(c.Rigid, "rigid"), "layers": c.Layers, "pairs": c.Pairs,
			"gravity": numbersOf(c.Gravity), "unit": c.Unit,
		}
	}
	if game.Maps {
		_, err := kindOf[Terrain]()
		schema["map"] = json.Object{"terrain": only(err == nil, "Terrain"), "data": "CurrentMap"}
	}
	if r := game.Rooms; r != nil {
		schema["rooms"] = json.Object{
			"seats": r.Seats, "clients_create": only(r.AdminOnly, new(false)),
			"client_settings": r.ClientSettings, "temporary": only(r.Lasting, new(false)),
		}
	}
	if players := game.Players; players != nil {
		schema["players"] = json.Object{
			"anonymous":    only(players.LoginRequired, new(false)),
			"second_login": players.SecondLogin, "grace_seconds": players.GraceSeconds,
		}
	}
}

// only returns nil unless the condition holds, which leaves the key out of a [json.Object].
func only(condition bool, value any) any {
	if condition {
		return value
	}
	return nil
}

func isFloat(t *codec.Type) bool { return t.Sort >= codec.F32 && t.Sort <= codec.Quat }
