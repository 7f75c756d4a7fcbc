//! Who may see the dashboard.

use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::header::{AUTHORIZATION, HOST, HeaderValue, WWW_AUTHENTICATE};
use hyper::http::uri::Authority;
use hyper::{Request, Response, StatusCode};
use panga_engine::config::Secret;
use panga_worker::http;

/// The answer to a request that may not see the dashboard. Without a token, the server listens on
/// loopback only.
pub fn refusal(request: &Request<()>, token: Option<&Secret>) -> Option<Response<String>> {
    let Some(Secret(token)) = token else {
        let text = "without a token, the dashboard answers only to localhost or a loopback address";
        return (!is_for_loopback(request)).then(|| http::line(StatusCode::FORBIDDEN, text));
    };
    // Hashes are compared in constant time.
    if given_token(request).is_some_and(|it| blake3::hash(&it) == blake3::hash(token.as_bytes())) {
        return None;
    }
    let text = "give the dashboard's token as the password, with any user name";
    let mut response = http::line(StatusCode::UNAUTHORIZED, text);
    let challenge = HeaderValue::from_static(r#"Basic realm="Panga", charset="UTF-8""#);
    response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
    Some(response)
}

/// A foreign page can make its own name lead to loopback, and the browser then lets it read the answers.
fn is_for_loopback(request: &Request<()>) -> bool {
    let host = request.headers().get(HOST).map(|host| Authority::try_from(host.as_bytes()));
    let Some(Ok(authority)) = host else { return host.is_none() };
    let host = authority.host().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|it: IpAddr| it.is_loopback())
}

fn given_token(request: &Request<()>) -> Option<Vec<u8>> {
    let (scheme, value) = request.headers().get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    match &*scheme.to_ascii_lowercase() {
        "bearer" => Some(value.into()),
        "basic" => {
            let login = BASE64_STANDARD.decode(value).ok()?;
            login.splitn(2, |byte| *byte == b':').nth(1).map(Into::into)
        }
        _ => None,
    }
}
