//! The transport and the routes, over real loopback sockets and on a manual clock.

mod closing;
mod embedding;
mod http;
mod limits;
mod messages;
mod support;
mod webtransport;
