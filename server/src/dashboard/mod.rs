//! The server's pages. They only show: no request changes anything.

mod access;
mod charts;
mod metrics;
mod page;

use std::fs;
use std::sync::{Arc, Mutex};

use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};
use panga_broker::Client;
use panga_engine::config::Secret;
use panga_worker::http;
use tokio::net::TcpListener;

use crate::hosting::Runs;
use crate::monitor::Monitor;

const HTML: &str = "text/html; charset=utf-8";
/// The browser loads nothing from other hosts, and runs no script that is within a page.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// A report is one page with its style within it.
const REPORT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; sandbox";

pub(crate) struct Dashboard {
    pub pool: String,
    pub client: Client,
    pub runs: Arc<Runs>,
    pub monitor: Arc<Mutex<Monitor>>,
    pub token: Option<Secret>,
}

impl Dashboard {
    pub async fn serve(self, listener: TcpListener) {
        let dashboard = Arc::new(self);
        http::serve(listener, move |request| dashboard.answer(request)).await;
    }

    fn answer(&self, request: &Request<()>) -> Response<String> {
        let mut response = self.route(request);
        for (name, value) in [
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::CACHE_CONTROL, "no-store"),
            (header::ALLOW, "GET, HEAD"),
        ] {
            response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
        }
        response
    }

    fn route(&self, request: &Request<()>) -> Response<String> {
        let path = request.uri().path();
        if ![Method::GET, Method::HEAD].contains(request.method()) {
            return http::line(StatusCode::METHOD_NOT_ALLOWED, "the dashboard is read-only");
        } else if path == "/health" {
            return http::health(self.client.health());
        } else if let Some(refusal) = access::refusal(request, self.token.as_ref()) {
            return refusal;
        }
        match path {
            "/" => http::content(HTML, page::whole(self).into_string()),
            "/live" => http::content(HTML, page::live(self).into_string()),
            "/style.css" => http::content("text/css", include_str!("style.css")),
            "/refresh.js" => http::content("text/javascript", include_str!("refresh.js")),
            "/icon.svg" => http::content("image/svg+xml", include_str!("icon.svg")),
            "/metrics" => http::metrics(&metrics::registry(self)),
            _ => self.report(path).unwrap_or(http::line(StatusCode::NOT_FOUND, "no such page")),
        }
    }

    fn report(&self, path: &str) -> Option<Response<String>> {
        let run = self.runs.get(path.strip_prefix("/reports/")?.parse().ok()?)?;
        let page =
            fs::read_to_string(self.runs.data.run(run.id).join(run.progress.report?)).ok()?;
        let mut response = http::content(HTML, page);
        let policy = HeaderValue::from_static(REPORT_POLICY);
        response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, policy);
        Some(response)
    }
}
