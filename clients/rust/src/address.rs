//! Makes the endpoints' URLs of a game's address and a request for a room.

use crate::RoomRequest;

pub(crate) struct WebTransportEndpoint {
    /// The URL that says whether there is one.
    pub offer: String,
    /// The path and the query of a session.
    pub target: String,
}

/// None for the address of a WebSocket.
pub(crate) fn webtransport_endpoint(
    url: &str,
    request: &RoomRequest,
) -> Result<Option<WebTransportEndpoint>, String> {
    let (scheme, place, query) = parts(url);
    let place = format!("{}/wt", place.trim_end_matches('/'));
    let target = with_room(place[place.find('/').unwrap_or_default()..].into(), query, request)?;
    Ok(scheme
        .starts_with("http")
        .then(|| WebTransportEndpoint { offer: format!("{scheme}://{place}"), target }))
}

/// The scheme, the host with the path, and the query.
fn parts(url: &str) -> (&str, &str, &str) {
    let url = url.split_once('#').map_or(url, |(url, _)| url);
    let (place, query) = url.split_once('?').unwrap_or((url, ""));
    let (scheme, place) = place.split_once("://").unwrap_or(("http", place));
    (scheme, place, query)
}

/// For the same room again: without the query, and without the room's name if the address has it.
pub(crate) fn way_back(url: &str, room: &str) -> String {
    let (scheme, place, _) = parts(url);
    let endpoint =
        place.strip_suffix(room).and_then(|rest| rest.strip_suffix('/')).filter(|rest| rest.contains('/'));
    format!("{scheme}://{}", endpoint.filter(|_| scheme.starts_with("ws")).unwrap_or(place))
}

/// The room's name in the address of a WebSocket, as in `ws://HOST/ws/NAME`.
pub(crate) fn room_in(url: &str) -> Option<&str> {
    let (endpoint, room) = parts(url).1.rsplit_once('/')?;
    (endpoint.ends_with("/ws") && room != "ws").then_some(room)
}

/// A [`way_back`] with another game's name. None if it has no place for one.
pub(crate) fn other_game(url: &str, game: &str) -> Option<String> {
    let (scheme, place, _) = parts(url);
    let endpoint = if scheme.starts_with("ws") { "/ws" } else { "" };
    let (tenant, _) = place.trim_end_matches('/').strip_suffix(endpoint)?.rsplit_once('/')?;
    Some(format!("{scheme}://{tenant}/{game}{endpoint}"))
}

/// The same address at another host, where the game's URL is `game`. None if that isn't one, or is less secure.
pub(crate) fn at_host(url: &str, game: &str) -> Option<String> {
    let ((scheme, _, query), (new_scheme, place, new_query)) = (parts(url), parts(game));
    let (place, is_secure) = (place.trim_end_matches('/'), matches!(scheme, "https" | "wss"));
    if !(game.starts_with("https://") || game.starts_with("http://") && !is_secure) {
        return None;
    }
    let query = [query, new_query].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("&");
    let room = room_in(url).map(|room| format!("/{room}")).unwrap_or_default();
    Some(match scheme.starts_with("ws") {
        true => format!("{}://{place}/ws{room}?{query}", new_scheme.replace("http", "ws")),
        false => format!("{new_scheme}://{place}/?{query}"),
    })
}

/// Takes a game's URL, such as `tickhost run` prints, as well as the endpoint's own.
pub(crate) fn endpoint(url: &str, request: &RoomRequest) -> Result<String, String> {
    let (scheme, place, query) = parts(url);
    let folder = place.trim_end_matches('/');
    let endpoint = match scheme {
        "ws" | "wss" if folder.contains('/') => format!("{scheme}://{place}"),
        "ws" | "http" => format!("ws://{folder}/ws"),
        "wss" | "https" => format!("wss://{folder}/ws"),
        _ => return Err("write the address as http://HOST:PORT/PATH".into()),
    };
    with_room(endpoint, query, request)
}

fn with_room(mut endpoint: String, query: &str, request: &RoomRequest) -> Result<String, String> {
    match request.name.as_deref() {
        // These would lead to another path. The server judges all other names.
        Some(name @ ("" | "." | "..")) => return Err(format!("{name:?} isn't a room's name")),
        Some(name) => endpoint = format!("{}/{}", endpoint.trim_end_matches('/'), encode(name)),
        None => {}
    }
    Ok(match merge(query, request) {
        query if query.is_empty() => endpoint,
        query => format!("{endpoint}?{query}"),
    })
}

/// Keeps the address's own query as it is spelled, except for the keys that the request has too.
fn merge(query: &str, request: &RoomRequest) -> String {
    let mut pairs: Vec<_> = query.split('&').filter(|pair| !pair.is_empty()).map(String::from).collect();
    for (key, value) in &request.query {
        let key = encode(key);
        pairs.retain(|pair| pair.split('=').next() != Some(&key));
        pairs.push(format!("{key}={}", encode(value)));
    }
    pairs.join("&")
}

/// Percent-encodes all but RFC 3986's unreserved characters.
fn encode(text: &str) -> String {
    let encode_byte = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    text.bytes().map(encode_byte).collect()
}

#[cfg(test)]
mod tests {
    use super::{at_host, endpoint, other_game};
    use crate::{Create, RoomRequest};

    #[test]
    fn an_address_leads_to_the_endpoint() {
        for (given, meant) in [
            ("127.0.0.1:80", "ws://127.0.0.1:80/ws"),
            ("localhost:80/g?a=http://b", "ws://localhost:80/g/ws?a=http://b"),
            ("http://127.0.0.1:80/", "ws://127.0.0.1:80/ws"),
            ("http://localhost/t/g", "ws://localhost/t/g/ws"),
            ("http://localhost/t/g/?a#b", "ws://localhost/t/g/ws?a"),
            ("ws://[::1]:80?a=/b", "ws://[::1]:80/ws?a=/b"),
            ("https://localhost/g", "wss://localhost/g/ws"),
            ("ws://localhost/", "ws://localhost/ws"),
            ("ws://localhost/play?a", "ws://localhost/play?a"),
        ] {
            assert_eq!(endpoint(given, &RoomRequest::any()).as_deref(), Ok(meant));
        }
    }

    #[test]
    fn a_request_is_encoded_and_wins_over_the_query_of_the_address() {
        let request = RoomRequest::named("a/b?").create(Create::Always).label("k=", "é &+");
        assert_eq!(
            endpoint("http://localhost/g?seats=2&a=b", &request.setting("bots", "0").seats(4).private())
                .unwrap(),
            "ws://localhost/g/ws/a%2Fb%3F\
             ?a=b&create=always&label.k%3D=%C3%A9%20%26%2B&private=true&seats=4&set.bots=0"
        );
        let request = RoomRequest::named("den").create(Create::Never);
        assert_eq!(
            endpoint("ws://localhost/play/", &request).unwrap(),
            "ws://localhost/play/den?create=never"
        );
    }

    #[test]
    fn another_game_takes_the_place_of_the_last_name() {
        for (given, meant) in [
            ("https://localhost/t/g/", Some("https://localhost/t/arena")),
            ("ws://localhost/t/g/ws", Some("ws://localhost/t/arena/ws")),
            ("http://localhost/", None),
            ("ws://localhost/ws", None),
            ("ws://localhost/t/play", None),
        ] {
            assert_eq!(other_game(given, "arena").as_deref(), meant);
        }
    }

    #[test]
    fn another_host_gets_the_same_request_over_no_weaker_a_connection() {
        for (given, game, meant) in [
            ("a:1/t/g?seats=2", "http://b:2/t/g/?sent=true", Some("http://b:2/t/g/?seats=2&sent=true")),
            ("ws://a/t/g/ws/den", "https://b/t/g/?sent=true", Some("wss://b/t/g/ws/den?sent=true")),
            ("https://a/t/g", "http://b/t/g/", None),
            ("wss://a/t/g/ws", "http://b/t/g/", None),
            ("http://a/t/g", "the room is busy", None),
        ] {
            assert_eq!(at_host(given, game).as_deref(), meant);
        }
    }

    #[test]
    fn a_bad_address_or_name_names_its_fault() {
        for (url, name, fault) in [
            ("ftp://localhost", "den", "write the address as"),
            ("localhost:80", "", "isn't a room's name"),
            ("localhost:80", "..", "isn't a room's name"),
        ] {
            assert!(endpoint(url, &RoomRequest::named(name)).unwrap_err().contains(fault), "{url} {name}");
        }
    }
}
