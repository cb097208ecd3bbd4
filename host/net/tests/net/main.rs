//! The transport and the routes, over real loopback sockets and on a manual clock.

/// The default, but for these fields.
macro_rules! config {
    ($($field:ident: $value:expr),*) => {{
        let mut config = tickhost_net::NetConfig::default();
        $(config.$field = $value;)*
        config
    }};
}

mod closing;
mod embedding;
mod http;
mod limits;
mod messages;
mod support;
mod webtransport;
