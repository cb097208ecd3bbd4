package tickhost

import (
	"tickhost/internal/json"
	"tickhost/raw/collision"
	"tickhost/raw/types"
	"tickhost/wit"
)

// SetCollider adds a collider, or replaces the one with this number, which is below 64. Those of the
// entity's kind count from 0.
func (id ID[T]) SetCollider(number uint8, collider Collider) error {
	return tell(id, func(id uint64) done { return collision.SetCollider(id, uint32(number), json.Text(collider.keys)) })
}

// RemoveCollider reports whether it had one with this number.
func (id ID[T]) RemoveCollider(number uint8) (bool, error) {
	return ask(id, func(id uint64) result[bool] { return collision.RemoveCollider(id, uint32(number)) })
}

// SetBody replaces how the entity's colliders move.
func (id ID[T]) SetBody(body Body) error {
	beforeRead()
	return tell(id, func(id uint64) done { return collision.SetBody(id, json.Text(body.keys)) })
}

// Velocity is that of a body in 2D. Only a dynamic body moves by it.
func (id ID[T]) Velocity() (Vec2, error) {
	velocity, err := id.Velocity3()
	return Vec2{velocity.X, velocity.Y}, err
}

// Velocity3 is like [ID.Velocity], in 3D.
func (id ID[T]) Velocity3() (Vec3, error) {
	velocity, err := ask(id, collision.Velocity)
	return Vec3(velocity), err
}

// SetVelocity is in units a second.
func (id ID[T]) SetVelocity(velocity Vector) error {
	return tell(id, func(id uint64) done { return collision.SetVelocity(id, velocity.raw()) })
}

// Spin is in radians a second around each axis. In 2D only Z counts.
func (id ID[T]) Spin() (Vec3, error) {
	spin, err := ask(id, collision.Spin)
	return Vec3(spin), err
}

// SetSpin changes the [ID.Spin].
func (id ID[T]) SetSpin(spin Vec3) error {
	return tell(id, func(id uint64) done { return collision.SetSpin(id, spin.raw()) })
}

// ApplyImpulse changes the velocity by the impulse over the mass. For a force, apply it times dt in each tick.
func (id ID[T]) ApplyImpulse(impulse Vector) error {
	return tell(id, func(id uint64) done { return collision.ApplyImpulse(id, impulse.raw(), wit.None[types.Vec3]()) })
}

// ApplyImpulseAt is like [ID.ApplyImpulse], at a point of the world, so that it changes the spin too.
func (id ID[T]) ApplyImpulseAt(impulse, point Vector) error {
	beforeRead()
	return tell(id, func(id uint64) done { return collision.ApplyImpulse(id, impulse.raw(), wit.Some(point.raw())) })
}

// Phase is how far a contact has come.
type Phase uint8

// An exit has the last normal and point, and no depth.
const (
	Enter Phase = iota
	Stay
	Exit
)

// ContactOf is a contact as one of its two entities sees it.
type ContactOf[V Position] struct {
	Phase  Phase
	Entity AnyID
	// Other may be gone: in an exit, or if an earlier hook of this tick deleted it. See [OtherAs].
	Other                   AnyID
	Collider, OtherCollider uint8
	// Trigger is whether either collider is one.
	Trigger bool
	// Normal pushes Entity away from Other.
	Normal, Point V
	Depth         float32
	// Impulse is how hard the solver pushed them apart in this tick. It is 0 while they sleep.
	Impulse float32

	kind, otherKind uint32
}

type (
	// Contact is a contact in 2D.
	Contact = ContactOf[Vec2]
	// Contact3 is a contact in 3D.
	Contact3 = ContactOf[Vec3]
)

func contactAt[V Position](c *collision.Contacts, row int) ContactOf[V] {
	vector := func(numbers []float32) V { return positionOf[V](recast[types.Vec3](numbers)[row]) }
	return ContactOf[V]{
		Phase: Phase(c.Phases[row]), Trigger: c.Triggers[row] != 0,
		Entity: AnyID(c.Entities[2*row]), Collider: c.Colliders[2*row], kind: c.Kinds[2*row],
		Other: AnyID(c.Entities[2*row+1]), OtherCollider: c.Colliders[2*row+1], otherKind: c.Kinds[2*row+1],
		Normal: vector(c.Normals), Point: vector(c.Points), Depth: c.Depths[row], Impulse: c.Impulses[row],
	}
}

// OtherAs returns a contact's other entity, if that is or was a T.
func OtherAs[T any, V Position](contact ContactOf[V]) (ID[T], bool) {
	return ofKind[T](contact.Other, contact.otherKind)
}

// EntityAs returns a contact's own entity, if that is or was a T.
func EntityAs[T any, V Position](contact ContactOf[V]) (ID[T], bool) {
	return ofKind[T](contact.Entity, contact.kind)
}
