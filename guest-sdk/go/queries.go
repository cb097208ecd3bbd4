package tickhost

import (
	"math"

	"tickhost/raw/collision"
	"tickhost/raw/names"
	"tickhost/raw/rewind"
	"tickhost/raw/types"
)

// Filter is what a query can find. Its zero value is every solid collider but those of [Current].
type Filter struct {
	// Layers and LayerBits, if there are any, are the only layers to look in.
	Layers    []string
	LayerBits uint32
	Triggers  bool
	// Ignore is an entity to leave out in place of the current one.
	Ignore AnyID
	// FindCurrent leaves the current entity in.
	FindCurrent bool
	// AsSeenBy finds the entities of [Rewind] kinds where this player saw them when it sent its last command.
	// The query fails if that is longer ago than the server's max_rewind.
	AsSeenBy Session
}

// begin readies the world for a query.
func (f Filter) begin() (collision.Filter, error) {
	beforeRead()
	filter := collision.Filter{Mask: f.LayerBits, Triggers: f.Triggers, Ignore: uint64(f.Ignore)}
	for _, name := range f.Layers {
		bit, err := unwrap(names.Layer(valid(name)))
		if err != nil {
			return filter, err
		}
		filter.Mask |= bit
	}
	if filter.Mask == 0 {
		filter.Mask = math.MaxUint32
	}
	if f.Ignore == 0 && !f.FindCurrent {
		filter.Ignore = uint64(hook.current)
	}
	return filter, nil
}

// Hit is a collider that a query found.
type Hit[V Position] struct {
	// Entity is alive, so [As] tells its kind.
	Entity   AnyID
	Collider uint8
	// Fraction is how much of its way a cast had gone, from 0 to 1.
	Fraction float32
	// Normal pushes the ray or the shape away. It is zero for a ray that starts inside.
	Normal, Point V
	// Depth is that of an overlap.
	Depth float32
}

func newHit[V Position](h collision.Hit) Hit[V] {
	return Hit[V]{AnyID(h.Entity), h.Collider, h.Fraction, positionOf[V](h.Normal), positionOf[V](h.Point), h.Depth}
}

func hitsOf[V Position](found result[[]collision.Hit]) ([]Hit[V], error) {
	hits, err := unwrap(found)
	return convert(hits, newHit[V]), err
}

// Overlaps returns what a shape overlaps, by rising entity.
func Overlaps[V Position](shape Shape, at V, filter Filter) ([]Hit[V], error) {
	outline, err := shape.outline(at)
	if err != nil {
		return nil, err
	}
	wanted, err := filter.begin()
	if err != nil {
		return nil, err
	}
	if filter.AsSeenBy != 0 {
		return hitsOf[V](rewind.Overlaps(uint64(filter.AsSeenBy), outline, wanted))
	}
	return hitsOf[V](collision.Overlaps(outline, wanted))
}

// CastRay returns the nearest collider on a line, or nil.
func CastRay[V Position](from, to V, filter Filter) (*Hit[V], error) {
	return nearest(cast(collision.Outline{Position: from.raw()}, to, filter, false))
}

// CastRayAll returns every collider on a line, nearest first.
func CastRayAll[V Position](from, to V, filter Filter) ([]Hit[V], error) {
	return cast(collision.Outline{Position: from.raw()}, to, filter, true)
}

// CastShape returns the first collider that a moving shape meets, or nil. It doesn't meet what it starts in
// and moves out of.
func CastShape[V Position](shape Shape, from, to V, filter Filter) (*Hit[V], error) {
	outline, err := shape.outline(from)
	if err != nil {
		return nil, err
	}
	return nearest(cast(outline, to, filter, false))
}

// CastShapeAll is like [CastShape], with all that it meets, nearest first.
func CastShapeAll[V Position](shape Shape, from, to V, filter Filter) ([]Hit[V], error) {
	outline, err := shape.outline(from)
	if err != nil {
		return nil, err
	}
	return cast(outline, to, filter, true)
}

func nearest[V Position](hits []Hit[V], err error) (*Hit[V], error) {
	if len(hits) == 0 {
		return nil, err
	}
	return &hits[0], nil
}

func cast[V Position](outline collision.Outline, to V, filter Filter, all bool) ([]Hit[V], error) {
	wanted, err := filter.begin()
	if err != nil {
		return nil, err
	}
	if filter.AsSeenBy != 0 {
		return hitsOf[V](rewind.Cast(uint64(filter.AsSeenBy), outline, to.raw(), wanted, all))
	}
	return hitsOf[V](collision.Cast(outline, to.raw(), wanted, all))
}

// Walk is how [Slide] treats the ground. Its zero value has none, for a game that is seen from above.
type Walk struct {
	Up Vec3
	// MaxSlope is the steepest ground, as rise over run. What is steeper is a wall.
	MaxSlope float32
	// StepHeight is that of the ledges which it steps up and down.
	StepHeight float32
}

// Upright has Y as up, and ground that may rise at 45 degrees.
func Upright(stepHeight float32) Walk { return Walk{Vec3{Y: 1}, 1, stepHeight} }

// Slid is where a [Slide] ended.
type Slid[V Position] struct {
	Position V
	// Ground is what it stands on, or 0.
	Ground AnyID
	// Hits is what it ran into, in order.
	Hits []Hit[V]
}

// Slide returns where a shape ends up if it tries to travel, and slides along what is in its way. It moves
// no entity.
func Slide[V Position](shape Shape, from, travel V, walk Walk, filter Filter) (Slid[V], error) {
	if filter.AsSeenBy != 0 {
		return Slid[V]{}, Errorf(Invalid, "Slide works only in the present; leave out AsSeenBy")
	}
	outline, err := shape.outline(from)
	if err != nil {
		return Slid[V]{}, err
	}
	wanted, err := filter.begin()
	if err != nil {
		return Slid[V]{}, err
	}
	ground := collision.Walk{Up: walk.Up.raw(), MaxSlope: walk.MaxSlope, StepHeight: walk.StepHeight}
	slid, err := unwrap(collision.Slide(outline, travel.raw(), ground, wanted))
	return Slid[V]{positionOf[V](slid.Position), AnyID(slid.Ground), convert(slid.Hits, newHit[V])}, err
}

// PositionAsSeen returns where a player saw an entity. See [Filter.AsSeenBy]; this needs no collision.
func PositionAsSeen[V Position](session Session, entity Entity) (V, error) {
	beforeRead()
	position, err := ask(entity, func(id uint64) result[types.Vec3] { return rewind.Position(uint64(session), id) })
	return positionOf[V](position), err
}
