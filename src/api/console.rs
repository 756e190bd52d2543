//! The console's files. They need no key: all that the console shows, it asks the API for.

use std::sync::Arc;

use axum::Router;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use include_dir::{Dir, include_dir};

use super::App;
use super::extract::Path;
use super::problem::no_such_route;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/console");

/// Only our own files run, and only our own API is called. Requiring trusted types, and allowing none,
/// makes the browser refuse to parse any string as markup.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

pub fn mount(router: Router<Arc<App>>) -> Router<Arc<App>> {
    router
        .route("/", get(async || serve("index.html").await))
        .route("/console/{*path}", get(async |Path(path): Path<String>| serve(&path).await))
}

fn media_type(path: &str) -> Option<&'static str> {
    match path.rsplit_once('.')?.1 {
        "html" => Some("text/html; charset=utf-8"),
        "js" => Some("text/javascript; charset=utf-8"),
        "css" => Some("text/css; charset=utf-8"),
        "svg" => Some("image/svg+xml"),
        _ => None,
    }
}

async fn serve(path: &str) -> Response {
    let Some((file, media_type)) = FILES.get_file(path).zip(media_type(path)) else {
        return no_such_route().await.into_response();
    };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        // After an upgrade, no module may be left over from the release before.
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, file.contents()).into_response()
}
