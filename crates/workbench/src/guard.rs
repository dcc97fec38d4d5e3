//! Keeps other sites out: any page can make a browser send a request to loopback.

use axum::extract::Request;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, HOST, ORIGIN, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;

use crate::{Fault, TIME, refuse};

/// The editor and the views bring their styles inline.
const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; \
                      img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

fn is_from_own_page(port: u16, headers: &HeaderMap) -> bool {
    let header = |name| headers.get(name).map(|it: &HeaderValue| it.to_str().unwrap_or_default());
    let host = header(HOST).filter(|host| {
        ["127.0.0.1", "localhost"].iter().any(|name| *host == format!("{name}:{port}"))
    });
    host.is_some_and(|host| header(ORIGIN).is_none_or(|origin| origin == format!("http://{host}")))
}

pub async fn admit(port: u16, request: Request, next: Next) -> Response {
    if !is_from_own_page(port, request.headers()) {
        return refuse(
            StatusCode::FORBIDDEN,
            Fault::new("the workbench answers only its own page"),
        );
    }
    let Ok(mut response) = tokio::time::timeout(3 * TIME, next.run(request)).await else {
        return refuse(StatusCode::REQUEST_TIMEOUT, Fault::new("the request took too long"));
    };
    let headers = [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CACHE_CONTROL, "no-cache"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
