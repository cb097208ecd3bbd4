use tickhost_guest::prelude::*;

#[derive(Entity, Default)]
struct Player {}

#[derive(Command, Timer)]
struct Jump;

#[game] //~ put `#[game]` on a plain `impl MyGame { .. }` block
struct NotABlock;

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
