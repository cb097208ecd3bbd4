//! Which pages may connect. Browsers let any page try, and say where it is from.

/// Whether `entry` makes sense in the list of allowed origins.
pub(crate) fn is_valid(entry: &str) -> bool {
    let has_only_a_host = |(scheme, host): (&str, &str)| {
        !scheme.is_empty() && !host.is_empty() && !host.contains(['/', '*', '?', '#', '@', ' '])
    };
    matches!(entry, "*" | "null")
        || entry.trim_end_matches('/').split_once("://").is_some_and(has_only_a_host)
}

/// Whether a page from `origin` may connect to the server that it knows as `host`.
///
/// The scheme is not compared with our own, which a proxy that ends TLS hides from us.
pub(crate) fn is_allowed(origin: &str, host: &str, allowed: &[String]) -> bool {
    let same = |other: &str| without_default_port(origin).eq_ignore_ascii_case(without_default_port(other));
    ["http", "https"].iter().any(|scheme| same(&format!("{scheme}://{host}")))
        || allowed.iter().any(|entry| entry == "*" || same(entry.trim_end_matches('/')))
}

fn without_default_port(origin: &str) -> &str {
    let port = if origin.starts_with("https://") { ":443" } else { ":80" };
    origin.strip_suffix(port).unwrap_or(origin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_origin_needs_the_same_host_and_port() {
        for (origin, host, expected) in [
            ("http://game.test:8080", "game.test:8080", true),
            ("https://game.test", "GAME.test:443", true),
            ("http://[::1]:8080", "[::1]:8080", true),
            ("http://game.test:8081", "game.test:8080", false),
            ("http://game.test", "game.test:443", false),
            ("http://game.test.other.test", "game.test", false),
            ("null", "game.test", false),
        ] {
            assert_eq!(is_allowed(origin, host, &[]), expected, "{origin} at {host}");
        }
    }

    #[test]
    fn a_listed_origin_needs_the_same_scheme_too() {
        let allowed = ["https://pages.test/".to_owned()];
        assert!(is_allowed("https://pages.test", "game.test", &allowed));
        assert!(!is_allowed("http://pages.test", "game.test", &allowed));
        assert!(is_allowed("http://pages.test", "game.test", &["*".to_owned()]));
    }
}
