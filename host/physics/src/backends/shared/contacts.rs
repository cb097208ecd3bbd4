//! The narrow phase: which pairs touch, where they end up or along a fast body's way.

use std::collections::BTreeMap;
use std::hint::black_box;

use tickhost_schema::collision::Mode;

use super::geometry::{self, Placed, Touch};
use super::scene::{Home, Piece, Scene};
use super::{Allowance, Crowded, Vector, vector, vector_for_room};
use crate::{Contact, Moved, Step};

impl Piece {
    pub fn placed(&self) -> Placed<'_> {
        Placed { shape: &*self.shape, pose: &self.pose }
    }

    /// `touch` pushes this piece away from the other.
    #[inline]
    pub fn contact(&self, other: &Self, touch: Touch) -> Contact {
        let (sides, normal) = match self.side.entity < other.side.entity {
            true => ([self.side, other.side], touch.normal),
            false => ([other.side, self.side], -touch.normal),
        };
        Contact {
            sides,
            normal: vector_for_room(normal),
            point: vector_for_room(touch.point),
            depth: touch.depth,
            impulse: 0.0,
            trigger: self.trigger | other.trigger,
        }
    }

    #[inline]
    fn touch(&self, other: &Self, allowance: &mut Allowance) -> Result<Option<Touch>, Crowded> {
        let skin = if self.trigger | other.trigger { 0.0 } else { self.skin.max(other.skin) };
        if self.radius == 0.0 || other.radius == 0.0 {
            return geometry::touch(self.placed(), other.placed(), skin, allowance);
        }
        // Most things in most games are round, and parry takes longer to tell that than to test them.
        let (apart, radii) = (self.pose.translation - other.pose.translation, self.radius + other.radius);
        let distance = apart.length();
        Ok((distance < radii + skin).then(|| {
            let normal = if distance > 1e-12 { apart / distance } else { -Vector::X };
            let point = other.pose.translation + normal * (other.radius + (distance - radii) / 2.0);
            Touch { normal, point, depth: (radii - distance).max(0.0), fraction: 0.0 }
        }))
    }
}

impl Scene {
    /// The first is convex. The order depends on nothing but the two, so that neither does the rounding.
    #[inline]
    fn in_order(&self, pair: [u32; 2]) -> Option<[&Piece; 2]> {
        let (a, b) = (&self.pieces[pair[0] as usize], &self.pieces[pair[1] as usize]);
        let rank = |piece: &Piece| (piece.mode == Mode::Static, piece.side.entity);
        a.meets(b).then(|| if rank(a) < rank(b) { [a, b] } else { [b, a] })
    }

    /// Puts what touches now in front of `contacts`, and ends the step.
    pub fn find_contacts(
        &mut self,
        allowance: &mut Allowance,
        contacts: &mut Vec<Contact>,
    ) -> Result<(), Crowded> {
        let mut known = std::mem::take(&mut self.known);
        if self.trees[Home::Resting as usize].bvh.is_empty() {
            known.clear();
        }
        known.retain(|(pair, _)| pair.iter().all(|&index| self.lies_still(index)));
        let still = known.len();
        let found = allowance.spend(still).and_then(|()| {
            self.pairs.chunks(64).try_for_each(|pairs| {
                // Asks for all their pieces at once, rather than wait for each behind a branch.
                black_box(
                    pairs
                        .as_flattened()
                        .iter()
                        .fold(0, |all, &index| all | self.pieces[index as usize].layer),
                );
                for &pair in pairs {
                    if let Some([a, b]) = self.in_order(pair)
                        && let Some(touch) = a.touch(b, allowance)?
                    {
                        known.push((pair, a.contact(b, touch)));
                    }
                }
                Ok(())
            })
        });
        if found.is_ok() {
            contacts.splice(..0, known.iter().map(|(_, contact)| *contact));
            self.settle();
        } else {
            known.truncate(still);
        }
        self.known = known;
        found
    }

    /// Adds what fast bodies met on their way. One that the game drives stops at the first solid collider;
    /// the solver stops its own.
    pub fn sweep_fast_bodies(&mut self, allowance: &mut Allowance, out: &mut Step) -> Result<(), Crowded> {
        if self.under_way.is_empty() {
            return Ok(());
        }
        let mut hits = self.hits_on_the_way(allowance)?;
        hits.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.sides.cmp(&b.1.sides)));
        let mut stops = BTreeMap::new();
        for (fraction, contact, stops_it) in hits {
            let keys = contact.sides.map(|side| side.key);
            if keys.iter().all(|key| stops.get(key).is_none_or(|&stop| fraction <= stop)) {
                out.contacts.push(contact);
                let stopped = keys.into_iter().filter(|&key| {
                    stops_it && self.placement(key).is_some_and(|body| body.body.settings.fast)
                });
                stops.extend(stopped.map(|key| (key, fraction)));
            }
        }
        for key in std::mem::take(&mut self.under_way) {
            let Some(body) = self.placement(key).filter(|body| body.body.settings.fast) else { continue };
            let (mut pose, mut motion) = (body.pose, body.motion);
            if motion.origin == pose.position {
                continue;
            }
            if let Some(&fraction) = stops.get(&key) {
                pose.position = vector_for_room(vector(&motion.origin) - self.way_back(key) * fraction);
                self.move_to(key, pose);
            }
            motion.origin = pose.position;
            self.placement_mut(key).into_iter().for_each(|body| body.motion = motion);
            out.moved.push(Moved { key, pose, motion });
        }
        Ok(())
    }

    /// Each hit's fraction and contact, and whether it stops the body. Two fast bodies move at once, and
    /// anything else is where it ends up.
    fn hits_on_the_way(&self, allowance: &mut Allowance) -> Result<Vec<(f32, Contact, bool)>, Crowded> {
        let mut hits = Vec::new();
        for [a, b] in
            self.pairs.iter().filter_map(|&pair| self.in_order(pair)).filter(|[a, b]| a.fast | b.fast)
        {
            let solid = !(a.trigger | b.trigger);
            let [back_a, back_b] = [a, b].map(|piece| {
                let solved = self.rigid && piece.mode == Mode::Dynamic && solid;
                if piece.fast && !solved { self.way_back(piece.side.key) } else { Vector::ZERO }
            });
            let starts = [a.pose.append_translation(back_a), b.pose.append_translation(back_b)];
            let (mover, other) =
                (Placed { pose: &starts[0], ..a.placed() }, Placed { pose: &starts[1], ..b.placed() });
            let gap = if solid { self.tolerance } else { 0.0 };
            if let Some(touch) = geometry::cast(mover, (back_b - back_a, 1.0), gap, other, allowance)? {
                let point = touch.point - back_b * touch.fraction;
                hits.push((touch.fraction, a.contact(b, Touch { point, ..touch }), solid));
            } else if [a, b].iter().any(|piece| self.appeared.contains(&piece.side.key)) {
                // A cast skips what a shape moves out of, and a shot at point-blank range does that.
                let touch = geometry::touch(mover, other, 0.0, allowance)?;
                hits.extend(touch.map(|touch| (0.0, a.contact(b, touch), false)));
            }
        }
        Ok(hits)
    }
}
