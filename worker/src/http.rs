//! The HTTP server behind a worker's `--metrics` and the server's dashboard.

use std::convert::Infallible;
use std::time::Duration;

use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use panga_broker::Health;
use prometheus_client::encoding::text::encode;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

/// These limits keep idle clients from using up the process's file descriptors.
const MOST_CLIENTS: usize = 64;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(60);
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Answers requests, one on each connection, for as long as it is polled.
pub async fn serve(
    listener: TcpListener,
    answer: impl Fn(&Request<()>) -> Response<String> + Clone + Send + 'static,
) {
    let mut settings = http1::Builder::new();
    settings.keep_alive(false).half_close(true);
    settings.timer(TokioTimer::new()).header_read_timeout(REQUEST_TIMEOUT);
    let mut clients = JoinSet::new();
    loop {
        while clients.len() >= MOST_CLIENTS {
            clients.join_next().await;
        }
        let Ok((stream, _)) = listener.accept().await else {
            sleep(ACCEPT_RETRY).await;
            continue;
        };
        let answer = answer.clone();
        let service = service_fn(move |request: Request<_>| {
            std::future::ready(Ok::<_, Infallible>(answer(&request.map(drop))))
        });
        let connection = settings.serve_connection(TokioIo::new(stream), service);
        clients.spawn(timeout(RESPONSE_TIMEOUT, connection));
    }
}

/// A successful response of a media type.
pub fn content(media_type: &'static str, body: impl Into<String>) -> Response<String> {
    let mut response = Response::new(body.into());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

/// A response of one line.
pub fn line(status: StatusCode, text: &str) -> Response<String> {
    let mut response = content("text/plain; charset=utf-8", format!("{text}\n"));
    *response.status_mut() = status;
    response
}

/// The page `/health` of a member of a pool.
pub fn health(health: Health) -> Response<String> {
    let unavailable = StatusCode::SERVICE_UNAVAILABLE;
    match health {
        Health::Connected => line(StatusCode::OK, "ok"),
        Health::Blocked => line(unavailable, "the broker is short of memory or disk"),
        Health::Disconnected => line(unavailable, "no connection to the broker"),
    }
}

/// The page `/metrics`.
pub fn metrics(registry: &Registry) -> Response<String> {
    let mut page = String::new();
    encode(&mut page, registry).expect("a string takes any text");
    content(OPEN_METRICS, page)
}
