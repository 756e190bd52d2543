//! The console's files.

use std::sync::Arc;

use axum::Router;

use super::App;

pub fn mount(router: Router<Arc<App>>) -> Router<Arc<App>> {
    router
}
