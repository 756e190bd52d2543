//! A route, declared once for both the router and the OpenAPI document.

use std::sync::Arc;

use axum::Router;
use axum::handler::Handler;
use axum::routing::{self, MethodRouter};

use super::App;
use super::operation::{Operation, Signature};

pub struct Route {
    pub method: &'static str,
    pub path: &'static str,
    pub words: Words,
    /// Each fills in a part of the operation, the first from the handler's types.
    pub documenters: Vec<fn(&mut Operation)>,
    handler: MethodRouter<Arc<App>>,
}

/// What the types cannot say.
#[derive(Default)]
pub struct Words {
    pub tag: &'static str,
    pub id: &'static str,
    pub summary: &'static str,
    pub details: Option<&'static str>,
    pub answer: &'static str,
}

macro_rules! methods {
    ($($method:ident),*) => {$(
        pub fn $method<H, T: 'static, Arguments>(path: &'static str, handler: H) -> Self
        where
            H: Handler<T, Arc<App>> + Signature<Arguments>,
        {
            Self {
                method: stringify!($method),
                path,
                words: Words::default(),
                documenters: vec![H::document],
                handler: routing::$method(handler),
            }
        }
    )*};
}

impl Route {
    methods!(get, post, delete);

    /// Client generators name their methods after `id`.
    pub fn about(mut self, tag: &'static str, id: &'static str, summary: &'static str) -> Self {
        self.words = Words { tag, id, summary, ..self.words };
        self
    }

    pub fn details(mut self, details: &'static str) -> Self {
        self.words.details = Some(details);
        self
    }

    /// What a successful response holds.
    pub fn answers(mut self, answer: &'static str) -> Self {
        self.words.answer = answer;
        self
    }

    /// Answers a browser's CORS preflight for this path, which is no operation of the document.
    pub fn preflight<H: Handler<T, Arc<App>>, T: 'static>(mut self, handler: H) -> Self {
        self.handler = self.handler.options(handler);
        self
    }

    /// Documents what the handler's types do not show, such as a body that it reads by itself.
    pub fn also(mut self, documenter: fn(&mut Operation)) -> Self {
        self.documenters.push(documenter);
        self
    }
}

pub fn router(routes: Vec<Route>) -> Router<Arc<App>> {
    routes.into_iter().fold(Router::new(), |router, route| router.route(route.path, route.handler))
}
