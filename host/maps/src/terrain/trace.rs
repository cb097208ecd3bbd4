//! The loops around a set of whole cells, however far apart they are.

use super::limits::{TerrainError, Work, price};

/// A row and a column, so that they sort by row.
type Solid = (i64, i64);

/// A horizontal side, as long as it can be. It runs to the right on top of a solid and to the left beneath one.
struct Side {
    y: i64,
    from: i64,
    to: i64,
}

/// Gives corners, as `x` and `y` in cells.
pub fn loops(mut cells: Vec<Solid>, work: &mut Work) -> Result<Vec<Vec<[i64; 2]>>, TerrainError> {
    if !cells.is_sorted() {
        work.spend(cells.len(), 2 * price::ITEM)?;
        cells.sort();
    }
    cells.dedup();
    let mut sides = Vec::new();
    for beneath in [false, true] {
        add_sides(&cells, beneath, &mut sides);
        work.check_points(2 * sides.len())?;
    }
    work.spend(2 * sides.len(), price::SHAPE)?;

    let mut next = successors(&sides);
    let mut loops = Vec::new();
    for mut at in 0..sides.len() {
        let mut corners = Vec::new();
        while let Some(following) = next[at].take() {
            let Side { y, from, to } = sides[at];
            corners.extend([[from, y], [to, y]]);
            at = following;
        }
        if !corners.is_empty() {
            loops.push(corners);
        }
    }
    Ok(loops)
}

fn add_sides(cells: &[Solid], beneath: bool, sides: &mut Vec<Side>) {
    let (first, mut others) = (sides.len(), cells.iter().peekable());
    for &(row, column) in cells {
        let neighbour = (if beneath { row + 1 } else { row - 1 }, column);
        while others.next_if(|&&other| other < neighbour).is_some() {}
        if others.peek() != Some(&&neighbour) {
            let y = row + i64::from(beneath);
            match sides[first..].last_mut() {
                Some(side) if (side.y, side.to) == (y, column) => side.to += 1,
                _ => sides.push(Side { y, from: column, to: column + 1 }),
            }
        }
    }
    if beneath {
        sides[first..].iter_mut().for_each(|side| std::mem::swap(&mut side.from, &mut side.to));
    }
}

/// Down any vertical line, the ends of sides pair off. Where two solids touch at a corner, the upper one's end comes
/// first, which keeps their loops apart.
fn successors(sides: &[Side]) -> Vec<Option<usize>> {
    let ends = sides.iter().enumerate().flat_map(|(at, side)| {
        [(side.from, true), (side.to, false)]
            .map(|(x, starts)| ((x, side.y, side.from < side.to), starts, at))
    });
    let mut ends: Vec<_> = ends.collect();
    ends.sort_unstable_by_key(|end| end.0);
    let mut next = vec![None; sides.len()];
    for &[(_, upper_starts, upper), (_, _, lower)] in ends.as_chunks().0 {
        if upper_starts { next[lower] = Some(upper) } else { next[upper] = Some(lower) }
    }
    next
}
