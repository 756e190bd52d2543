//! Responses whose status and shape are in their type.

use std::marker::PhantomData;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;

use super::operation::{Documented, JSON, Operation};
use crate::service::Reply;

impl<T: JsonSchema> Documented for axum::Json<T> {
    fn document(operation: &mut Operation) {
        operation.gives::<T>(JSON);
    }
}

/// A `T` that is written as JSON already, as a stored reply is.
pub struct Written<T>(String, PhantomData<T>);

impl<T> From<Reply> for Written<T> {
    fn from(reply: Reply) -> Self {
        Self(reply.0, PhantomData)
    }
}

impl<T> IntoResponse for Written<T> {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, HeaderValue::from_static(JSON))], self.0).into_response()
    }
}

impl<T: JsonSchema> Documented for Written<T> {
    fn document(operation: &mut Operation) {
        operation.gives::<T>(JSON);
    }
}

/// A file for a spreadsheet.
pub struct Csv(pub Vec<u8>);

impl IntoResponse for Csv {
    fn into_response(self) -> Response {
        let headers = [(header::CONTENT_TYPE, "text/csv; charset=utf-8"), (header::CONTENT_DISPOSITION, "attachment")];
        (headers, self.0).into_response()
    }
}

impl Documented for Csv {
    fn document(operation: &mut Operation) {
        operation.gives::<String>("text/csv");
    }
}

pub struct Created<T>(pub T);

impl<T: IntoResponse> IntoResponse for Created<T> {
    fn into_response(self) -> Response {
        (StatusCode::CREATED, self.0).into_response()
    }
}

impl<T: Documented> Documented for Created<T> {
    fn document(operation: &mut Operation) {
        T::document(operation);
        operation.status = StatusCode::CREATED.as_u16();
    }
}

impl Documented for axum::response::NoContent {
    fn document(operation: &mut Operation) {
        operation.status = StatusCode::NO_CONTENT.as_u16();
    }
}

/// 200, with no body.
impl Documented for () {}

impl Documented for &'static str {
    fn document(operation: &mut Operation) {
        operation.gives::<String>("text/plain");
    }
}
