//! How a handler's argument and return types describe its OpenAPI operation.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

pub const JSON: &str = "application/json";

/// An extractor or a response, which knows its own part of an operation.
pub trait Documented {
    fn document(_: &mut Operation) {}
}

impl<S> Documented for axum::extract::State<S> {}
impl Documented for axum::http::HeaderMap {}

/// Any operation may answer with a problem document, so only success is described.
impl<T: Documented, E> Documented for Result<T, E> {
    fn document(operation: &mut Operation) {
        T::document(operation);
    }
}

/// A handler whose arguments and response are all documented.
pub trait Signature<Arguments> {
    fn document(operation: &mut Operation);
}

macro_rules! signature {
    ($($argument:ident),*) => {
        impl<F, Pending, $($argument: Documented),*> Signature<($($argument,)*)> for F
        where
            F: FnOnce($($argument),*) -> Pending,
            Pending: Future<Output: Documented>,
        {
            fn document(operation: &mut Operation) {
                $($argument::document(operation);)*
                Pending::Output::document(operation);
            }
        }
    };
}
signature!();
signature!(A);
signature!(A, B);
signature!(A, B, C);
signature!(A, B, C, D);
signature!(A, B, C, D, E);

/// The named schemas of the document. A field that may be left out of a request may always be in a response.
pub struct Schemas {
    pub read: SchemaGenerator,
    pub written: SchemaGenerator,
}

impl Schemas {
    pub fn new() -> Self {
        let settings =
            SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
        Self { read: settings.clone().into_generator(), written: settings.for_serialize().into_generator() }
    }

    /// A type that goes both ways is shown as it is read, which allows all that is written.
    pub fn into_definitions(mut self) -> Map<String, Value> {
        let mut definitions = self.written.take_definitions(false);
        definitions.extend(self.read.take_definitions(false));
        definitions
    }
}

pub struct Operation<'a> {
    schemas: &'a mut Schemas,
    pub parameters: Vec<Value>,
    pub body: Option<Value>,
    /// The security schemes, of which any one admits a request.
    pub schemes: Vec<&'static str>,
    pub status: u16,
    pub response: Value,
}

impl<'a> Operation<'a> {
    pub fn new(schemas: &'a mut Schemas) -> Self {
        Self { schemas, parameters: Vec::new(), body: None, schemes: Vec::new(), status: 200, response: json!({}) }
    }

    /// Each field of `T` is a parameter in `place`, which is "path" or "query".
    pub fn parameters<T: JsonSchema>(&mut self, place: &str) {
        let fields = T::json_schema(&mut self.schemas.read).to_value();
        let required = fields["required"].as_array().map_or(&[][..], Vec::as_slice);
        for (name, schema) in fields["properties"].as_object().into_iter().flatten() {
            let is_required = required.iter().any(|field| field == name);
            let mut parameter = json!({"name": name, "in": place, "required": is_required});
            let mut schema = schema.clone();
            if let Some(description) = schema.as_object_mut().and_then(|schema| schema.remove("description")) {
                parameter["description"] = description;
            }
            parameter["schema"] = without_null(schema);
            self.parameters.push(parameter);
        }
    }

    pub fn takes<T: JsonSchema>(&mut self, media_type: &str) {
        let content = content(media_type, self.schemas.read.subschema_for::<T>());
        self.body = Some(json!({"required": true, "content": content}));
    }

    pub fn body_is_optional(&mut self) {
        if let Some(body) = &mut self.body {
            body["required"] = false.into();
        }
    }

    pub fn gives<T: JsonSchema>(&mut self, media_type: &str) {
        self.response["content"] = content(media_type, self.schemas.written.subschema_for::<T>());
    }

    pub fn gives_header(&mut self, name: &str, description: &str) {
        self.response["headers"][name] = json!({"description": description, "schema": {"type": "string"}});
    }

    /// The response's `id` is the parameter `id` of the operation `next`.
    pub fn leads_to(&mut self, next: &str) {
        self.response["links"][next] = json!({"operationId": next, "parameters": {"id": "$response.body#/id"}});
    }
}

pub fn content(media_type: &str, schema: Schema) -> Value {
    json!({media_type: {"schema": schema}})
}

/// A URL has no null: a parameter is given or left out.
fn without_null(mut schema: Value) -> Value {
    if schema["anyOf"][1]["type"] == "null" {
        return schema["anyOf"][0].take();
    }
    if schema["type"][1] == "null" {
        schema["type"] = schema["type"][0].take();
    }
    schema
}
