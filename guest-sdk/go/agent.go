package tickhost

import "slices"

// maxPlanPoints is there because a whole path through a large maze wouldn't fit in a field.
const maxPlanPoints = 64

// Agent walks to a goal, and plans again when the goal moves, the grid changes or it is pushed off its way.
//
// Make it with [NewAgent], and keep it in a field with sync=never. All that it knows is then in the world,
// and outlasts a swap or a restart.
type Agent struct {
	// Speed is in units a second.
	Speed float32
	// StoppingDistance is how near its goal it stops, if nothing is between them.
	StoppingDistance float32
	// Radius is how far its short cuts stay from closed cells. Keep it below half a cell.
	Radius float32
	// ReplanInterval is the least seconds between two plans, unless its way is blocked.
	ReplanInterval float32
	// Without Diagonals it walks along rows and columns, and takes no short cuts.
	Diagonals bool

	goal *Vec2
	plan *plan
}

type plan struct {
	goal Vec2
	// The next of the points comes last.
	points []Vec2
	// from is where the leg to that point began.
	from Vec2
	// partial is whether the search gave up, so that another from further on may do better.
	partial, unreachable bool
	grid                 uint64
	time                 float64
}

// Travel is how an [Agent] stands after a step.
type Travel uint8

const (
	// Idle has no goal.
	Idle Travel = iota
	// Moving is on its way.
	Moving
	// Arrived is at its goal.
	Arrived
	// Blocked is as near as it can get for now, and goes on if a way opens.
	Blocked
)

// NewAgent returns one that takes diagonals, and plans at most four times a second.
func NewAgent(speed float32) Agent { return Agent{Speed: speed, ReplanInterval: 0.25, Diagonals: true} }

// GoTo sets the goal. To chase something, call it in every tick.
func (a *Agent) GoTo(goal Vec2) {
	if a.goal == nil || *a.goal != goal {
		a.goal = new(goal)
	}
}

// Stop forgets the goal.
func (a *Agent) Stop() { a.goal, a.plan = nil, nil }

// Goal returns the goal, if it has one.
func (a *Agent) Goal() (Vec2, bool) {
	if a.goal == nil {
		return Vec2{}, false
	}
	return *a.goal, true
}

// Path returns the corners that it has yet to reach.
func (a *Agent) Path() (points []Vec2) {
	if a.plan != nil {
		points = slices.Clone(a.plan.points)
		slices.Reverse(points)
	}
	return points
}

// Step moves a position along the path by Speed * dt. It avoids closed cells, and no entity.
func (a *Agent) Step(at *Vec2, dt float32) (Travel, error) {
	if a.goal == nil {
		return Idle, nil
	}
	if travel, err := a.standing(*at); travel != Moving {
		return travel, err
	}
	grid := GridVersion()
	isDue, err := a.needsPlan(*at, grid)
	if isDue && err == nil {
		err = a.makePlan(*at, grid)
	}
	if err != nil {
		return Blocked, err
	}
	if len(a.plan.points) == 0 && a.plan.unreachable {
		return Blocked, nil
	} else if len(a.plan.points) == 0 {
		return Moving, nil
	}
	reach, spare := a.Speed*dt, at.Distance(*a.goal)-a.StoppingDistance
	if spare > 0 && spare < reach {
		if isClear, err := IsClear(*at, *a.goal, 0); err != nil {
			return Blocked, err
		} else if isClear {
			reach = spare
		}
	}
	a.plan.follow(at, reach, grid)
	return a.standing(*at)
}

// standing is Arrived or Moving, unless there is an error.
func (a *Agent) standing(at Vec2) (Travel, error) {
	// The slack lets a step that was cut to end at this distance count, however it was rounded.
	if near := a.StoppingDistance + 1e-3*(1+a.StoppingDistance); at.Distance(*a.goal) <= near {
		if isClear, err := IsClear(at, *a.goal, 0); err != nil {
			return Blocked, err
		} else if isClear {
			return Arrived, nil
		}
	}
	return Moving, nil
}

func (p *plan) follow(at *Vec2, reach float32, grid uint64) {
	for len(p.points) > 0 && reach > 0 {
		next := p.points[len(p.points)-1]
		distance := at.Distance(next)
		if distance > reach {
			*at = at.MoveTowards(next, reach)
			return
		}
		*at, p.from, p.points = next, next, p.points[:len(p.points)-1]
		// On a grid that has changed, only this leg is known to be clear.
		if p.grid != grid {
			return
		}
		reach -= distance
	}
}

func (a *Agent) needsPlan(at Vec2, grid uint64) (bool, error) {
	p := a.plan
	if p == nil {
		return true, nil
	}
	next := p.from
	if len(p.points) > 0 {
		next = p.points[len(p.points)-1]
	}
	leg, walked := next.Sub(p.from), at.Sub(p.from)
	along := leg.Scale(min(max(walked.Dot(leg)/max(leg.Dot(leg), 1e-12), 0), 1))
	isOffItsWay := walked.Distance(along) > 0.1+a.Radius/4
	if isOffItsWay || p.grid != grid {
		if isClear, err := IsClear(at, next, 0); !isClear {
			return true, err
		}
	}
	isOld := p.goal != *a.goal || p.grid != grid || isOffItsWay || p.partial && len(p.points) == 0
	return isOld && Time()-p.time >= float64(a.ReplanInterval)-1e-6, nil
}

func (a *Agent) makePlan(at Vec2, grid uint64) error {
	search := Search{NoDiagonals: true}
	if a.Diagonals {
		search = Search{Smooth: true, Radius: a.Radius}
	}
	path, err := FindPath(at, *a.goal, search)
	if err != nil {
		return err
	}
	points := path.Points[:min(len(path.Points), maxPlanPoints)]
	slices.Reverse(points)
	partial := path.Outcome == PathOutOfSteps || len(points) < len(path.Points)
	a.plan = &plan{*a.goal, points, at, partial, path.Outcome == PathUnreachable && !partial, grid, Time()}
	return nil
}
