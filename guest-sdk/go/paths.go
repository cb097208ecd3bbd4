package tickhost

import (
	"tickhost/raw/paths"
	"tickhost/raw/types"
	"tickhost/wit"
)

// Search is how to look for a path. Its zero value has 8 neighbours and no smoothing.
type Search struct {
	NoDiagonals bool
	// Smooth takes straight short cuts where a disc of this Radius fits.
	Smooth bool
	Radius float32
	// MaxSteps gives up sooner than the host's max_path_steps.
	MaxSteps uint32
}

// PathOutcome is how a search ended.
type PathOutcome uint32

// Unless it was found, a path leads as near as the search came.
const (
	PathFound PathOutcome = iota
	PathUnreachable
	PathOutOfSteps
)

// Path is a way over the grid of the map that was built.
type Path struct {
	Outcome PathOutcome
	// Points are the corners to walk to, after the start.
	Points []Vec2
	Length float64
}

// FindPath returns the shortest way over open cells. Its time counts against the game's budget.
func FindPath(start, goal Vec2, search Search) (Path, error) {
	how := paths.Search{Diagonals: !search.NoDiagonals, Smooth: search.Smooth, Radius: search.Radius, MaxSteps: search.MaxSteps}
	path, err := unwrap(paths.Find(types.Vec2(start), types.Vec2(goal), how))
	return Path{PathOutcome(path.Outcome), recast[Vec2](path.Points), path.Length}, err
}

// IsOpen reports whether the cell with this point is open.
func IsOpen(point Vec2) (bool, error) { return unwrap(paths.IsOpen(types.Vec2(point))) }

// IsClear reports whether a disc can go straight from one point to the other over open cells.
func IsClear(start, end Vec2, radius float32) (bool, error) {
	return unwrap(paths.IsClear(types.Vec2(start), types.Vec2(end), radius))
}

// CloseCells closes the cells under a box for as long as the entity lives, or with 0 for good. No collider
// changes.
func CloseCells(centre, size Vec2, entity AnyID) error {
	return setCells(centre, size, wit.Some(false), entity)
}

// OpenCells is like [CloseCells], and also opens those that the map closes.
func OpenCells(centre, size Vec2, entity AnyID) error {
	return setCells(centre, size, wit.Some(true), entity)
}

// ResetCells makes the cells under a box as the map has them.
func ResetCells(centre, size Vec2) error { return setCells(centre, size, wit.None[bool](), 0) }

func setCells(centre, size Vec2, open wit.Option[bool], entity AnyID) error {
	return check(paths.SetCells(types.Vec2(centre), types.Vec2(size), open, uint64(entity)))
}

// GridVersion differs whenever the grid does. It is 0 while there is none.
func GridVersion() uint64 { return paths.Version() }
