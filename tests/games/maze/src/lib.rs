//! Builds the map that its settings name, reports what it can read of it, and walks an agent through it.

use tickhost_guest::prelude::*;

#[derive(Settings, Default)]
struct Options {
    map: String,
    /// It builds nothing without one.
    walls: String,
}

#[derive(Entity, Default)]
#[entity(tick)]
struct Walker {
    #[field(position)]
    at: Vec2,
    speed: f32,
    travel: String,
    #[field(sync = never)]
    agent: Agent,
}

impl Tick for Walker {
    fn tick(&mut self, world: &mut World, dt: f32) {
        self.agent.speed = self.speed;
        self.travel = format!("{:?}", self.agent.step(world, &mut self.at, dt).unwrap());
        let touched = world.overlaps(&Shape::ball(2.9), self.at, default()).unwrap();
        assert!(touched.iter().all(|hit| hit.entity_as::<Terrain>().is_none()), "in a wall at {}", self.at);
    }
}

#[derive(Data, Default)]
struct Survey {
    maps: Vec<String>,
    tiles: u32,
    solid_cells: u32,
    objects: u32,
    loot: Vec<String>,
}

#[derive(Command)]
struct Go {
    goal: Vec2,
    stopping_distance: f32,
}

#[derive(Command)]
struct Gate {
    at: Vec2,
    open: bool,
}

#[game(entities(Walker), data(Survey), settings(Options), maps, collision = Collision::detect())]
impl Maze {
    fn on_load(world: &mut World) -> Result<()> {
        let Options { map, walls } = world.settings();
        let mut survey = Survey { maps: world.maps(), ..default() };
        let read = world.map(map)?;
        for layer in read.levels.iter().flat_map(|level| &level.layers) {
            let tiles = layer.tiles()?;
            tiles.iter().take(50).try_for_each(|cell| read.tile(cell.number).map(drop))?;
            survey.tiles += tiles.len() as u32;
            survey.solid_cells += layer.values()?.len() as u32;
            survey.objects += layer.objects()?.len() as u32;
        }
        survey.loot =
            read.objects("Walker")?.iter().filter_map(|it| it.properties.get("loot.item")).collect();
        if !walls.is_empty() {
            world.build_map(MapPlan::new(map).walls(walls.as_str()).spawn::<Walker>())?;
        }
        world.set_data(survey)
    }

    #[command]
    fn go(world: &mut World, Go { goal, stopping_distance }: Go) -> Result<()> {
        world.update(world.ids::<Walker>()?[0], |walker| {
            walker.agent = Agent::new(0.0).stopping_at(stopping_distance).with_radius(3.0);
            walker.agent.go_to(goal);
        })
    }

    #[command]
    fn gate(world: &mut World, Gate { at, open }: Gate) -> Result<()> {
        if open { world.reset_cells(at, Vec2::ZERO) } else { world.close_cells(at, Vec2::ZERO, <Id>::NONE) }
    }
}
