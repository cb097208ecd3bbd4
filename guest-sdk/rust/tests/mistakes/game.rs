use tickhost_guest::prelude::*;

#[derive(Entity, Default)]
struct Player {}

#[derive(Command, Timer)]
struct Jump;

#[game] //~ put `#[game]` on a plain `impl MyGame { .. }` block
struct NotABlock;

#[game(rooms(seats = 8))] //~ write `rooms`, or the like of `rooms = Rooms::new().seats(8)`
impl Seated {}

#[game(entites(Player))] //~ unknown option `entites`; use `entities`
impl Misspelt {}

#[game(entities(Player, Player))] //~ listed twice; remove one
impl Twice {}

#[game(dimensions = 4)] //~ set `dimensions` to 2 or 3
impl Deep {}

#[game(entities(Player))]
impl Functions {
    fn on_join(world: &mut World) {} //~ there is no hook `on_join`; use `on_start`

    fn on_connect(&self) {} //~ write it as `fn on_connect(world: &mut World, session: Session)`

    #[command]
    fn no_payload(player: &mut Player) {} //~ add a parameter that takes the command by value

    #[command]
    fn owned_target(jump: Jump, player: Player) {} //~ take the target as `&mut` or as an `Id`

    #[command]
    fn borrowed_payload(player: &mut Player, jump: &Jump) {} //~ take the command by value

    #[command]
    fn any_target(id: Id, jump: Jump) {} //~ as in `Id<Player>`

    #[command]
    fn method(&self, jump: Jump) {} //~ remove `self`

    #[timer]
    fn with_session(session: Session, jump: Jump) {} //~ put one in its payload

    #[command]
    fn first(jump: Jump) {}

    #[command]
    fn second(jump: Jump) {} //~ merge the two
}

#[game(entities(Player))]
impl Migrations {
    fn on_hand_over(world: &mut World) {} //~ write it as `fn on_hand_over(world: &mut World) -> Vec<u8>`

    #[migrate] //~ name one `field`, `kind`, `data` or `timer`
    fn no_place(old: u8) {}

    #[migrate(kind = "Player", field = "hp")] //~ a field's kind is that of the `&mut` parameter
    fn two_places(old: u8) {}

    #[migrate(event = "Said")] //~ unknown option `event`; use `field`
    fn unknown_place(old: u8) {}

    #[migrate(data = Round)] //~ set `data` to a name in quotes
    fn unquoted(old: u8) {}

    #[command]
    #[migrate(data = "Jump")] //~ a function of its own
    fn both(jump: Jump) {}

    #[migrate(field = "hp")]
    fn no_entity(old: u8) {} //~ as in `player: &mut Player`

    #[migrate(field = "hp")]
    fn no_old(player: &mut Player) {} //~ add a parameter that takes the old value

    #[migrate(field = "hp")]
    fn with_id(player: &mut Player, id: Id, old: u8) {} //~ its id from `world.current()`

    #[migrate(data = "Round")]
    fn borrowed(old: &u8) {} //~ remove the `&`

    #[migrate(data = "Round")]
    fn two_olds(old: u8, older: u8) {} //~ a second old value; remove one

    #[migrate(data = "Round")]
    fn no_timer(when: When, old: u8) {} //~ only a timer's migration has a `When`

    #[migrate(kind = "Ghost")]
    fn sure_owner(owner: Session) {} //~ take the owner as `Option<Session>`

    #[migrate(data = "Round")]
    fn first(old: u8) {}

    #[migrate(data = "Round")] //~ merge the two
    fn second(old: u8) {}
}
