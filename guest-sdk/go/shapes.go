package tickhost

import (
	"maps"

	"tickhost/internal/json"
	"tickhost/raw/collision"
)

// Shape is a shape around the origin, for a collider or a query. The host checks it when it is used.
type Shape struct {
	// Its key in JSON, and what that holds.
	key   string
	value any
	// What a query knows it by, which is 0 if none can use it.
	number  uint32
	numbers []float32
	// rotation has no number, an angle or a quaternion.
	rotation []float32
}

func flatten[V Position](points []V) (numbers []float32) {
	for _, point := range points {
		numbers = append(numbers, point.numbers()...)
	}
	return numbers
}

// Ball is a circle or a sphere.
func Ball(radius float32) Shape { return Shape{"ball", radius, 1, []float32{radius}, nil} }

// Box is a rectangle or a box, by its whole size.
func Box(size Vector) Shape { return Shape{"box", size.numbers(), 2, size.numbers(), nil} }

// Capsule lies along Y. The length is from the centre of one cap to that of the other.
func Capsule(radius, length float32) Shape {
	return Shape{"capsule", json.Object{"radius": &radius, "length": &length}, 3, []float32{radius, length}, nil}
}

// Hull is the convex hull of up to 256 points.
func Hull[V Position](points ...V) Shape {
	numbers := flatten(points)
	return Shape{"hull", numbers, 4, numbers, nil}
}

// Polyline is for static bodies. To close it, end with the first point.
func Polyline[V Position](points ...V) Shape { return Shape{key: "polyline", value: flatten(points)} }

// Region is for static bodies in 2D: all that lies within closed outlines, which don't cross. One that runs
// from X towards Y is solid inside, and one that runs the other way is a hole.
func Region(outlines ...[]Vec2) Shape { return Shape{key: "region", value: convert(outlines, flatten)} }

// Mesh is for static bodies.
func Mesh[V Position](points []V, triangles [][3]uint32) Shape {
	return Shape{key: "mesh", value: json.Object{"points": new(flatten(points)), "triangles": new(recast[uint32](triangles))}}
}

// HeightLine is for static bodies in 2D: heights in Y, from the origin along X.
func HeightLine(heights []float32, spacing float32) Shape { return HeightField(heights, 0, spacing) }

// HeightField is for static bodies in 3D: heights in Y, from the origin along X and then, row by row, along Z.
func HeightField(heights []float32, columns int, spacing float32) Shape {
	return Shape{key: "height_field", value: json.Object{"heights": &heights, "columns": columns, "spacing": &spacing}}
}

// Rotated turns a shape in 2D.
func (s Shape) Rotated(radians float32) Shape {
	s.rotation = []float32{radians}
	return s
}

// Oriented turns a shape in 3D.
func (s Shape) Oriented(q Quat) Shape {
	s.rotation = []float32{q.X, q.Y, q.Z, q.W}
	return s
}

func (s Shape) outline(at Vector) (collision.Outline, error) {
	if s.number == 0 {
		return collision.Outline{}, Errorf(Invalid, "a query's shape is a ball, a box, a capsule or a hull")
	}
	return collision.Outline{Shape: s.number, Numbers: s.numbers, Position: at.raw(), Rotation: s.rotation}, nil
}

// with returns a copy with one more key, which is written even if its value is zero.
func with(keys json.Object, key string, value any) json.Object {
	result := json.Object{}
	maps.Copy(result, keys)
	result[key] = &value
	return result
}

// Collider is a shape on an entity. Its methods return changed copies.
type Collider struct{ keys json.Object }

func (c Collider) option() (string, any) { return "colliders", c.keys }

// Solid returns a collider that stops dynamic bodies, fast ones and sliding shapes.
func Solid(shape Shape) Collider {
	keys := json.Object{"shape": with(nil, shape.key, shape.value), "rotation": shape.rotation}
	if len(shape.rotation) == 1 {
		keys["rotation"] = &shape.rotation[0]
	}
	return Collider{keys}
}

// Trigger returns a collider that only reports contacts.
func Trigger(shape Shape) Collider { return Collider{with(Solid(shape).keys, "trigger", true)} }

// Offset is from the entity's position, and turns with it.
func (c Collider) Offset(offset Vector) Collider {
	return Collider{with(c.keys, "offset", offset.numbers())}
}

// Layer names the layers that it is in.
func (c Collider) Layer(names ...string) Collider { return Collider{with(c.keys, "layer", names)} }

// LayerBits is like [Collider.Layer], with a bit for each layer.
func (c Collider) LayerBits(bits uint32) Collider { return Collider{with(c.keys, "layer", bits)} }

// Mask names the layers that it meets, in place of the game's pairs. The other collider must agree.
func (c Collider) Mask(names ...string) Collider { return Collider{with(c.keys, "mask", names)} }

// MaskBits is like [Collider.Mask], with a bit for each layer.
func (c Collider) MaskBits(bits uint32) Collider { return Collider{with(c.keys, "mask", bits)} }

// Friction is 0.5 by default. Two colliders use the mean of theirs.
func (c Collider) Friction(friction float32) Collider {
	return Collider{with(c.keys, "friction", friction)}
}

// Restitution is how much it bounces, from 0, the default, to 1. Two colliders use the higher of theirs.
func (c Collider) Restitution(restitution float32) Collider {
	return Collider{with(c.keys, "restitution", restitution)}
}

// Body is how an entity's colliders move. Its methods return changed copies.
type Body struct{ keys json.Object }

func (b Body) option() (string, any) { return "body", &b.keys }

// DrivenBody is moved by the game. It is the default.
func DrivenBody() Body { return Body{} }

// StaticBody is scenery: it never meets other scenery, and costs nothing while nothing is near.
func StaticBody() Body { return Body{json.Object{"mode": "static"}} }

// DynamicBody is moved by gravity, impulses and collisions, if [Collision.Rigid] is set.
func DynamicBody(mass float32) Body { return Body{json.Object{"mode": "dynamic", "mass": &mass}} }

// Fast makes it meet what lies along its way. A solid one stops there.
func (b Body) Fast() Body { return Body{with(b.keys, "fast", true)} }

// GravityScale is 1 by default.
func (b Body) GravityScale(scale float32) Body { return Body{with(b.keys, "gravity_scale", scale)} }

// Damping is how quickly it loses velocity and spin, per second.
func (b Body) Damping(linear, angular float32) Body {
	return Body{with(with(b.keys, "linear_damping", linear), "angular_damping", angular)}
}
