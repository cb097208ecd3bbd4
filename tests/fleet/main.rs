//! Several `tickhost serve` processes on a real PostgreSQL server.

mod agones;
mod database;
mod draining;
mod faults;
mod fleet;
mod managing;
mod outside;
mod routing;

#[allow(dead_code, reason = "the other end-to-end tests use the rest")]
#[path = "../e2e/hosted.rs"]
mod hosted;
#[allow(dead_code, reason = "the other end-to-end tests use the rest")]
#[path = "../e2e/postgres.rs"]
mod postgres;
#[allow(dead_code, reason = "the other end-to-end tests use the rest")]
#[path = "../e2e/range.rs"]
mod range;
#[allow(dead_code, reason = "the other end-to-end tests use the rest")]
#[path = "../e2e/served.rs"]
mod served;
#[allow(dead_code, reason = "the other end-to-end tests use the rest")]
#[path = "../e2e/shop.rs"]
mod shop;
#[allow(dead_code, reason = "the other end-to-end tests use the rest")]
#[path = "../e2e/support.rs"]
mod support;
#[allow(dead_code, reason = "the other end-to-end tests use the rest")]
#[path = "../e2e/tokens.rs"]
mod tokens;
#[allow(dead_code, reason = "the other end-to-end tests use the rest")]
#[path = "../e2e/visitor.rs"]
mod visitor;
