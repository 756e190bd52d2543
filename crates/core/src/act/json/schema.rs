//! The JSON schemas of what is read and written by hand.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::{Act, ActIn, Item, ItemIn, Scalar};

/// The `act` of a hypothesis.
pub struct OneOrMany;

/// An act as a front end may send it.
#[derive(JsonSchema)]
#[schemars(untagged, rename = "Act", description = "An object, or the same in the usual notation.")]
#[expect(dead_code, reason = "only its schema is used")]
enum SentAct {
    Object(ActIn),
    Notation(#[schemars(example = &"inform(food=thai)")] String),
}

/// Gives a type a schema that stands in place, and has no name of its own in the document.
macro_rules! inline_schema {
    ($type:ident, $schema:expr) => {
        impl JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn schema_id() -> Cow<'static, str> {
                concat!(module_path!(), "::", stringify!($type)).into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                let schema: fn(&mut SchemaGenerator) -> Schema = $schema;
                schema(generator)
            }
        }
    };
}

inline_schema!(Scalar, |_| json_schema!({"type": ["string", "number", "boolean"]}));
inline_schema!(Item, SchemaGenerator::subschema_for::<ItemIn>);
inline_schema!(Act, |generator| match generator.contract().is_serialize() {
    true => generator.subschema_for::<ActIn>(),
    false => generator.subschema_for::<SentAct>(),
});
inline_schema!(OneOrMany, |generator| {
    json_schema!({"anyOf": [generator.subschema_for::<Act>(), generator.subschema_for::<Vec<Act>>()]})
});
