package tickhost

import (
	"tickhost/internal/json"
	"tickhost/raw/maps"
)

// Terrain is the kind of the one entity that has the map's walls. [Game.Maps] declares it.
type Terrain struct {
	At Vec2 `tickhost:"position,sync=never"`
}

// CurrentMap is world data that tells clients which map to draw. [Game.Maps] declares it, and the host sets it.
type CurrentMap struct {
	// File is empty while there is none.
	File string
	// Version changes whenever the map does.
	Version string
	Levels  []string
}

// MapPlan is what a game wants made of a map.
type MapPlan struct {
	// File is its path in the map folder.
	File string
	// Levels is those of an LDtk project to build. With none, all are, each at its place in the world.
	Levels []string
	// Walls become colliders, numbered from 0.
	Walls []Walls
	// Blocked is what closes cells of the grid. If it is nil, the walls that aren't triggers do.
	Blocked []Choice
	// CellSize is that of the grid, in place of the layer's.
	CellSize float32
	// Spawn has names of kinds; see [KindName]. Each object of that class becomes an entity, and its properties
	// fill the fields of the same name.
	Spawn []string
}

// Walls is one collider, merged from all that it is made of. The rest is as for a [Collider].
type Walls struct {
	From        []Choice
	Trigger     bool
	Layer, Mask []string
	// Friction is 0.5 if it is nil.
	Friction    *float32
	Restitution float32
}

// Choice is some of a map's tiles, IntGrid values and objects. All that it says must hold.
type Choice struct {
	// Layer is a layer of the map, or each in a group.
	Layer string
	// Values and ValueNames are of an IntGrid. With none, all count.
	Values     []uint32
	ValueNames []string
	Class      string
	// Property takes only what has it set to true, or is in a layer that has. LDtk's enum tags count.
	Property string
	// Shaped takes only tiles that have collision shapes.
	Shaped bool
}

func (c Choice) keys() json.Object {
	values := convert(c.Values, func(value uint32) any { return value })
	for _, name := range c.ValueNames {
		values = append(values, name)
	}
	return json.Object{"layer": c.Layer, "values": values, "class": c.Class, "property": c.Property, "shaped": c.Shaped}
}

func (w Walls) keys() json.Object {
	return json.Object{
		"from": new(convert(w.From, Choice.keys)), "trigger": w.Trigger, "friction": w.Friction,
		"layer": w.Layer, "mask": only(w.Mask != nil, &w.Mask), "restitution": w.Restitution,
	}
}

func (p MapPlan) keys() json.Object {
	return json.Object{
		"map": &p.File, "levels": p.Levels, "walls": convert(p.Walls, Walls.keys), "cell_size": p.CellSize,
		"blocked": only(p.Blocked != nil, new(convert(p.Blocked, Choice.keys))), "spawn": p.Spawn,
	}
}

// BuildMap makes the walls, the grid and the objects of a map, in place of those of the last one. If the map
// is the same one, only what differs is made again, so this can be in [OnLoad].
func BuildMap(plan MapPlan) (ID[Terrain], error) {
	beforeWrite()
	terrain, err := unwrap(maps.Build(json.Text(plan.keys())))
	return ID[Terrain](terrain), err
}

// ClearMap takes away all that [BuildMap] made.
func ClearMap() error {
	beforeWrite()
	return check(maps.Clear())
}
