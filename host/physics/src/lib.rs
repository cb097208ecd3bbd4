//! Collision and rigid bodies.
