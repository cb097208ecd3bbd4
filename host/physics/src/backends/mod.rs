//! The four built-in backends. `shared` is compiled once for each number of dimensions, against the
//! libraries and conversions of `plane` or `space`.

mod plane;
mod space;
mod sweep;

use tickhost_schema::collision::Collision;
use tickhost_schema::{Error, ErrorCode};

use crate::Backend;

pub(crate) fn make(collision: &Collision, dimensions: u8) -> Box<dyn Backend> {
    if dimensions == 2 { plane::shared::make(collision) } else { space::shared::make(collision) }
}

/// There are more pairs than the limit allows.
#[derive(Debug)]
struct Crowded;

impl From<Crowded> for Error {
    fn from(_: Crowded) -> Self {
        ErrorCode::QUOTA.because("the query is near more colliders and triangles than max_collision_pairs")
    }
}

/// How many more pairs a step or a query may look at.
struct Allowance(usize);

impl Allowance {
    #[inline]
    fn spend(&mut self, pairs: usize) -> Result<(), Crowded> {
        self.0 = self.0.checked_sub(pairs).ok_or(Crowded)?;
        Ok(())
    }
}
