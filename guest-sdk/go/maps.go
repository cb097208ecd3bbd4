package tickhost

import (
	"slices"
	"strings"

	"tickhost/raw/maps"
	"tickhost/raw/types"
)

const cellsPerCall, objectsPerCall = 65_536, 256

// Map is a level file as the host has read it. Lengths are in pixels, Y points down, and every position is in
// the map's own space.
type Map struct {
	File string
	// Version changes whenever one of the map's files does.
	Version uint64
	// Orientation is orthogonal, isometric, staggered, hexagonal or oblique.
	Orientation string
	// Levels has one for a Tiled map, with the map's properties.
	Levels []Level
}

// Level is a part of a [Map].
type Level struct {
	Name string
	// Position is its top left corner.
	Position, Size, CellSize Vec2
	Properties               Properties
	// Layers go from the bottom up.
	Layers []Layer
}

// Layer is a part of a [Level]. Its cells and objects are read when they are asked for.
type Layer struct {
	// Name has the names of its groups before it, as in Castle/Walls.
	Name, Class string
	// Sort is tiles, int-grid, objects or image.
	Sort    string
	Visible bool
	// Origin is the top left corner of cell (0, 0).
	Origin, CellSize Vec2
	Properties       Properties
	// ValueNames has the IntGrid values that have a name.
	ValueNames map[uint32]string

	file                   string
	level, index           uint32
	tiles, values, objects uint32
}

// Cell is a cell that isn't empty.
type Cell struct {
	Column, Row int
	Centre      Vec2
	// Number is an IntGrid value, or one for [Map.Tile].
	Number uint32
	// Flips has bits: 1 horizontal, 2 vertical, 4 diagonal, which comes first.
	Flips uint8
}

// Object is an object of Tiled, or an entity of LDtk.
type Object struct {
	ID, Name, Class string
	Visible         bool
	Shape           Outline
	// IsTile is whether it has a Tile, which is a number for [Map.Tile], and Flips.
	IsTile     bool
	Tile       uint32
	Flips      uint8
	Properties Properties
}

// Outline is a shape in a map.
type Outline struct {
	// Sort is rectangle, point, ellipse, capsule, polygon or polyline.
	Sort string
	// Size is before the rotation, which is in radians from X towards Y.
	Centre, Size Vec2
	Rotation     float32
	// Points are those of a polygon or a polyline, after the rotation, and in the same space as Centre.
	Points []Vec2
}

// Tile is a tile of a tileset.
type Tile struct {
	Tileset, Class string
	// ID is its number in the tileset, from 0.
	ID   uint32
	Size Vec2
	// Shapes are its collision shapes, from its top left corner.
	Shapes     []Outline
	Properties Properties
}

// Properties are Tiled's custom properties or LDtk's fields. Each is a bool, an int64, a float64, a string or
// a Vec2. A reference is the object's id, and the parts of a list or a class have names such as loot.0.item.
type Properties map[string]any

// Number returns a property that is an int64 or a float64, since editors don't always keep the two apart.
func (p Properties) Number(name string) (float64, bool) {
	if whole, ok := p[name].(int64); ok {
		return float64(whole), true
	}
	number, ok := p[name].(float64)
	return number, ok
}

func newProperties(list []maps.Property) Properties {
	properties := make(Properties, len(list))
	for _, property := range list {
		switch name, value := property.Name, property.Value; value.Tag() {
		case types.ValueBoolean:
			properties[name] = value.Boolean()
		case types.ValueSigned:
			properties[name] = value.Signed()
		case types.ValueFloat:
			properties[name] = value.Float()
		case types.ValueText:
			properties[name] = value.Text()
		case types.ValueVec2:
			properties[name] = Vec2(value.Vec2())
		}
	}
	return properties
}

// Maps returns each map's path in the game's map folder, in order.
func Maps() []string { return maps.All() }

// ReadMap reads a map's levels and layers.
func ReadMap(file string) (Map, error) {
	file = valid(file)
	info, err := unwrap(maps.Info(file))
	if err != nil {
		return Map{}, err
	}
	m := Map{File: file, Version: info.Version, Orientation: info.Orientation}
	for number, l := range info.Levels {
		layers, err := unwrap(maps.Layers(file, uint32(number)))
		if err != nil {
			return Map{}, err
		}
		level := Level{l.Name, Vec2(l.Position), Vec2(l.Size), Vec2(l.CellSize), newProperties(l.Properties), nil}
		for index, layer := range layers {
			level.Layers = append(level.Layers, newLayer(layer, file, uint32(number), uint32(index)))
		}
		m.Levels = append(m.Levels, level)
	}
	return m, nil
}

func newLayer(l maps.Layer, file string, level, index uint32) Layer {
	valueNames := map[uint32]string{}
	for _, pair := range l.ValueNames {
		valueNames[pair.F0] = pair.F1
	}
	return Layer{
		Name: l.Name, Class: l.Class, Sort: l.Sort, Visible: l.Visible, Origin: Vec2(l.Origin),
		CellSize: Vec2(l.CellSize), Properties: newProperties(l.Properties), ValueNames: valueNames,
		file: file, level: level, index: index, tiles: l.Tiles, values: l.Values, objects: l.Objects,
	}
}

func newOutline(s maps.Shape) Outline {
	return Outline{s.Sort, Vec2(s.Centre), Vec2(s.Size), s.Rotation, recast[Vec2](s.Points)}
}

// Level finds a level by its name.
func (m Map) Level(name string) (Level, error) {
	for _, level := range m.Levels {
		if level.Name == name {
			return level, nil
		}
	}
	return Level{}, Errorf(NotFound, "%s has no level %q", m.File, name)
}

// Objects returns those of one class, from all levels.
func (m Map) Objects(class string) (all []Object, err error) {
	for _, level := range m.Levels {
		objects, err := level.Objects(class)
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// Tile takes the number from a [Cell] or an [Object].
func (m Map) Tile(number uint32) (Tile, error) {
	t, err := unwrap(maps.Tile(m.File, number))
	return Tile{t.Tileset, t.Class, t.Id, Vec2(t.Size), convert(t.Shapes, newOutline), newProperties(t.Properties)}, err
}

// Layer finds a layer by its name, with or without those of its groups.
func (l Level) Layer(name string) (Layer, error) {
	for _, layer := range l.Layers {
		if layer.Name == name || strings.HasSuffix(layer.Name, "/"+name) {
			return layer, nil
		}
	}
	return Layer{}, Errorf(NotFound, "%s has no layer %q", l.Name, name)
}

// Objects returns those of one class, from all layers.
func (l Level) Objects(class string) (all []Object, err error) {
	for _, layer := range l.Layers {
		objects, err := layer.Objects()
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(objects, func(o Object) bool { return o.Class != class })...)
	}
	return all, nil
}

// Tiles returns its tiles, by row and then column.
func (l Layer) Tiles() ([]Cell, error) {
	return readLayer(l, maps.Tiles, l.tiles, cellsPerCall, l.newCell)
}

// Values returns the IntGrid cells that aren't zero, by row and then column.
func (l Layer) Values() ([]Cell, error) {
	return readLayer(l, maps.Values, l.values, cellsPerCall, l.newCell)
}

// Objects returns its objects.
func (l Layer) Objects() ([]Object, error) {
	return readLayer(l, maps.Objects, l.objects, objectsPerCall, func(o maps.MapObject) Object {
		tile, isTile := o.Tile.Get()
		shape, properties := newOutline(o.Shape), newProperties(o.Properties)
		return Object{o.Id, o.Name, o.Class, o.Visible, shape, isTile, tile.F0, tile.F1, properties}
	})
}

func (l Layer) newCell(c maps.Cell) Cell {
	within := Vec2{(float32(c.Column) + 0.5) * l.CellSize.X, (float32(c.Row) + 0.5) * l.CellSize.Y}
	return Cell{int(c.Column), int(c.Row), l.Origin.Add(within), c.Number, c.Flips}
}

type fetch[T any] = func(file string, level, layer, start, count uint32) result[[]T]

func readLayer[From, To any](l Layer, call fetch[From], count, perCall uint32, change func(From) To) ([]To, error) {
	all := make([]To, 0, count)
	for start := uint32(0); start < count; start += perCall {
		part, err := unwrap(call(l.file, l.level, l.index, start, perCall))
		if err != nil {
			return nil, err
		}
		all = append(all, convert(part, change)...)
	}
	return all, nil
}
