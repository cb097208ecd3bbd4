//! Items that never rest. Each is on a shelf, in the store, or in a request.

use tickhost_guest::prelude::*;

#[derive(Data, Default)]
pub struct Books {
    pub shelf: Vec<u32>,
    pub pending: u32,
    /// Items that have come onto the shelf.
    pub moves: u32,
}

#[derive(Letter)]
pub struct Item(pub u32);

#[derive(Request)]
pub struct Given(pub u32);

#[derive(Request)]
pub struct Found;

#[derive(Request)]
pub struct Claimed(pub u32);

pub fn begin(world: &mut World) -> Result<()> {
    let shelf = (0..if world.room_name() == "main" { 60 } else { 0 }).collect();
    world.set_data(Books { shelf, ..default() })
}

pub fn step(world: &mut World) -> Result<()> {
    let (mut books, turn) = (world.data::<Books>()?, world.tick() % 7);
    if turn < 2 {
        store::scan("item/", "", 2, Found)?;
    } else if let Some(item) = books.shelf.pop() {
        let other = if world.room_name() == "main" { "annex" } else { "main" };
        match turn {
            2 | 3 => store::write(
                [store::put(format!("item/{item}"), item.to_string()).if_version(0)],
                Given(item),
            ),
            4 => post::send("nowhere", Item(item), Given(item)),
            _ => post::send(other, Item(item), Given(item)),
        }?;
        books.pending += 1;
    }
    world.set_data(books)
}

/// Both rooms go for the same keys.
pub fn claim(world: &mut World, found: Answer) -> Result<()> {
    let mut books = world.data::<Books>()?;
    for entry in &found.entries {
        store::write(
            [store::delete(&entry.key).if_version(entry.version)],
            Claimed(entry.text().parse().unwrap()),
        )?;
        books.pending += 1;
    }
    world.set_data(books)
}

pub fn book(world: &mut World, answered: u32, item: Option<u32>) -> Result<()> {
    let mut books = world.data::<Books>()?;
    books.shelf.extend(item);
    (books.pending, books.moves) = (books.pending - answered, books.moves + u32::from(item.is_some()));
    world.set_data(books)
}
