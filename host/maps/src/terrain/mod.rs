//! The walls and the navigation grid that chosen parts of a map make.

mod choose;
mod cover;
mod limits;
mod outline;
mod plan;
mod shapes;
mod trace;
mod union;

pub use self::limits::{TerrainError, TerrainLimits};
use self::limits::{Work, listed, price};
pub use self::plan::{Choice, ChosenValue, TerrainPlan};
use crate::grid::{HAIR, Spot};
use crate::{Grid, Level, Map, Orientation, Point};

#[derive(Clone, Debug, PartialEq)]
pub struct Terrain {
    /// For each entry of [`TerrainPlan::walls`], the loops around the union of all that it chose. Outer loops have a
    /// positive shoelace area and holes a negative one. Loops may touch at a corner but never cross, and their first
    /// point is not repeated.
    pub outlines: Vec<Vec<Vec<Point>>>,
    /// It covers the box around the chosen levels.
    pub grid: Grid,
}

impl Terrain {
    /// Takes time in proportion to [`TerrainLimits::max_terrain_work`] at most.
    pub fn build(map: &Map, plan: &TerrainPlan, limits: &TerrainLimits) -> Result<Self, TerrainError> {
        if map.orientation != Orientation::Orthogonal {
            return Err(TerrainError::new(format!(
                "it is {}, and walls and paths can be made only from an orthogonal map; its layers and objects can \
                 still be read",
                map.orientation.name()
            )));
        }
        let work = &mut Work::new(limits);
        let levels = plan.levels_of(map)?;
        check_apart(&levels, work)?;
        let blocked = choose::all(map, &levels, &plan.blocked, work)?;
        let walls = plan.walls.iter().map(|choices| choose::all(map, &levels, choices, work));
        let walls = walls.collect::<Result<Vec<_>, _>>()?;

        let model =
            choose::first_with_cells(&blocked).or_else(|| choose::first_with_cells(walls.iter().flatten()));
        let mut grid = cover::open_levels(&levels, model, plan.cell_size, work)?;
        shapes::for_each(map, &blocked, work, |piece, work| cover::close(&mut grid, piece, work))?;
        let outlines = walls.iter().map(|chosen| outline::of(map, chosen, work)).collect::<Result<_, _>>()?;
        Ok(Self { outlines, grid })
    }
}

fn check_apart(levels: &[&Level], work: &mut Work) -> Result<(), TerrainError> {
    work.spend(levels.len(), price::SHAPE)?;
    let mut boxes: Vec<_> = levels.iter().map(|level| box_of(level)).collect();
    boxes.sort_by(|[a, _], [b, _]| a[0].total_cmp(&b[0]));
    for (at, [min, max]) in boxes.iter().enumerate() {
        for [other_min, other_max] in boxes[at + 1..].iter().take_while(|[other, _]| other[0] < max[0]) {
            work.spend(1, price::LOOK)?;
            if (0..2).all(|axis| max[axis].min(other_max[axis]) - min[axis].max(other_min[axis]) > HAIR) {
                let names = listed(levels.iter().map(|level| &level.name));
                return Err(TerrainError::new(format!("its levels overlap, so choose among them: {names}")));
            }
        }
    }
    Ok(())
}

fn box_of(level: &Level) -> [Spot; 2] {
    let min = level.position.map(f64::from);
    [min, [0, 1].map(|axis| min[axis] + f64::from(level.size[axis]))]
}
