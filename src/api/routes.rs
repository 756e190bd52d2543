//! The table of routes, and the OpenAPI document that must agree with it.

use std::sync::Arc;

use axum::Router;
use axum::handler::Handler;
use axum::routing::{self, MethodRouter};
use include_dir::{Dir, include_dir};
use serde_json::Value;

use super::App;

static DOCUMENT_PARTS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/api/openapi");

#[derive(Default)]
pub struct Routes(Vec<(&'static str, &'static str, MethodRouter<Arc<App>>)>);

macro_rules! methods {
    ($($method:ident),*) => {$(
        pub fn $method<H: Handler<T, Arc<App>>, T: 'static>(mut self, path: &'static str, handler: H) -> Self {
            self.0.push((stringify!($method), path, routing::$method(handler)));
            self
        }
    )*};
}

impl Routes {
    methods!(get, post, delete);

    pub fn into_router(self) -> Router<Arc<App>> {
        self.0.into_iter().fold(Router::new(), |router, (_, path, handler)| router.route(path, handler))
    }
}

fn merge(whole: &mut Value, part: Value) {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.into_iter().for_each(|(key, value)| merge(whole.entry(key).or_insert(Value::Null), value))
        }
        (whole, part) => *whole = part,
    }
}

/// The parts in `openapi/` as one document. Any operation may answer with a problem document.
pub fn document() -> Result<Value, toml::de::Error> {
    let mut document = serde_json::json!({"info": {"version": env!("CARGO_PKG_VERSION")}});
    for part in DOCUMENT_PARTS.files() {
        merge(&mut document, toml::from_slice(part.contents())?);
    }
    let problem = serde_json::json!({"$ref": "#/components/responses/Problem"});
    let paths = document["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
    for (_, operation) in paths.filter_map(Value::as_object_mut).flatten() {
        merge(operation, serde_json::json!({"responses": {"4XX": problem, "503": problem}}));
    }
    Ok(document)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn the_document_describes_exactly_the_routes_that_are_served() {
        let served: BTreeSet<_> =
            crate::api::routes().0.iter().map(|(method, path, _)| format!("{method} {path}")).collect();
        let document = super::document().unwrap();
        let operations = |(path, item): (&String, &serde_json::Value)| {
            item.as_object().unwrap().keys().map(|method| format!("{method} {path}")).collect::<Vec<_>>()
        };
        assert_eq!(served, document["paths"].as_object().unwrap().iter().flat_map(operations).collect());
    }
}
