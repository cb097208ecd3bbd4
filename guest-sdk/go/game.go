package tickhost

// Game is what holds for a whole game. A field that is left zero has the host's default.
type Game struct {
	Name string
	// TickRate is in ticks a second. The default is 20.
	TickRate float64
	// Dimensions is 2 or 3. By default the kinds' positions decide.
	Dimensions int
	// Interest gives each session a view, in place of seeing everything.
	Interest  *Interest
	Collision *Collision
	// Maps declares [Terrain] and [CurrentMap], which [BuildMap] needs.
	Maps bool
	// Rooms gives the game many rooms. Without it, players meet in one named "main".
	Rooms   *Rooms
	Players *Players
	// Grants is what every mod may have, such as "write Ship.health".
	Grants []string
}

// Mod is what holds for a whole mod.
type Mod struct {
	Name string
	// Dimensions is 2 or 3. By default the kinds' positions decide.
	Dimensions int
	// Asks is the grants that it needs beyond reading what it declares with [Of].
	Asks []string
}

// Interest is how views are found.
type Interest struct {
	// CellSize fixes the grid's cell.
	CellSize float64
	// Ground makes distances in 3D ignore Y.
	Ground bool
}

// Collision is how colliders meet.
type Collision struct {
	// Rigid also moves dynamic bodies. Without it, the host only finds contacts and stops fast bodies.
	Rigid bool
	// Layers has up to 32 names. A collider that names none is in the first.
	Layers []string
	// Pairs has the layers that meet. With none, all do.
	Pairs   [][2]string
	Gravity Vector
	// Unit is the size of a metre, such as 50 for a game in pixels. It scales the tolerances.
	Unit float32
}

// Rooms is how a game's rooms come and go.
type Rooms struct {
	// Seats is the most sessions in a room, in place of the server's max_sessions.
	Seats int
	// AdminOnly stops clients from creating rooms.
	AdminOnly bool
	// ClientSettings is what a client may choose for a room that it creates. The game must check the values.
	ClientSettings []string
	// Lasting saves a room that a client created once it is empty, rather than deleting it.
	Lasting bool
}

// Players is who may play.
type Players struct {
	// LoginRequired turns away a client whose token proves no user.
	LoginRequired bool
	SecondLogin   SecondLogin
	// GraceSeconds is how long a session outlasts its connection, as in new(30). The default is 20.
	GraceSeconds *int
}

// SecondLogin is what happens when a user who is in one of the game's rooms joins again.
type SecondLogin string

// The default is to replace the first session.
const (
	ReplaceFirstLogin SecondLogin = "replace"
	RefuseSecondLogin SecondLogin = "refuse"
	AllowSecondLogin  SecondLogin = "allow"
)

// DeclareGame makes the program a game.
func DeclareGame(game Game) {
	mustBeFirst()
	declared.game = &game
}

// DeclareMod makes the program a mod.
func DeclareMod(mod Mod) {
	mustBeFirst()
	declared.mod = &mod
}

func mustBeFirst() {
	if mustBeOpen(); declared.game != nil || declared.mod != nil {
		mistake("a program is one game or one mod; keep one call of DeclareGame or DeclareMod")
	}
}
