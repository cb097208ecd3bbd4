//! The services that an operator lets games call, and the calls.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use axum::body::Bytes;
use axum::http::header::{CONTENT_TYPE, USER_AGENT};
use axum::http::{self, HeaderMap, HeaderName, HeaderValue, Uri};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tickhost_room::outside::{Answer, HttpCall, Outcome, Request};
use tickhost_schema::{Error, ErrorCode};
use tokio::runtime::Runtime;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep_until, timeout_at};

use crate::lock;

const MAX_SERVICES: usize = 32;
const OWN_HEADERS: [&str; 5] =
    ["host", "content-length", "transfer-encoding", "connection", "idempotency-key"];

/// One service, as the operator describes it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Service {
    /// A game's path is added to it.
    pub url: String,
    /// Sent with every call. No game and no answer of the admin API gets them.
    pub headers: BTreeMap<String, String>,
    /// From a call's tick to the end of its response.
    pub timeout_ms: u64,
    pub max_response_bytes: u64,
    /// Over all rooms of the account. More calls wait for their turn.
    pub calls_per_second: u64,
    pub max_connections: u64,
}

impl Default for Service {
    fn default() -> Self {
        let (url, headers) = Default::default();
        Self {
            url,
            headers,
            timeout_ms: 10_000,
            max_response_bytes: 256 << 10,
            calls_per_second: 100,
            max_connections: 32,
        }
    }
}

/// Services by name, known to be good.
#[derive(Clone, Default)]
pub struct Services(Arc<BTreeMap<String, Arc<Endpoint>>>);

struct Endpoint {
    service: Service,
    headers: HeaderMap,
    connections: Semaphore,
    /// Each call moves this on by its share of the rate. It may be a second ahead of the present.
    spent_until: Mutex<Instant>,
}

/// One thread makes all calls, so that no tick and no player's connection waits for them.
struct Caller {
    runtime: Runtime,
    client: Client<HttpsConnector<HttpConnector>, Full<Bytes>>,
}

static CALLER: LazyLock<Result<Caller, String>> =
    LazyLock::new(|| Caller::start().map_err(|error| error.to_string()));

impl Caller {
    fn start() -> Result<Self, Box<dyn std::error::Error>> {
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        let tls =
            rustls::ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
                .with_safe_default_protocol_versions()?
                .with_root_certificates(roots)
                .with_no_client_auth();
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let connector = HttpsConnectorBuilder::new()
            .with_tls_config(tls)
            .https_or_http()
            .enable_http1()
            .wrap_connector(tcp);
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime = runtime
            .worker_threads(1)
            .max_blocking_threads(64)
            .thread_name("services")
            .enable_all()
            .build()?;
        Ok(Self {
            runtime,
            client: Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector),
        })
    }
}

impl Services {
    /// An error quotes no URL and no header's value.
    pub fn new(services: &BTreeMap<String, Service>) -> Result<Self, String> {
        if services.len() > MAX_SERVICES {
            return Err(format!("there are more than {MAX_SERVICES} services"));
        }
        let open = |(name, service): (&String, &Service)| {
            crate::rooms::is_room_name(name).map_err(|rule| rule.replace("room", "service"))?;
            // Reading the system's certificates takes too long for a tick.
            CALLER.as_ref().map_err(|error| format!("the server can't make calls: {error}"))?;
            Ok((name.clone(), Endpoint::new(service).map_err(|error| format!("{name}.{error}"))?.into()))
        };
        services.iter().map(open).collect::<Result<_, _>>().map(|all| Self(Arc::new(all)))
    }

    /// `name` is the request's own, for good.
    pub(super) fn call(
        &self,
        request: Arc<Request>,
        name: String,
        done: impl FnOnce(Outcome) + Send + 'static,
    ) {
        let Request::Call(HttpCall { service, .. }) = &*request else { return };
        let Some((endpoint, Ok(caller))) = self.0.get(service).map(|endpoint| (endpoint.clone(), &*CALLER))
        else {
            let known = self.0.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            let known = if known.is_empty() { "none" } else { &known };
            return done(Err(ErrorCode::NOT_FOUND
                .because(format!("there is no service {service}; the operator has named {known}"))));
        };
        let deadline = Instant::now() + Duration::from_millis(endpoint.service.timeout_ms);
        caller.runtime.spawn(async move {
            if let Request::Call(call) = &*request {
                done(
                    endpoint
                        .call(caller, call, &name, deadline)
                        .await
                        .map_err(|error| error.at(&call.service)),
                );
            }
        });
    }
}

impl Endpoint {
    fn new(service: &Service) -> Result<Self, String> {
        let is_base = |uri: Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.host().is_some_and(|host| !host.is_empty())
                && uri.authority().is_some_and(|authority| !authority.as_str().contains('@'))
        };
        if service.url.contains(['?', '#']) || !service.url.parse().is_ok_and(is_base) {
            return Err("url: write it like https://example.com/api, with no user and no query".into());
        }
        for (key, value, most) in [
            ("timeout_ms", service.timeout_ms, 600_000),
            ("max_response_bytes", service.max_response_bytes, 4 << 20),
            ("calls_per_second", service.calls_per_second, 100_000),
            ("max_connections", service.max_connections, 10_000),
        ] {
            if !(1..=most).contains(&value) {
                return Err(format!("{key}: it must be from 1 to {most}"));
            }
        }
        let mut headers = HeaderMap::from_iter([(USER_AGENT, HeaderValue::from_static("tickhost"))]);
        for (name, value) in &service.headers {
            let key =
                HeaderName::try_from(name).map_err(|_| "headers: one has a name that HTTP doesn't allow")?;
            if OWN_HEADERS.contains(&key.as_str()) {
                return Err(format!("headers.{key}: the server sets this one itself"));
            }
            let wrong = |_| format!("headers.{key}: the value has a line break or another control character");
            let mut value = HeaderValue::try_from(value).map_err(wrong)?;
            value.set_sensitive(true);
            headers.try_insert(key, value).map_err(|_| "headers: there are too many")?;
        }
        let connections = Semaphore::new(service.max_connections as usize);
        Ok(Self { service: service.clone(), headers, connections, spent_until: Instant::now().into() })
    }

    /// None if it wouldn't come in time.
    fn take_turn(&self, deadline: Instant) -> Option<Instant> {
        let (mut spent_until, now, second) =
            (lock(&self.spent_until), Instant::now(), Duration::from_secs(1));
        let paid = (*spent_until).max(now) + second / self.service.calls_per_second as u32;
        let turn = now + (paid - now).saturating_sub(second);
        (turn < deadline).then(|| (*spent_until = paid, turn).1)
    }

    async fn call(&self, caller: &Caller, call: &HttpCall, name: &str, deadline: Instant) -> Outcome {
        let Service { timeout_ms, calls_per_second, max_connections, .. } = self.service;
        let busy = |name, limit| ErrorCode::QUOTA.because(format!("the call wasn't made: {name} is {limit}"));
        sleep_until(self.take_turn(deadline).ok_or_else(|| busy("calls_per_second", calls_per_second))?)
            .await;
        let connection = timeout_at(deadline, self.connections.acquire()).await;
        let in_time = connection.ok().filter(|_| Instant::now() < deadline);
        let _connection = in_time.ok_or_else(|| busy("max_connections", max_connections))?;
        let late = |_| ErrorCode::TIMED_OUT.because(format!("it didn't answer: timeout_ms is {timeout_ms}"));
        timeout_at(deadline, self.exchange(caller, call, name)).await.map_err(late)?
    }

    async fn exchange(&self, caller: &Caller, call: &HttpCall, name: &str) -> Outcome {
        let key = crate::hex(&Sha256::digest(name)[..16]);
        let mut request = http::Request::builder()
            .method(call.method.as_str())
            .uri(format!("{}{}", self.service.url.trim_end_matches('/'), call.path))
            .header("idempotency-key", key);
        if let Some(content_type) = &call.content_type {
            request = request.header(CONTENT_TYPE, content_type);
        }
        let request = request.body(Full::from(call.body.clone()));
        let mut request = request.map_err(|_| ErrorCode::INVALID.because("that isn't an HTTP request"))?;
        request.headers_mut().extend(self.headers.clone());

        let response = caller.client.request(request).await.map_err(|error| unreachable(&error))?;
        let (number, limit) = (response.status().as_u16().into(), self.service.max_response_bytes);
        match Limited::new(response.into_body(), limit as usize).collect().await {
            Ok(body) => Ok(Answer { number, body: body.to_bytes().into(), entries: Vec::new() }),
            Err(error) if error.is::<LengthLimitError>() => {
                Err(ErrorCode::QUOTA.because(format!("it answered too much: max_response_bytes is {limit}")))
            }
            Err(error) => Err(unreachable(&*error)),
        }
    }
}

/// The whole cause may name the service's host, so only the operator's log gets it.
fn unreachable(error: &(dyn std::error::Error + 'static)) -> Error {
    let causes: Vec<_> = std::iter::successors(Some(error), |error| error.source()).collect();
    let text = causes.iter().map(ToString::to_string).collect::<Vec<_>>().join(": ");
    tracing::debug!(target: "tickhost", "a call to a service failed: {text}");
    let kind =
        causes.iter().find_map(|cause| cause.downcast_ref::<std::io::Error>()).map(std::io::Error::kind);
    ErrorCode::UNAVAILABLE.because(match kind {
        _ if text.contains("certificate") => "its certificate isn't trusted",
        _ if text.contains("dns error") => "its host's name isn't known",
        Some(std::io::ErrorKind::ConnectionRefused) => "it refused the connection",
        _ => "it can't be reached, or broke off its answer",
    })
}
