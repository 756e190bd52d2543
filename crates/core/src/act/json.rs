//! Acts as JSON (an object, or the notation in a string) and as compact stored bytes.

mod schema;

pub(super) use schema::OneOrMany;

use std::fmt;

use compact_str::ToCompactString;
use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Act, ActType, Item, Op, Text, parse_acts};

const AN_ACT: &str = r#"an act such as "inform(food=thai)" or {"type": "inform", "items": [...]}"#;

/// Text that a front end may have sent as a number or a boolean: `"value": 4`.
struct Scalar(Text);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct AnyScalar;
        macro_rules! as_text {
            ($($visit:ident $type:ty),*) => {$(
                fn $visit<E>(self, value: $type) -> Result<Scalar, E> {
                    Ok(Scalar(value.to_compact_string()))
                }
            )*};
        }
        impl Visitor<'_> for AnyScalar {
            type Value = Scalar;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E>(self, value: &str) -> Result<Scalar, E> {
                Ok(Scalar(value.into()))
            }

            as_text!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_f64 f64);
        }
        deserializer.deserialize_any(AnyScalar)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = r#"an item such as {"slot": "food", "value": "thai"}"#)]
#[schemars(rename = "Item")]
struct ItemIn {
    #[schemars(with = "Option<String>")]
    slot: Option<Text>,
    value: Option<Scalar>,
    #[serde(default)]
    negated: bool,
    /// Compares with `value`, in place of being equal to it.
    #[schemars(with = "Option<String>", extend("enum" = Op::ALL.map(Some).into_iter().chain([None]).collect::<Vec<_>>()))]
    op: Option<Op>,
    /// The value suits as well as that of the item before.
    #[serde(default)]
    or: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ActObject")]
struct ActIn {
    #[schemars(with = "String", extend("examples" = ["inform", "request", "affirm"]))]
    r#type: Text,
    items: Option<Vec<Item>>,
}

#[derive(Serialize)]
struct ItemOut<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    slot: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    negated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    op: Option<Op>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    or: bool,
}

#[derive(Serialize)]
struct ActOut<'a> {
    r#type: &'a str,
    items: &'a [Item],
}

const OR_BIT: u8 = 1 << 4;

/// An item's stored byte: `negated` in the lowest bit, the comparison in the next three, and then `or`.
fn relation(negated: bool, op: Option<Op>, or: bool) -> u8 {
    (u8::from(or) * OR_BIT) | op.map_or(0, |op| op as u8) << 1 | u8::from(negated)
}

impl Serialize for Item {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let slot = self.slot.as_deref();
        let value = self.value.as_deref();
        if serializer.is_human_readable() {
            ItemOut { slot, value, negated: self.negated, op: self.op, or: self.or }.serialize(serializer)
        } else {
            (slot, value, relation(self.negated, self.op, self.or)).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            let (slot, value, stored): (_, _, u8) = Deserialize::deserialize(deserializer)?;
            let negated = stored & 1 == 1;
            let or = stored & OR_BIT != 0;
            let op = Op::ALL.into_iter().find(|&op| relation(negated, Some(op), or) == stored);
            if relation(negated, op, or) != stored {
                return Err(de::Error::custom("an item has an unknown comparison"));
            }
            return Ok(Self { slot, value, negated, op, or });
        }
        let ItemIn { slot, value, negated, op, or } = ItemIn::deserialize(deserializer)?;
        if or && (negated || op.is_some()) {
            return Err(de::Error::custom("an item with \"or\" is neither negated nor a comparison"));
        }
        Ok(Self { slot, value: value.map(|value| value.0), negated, op, or })
    }
}

impl Serialize for Act {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ActOut { r#type: self.kind.name(), items: &self.items }.serialize(serializer)
    }
}

struct OneAct;

impl<'de> Visitor<'de> for OneAct {
    type Value = Act;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(AN_ACT)
    }

    fn visit_str<E: de::Error>(self, notation: &str) -> Result<Act, E> {
        notation.parse().map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Act, A::Error> {
        let act = ActIn::deserialize(MapAccessDeserializer::new(map))?;
        Ok(Act { kind: ActType::named(&act.r#type), items: act.items.unwrap_or_default() })
    }
}

impl<'de> Deserialize<'de> for Act {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return deserializer.deserialize_any(OneAct);
        }
        let (kind, items): (Text, _) = Deserialize::deserialize(deserializer)?;
        Ok(Self { kind: ActType::named(&kind), items })
    }
}

/// Reads the `act` of a hypothesis: one act or a list of them.
pub(super) fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<Act>>, D::Error> {
    struct Acts;
    impl<'de> Visitor<'de> for Acts {
        type Value = Option<Vec<Act>>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{AN_ACT}, or a list of acts")
        }

        fn visit_unit<E>(self) -> Result<Self::Value, E> {
            Ok(None)
        }

        fn visit_str<E: de::Error>(self, notation: &str) -> Result<Self::Value, E> {
            parse_acts(notation).map(Some).map_err(E::custom)
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
            Ok(Some(vec![OneAct.visit_map(map)?]))
        }

        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(list)).map(Some)
        }
    }
    deserializer.deserialize_any(Acts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comparison_is_stored_in_the_byte_that_held_only_a_negation() {
        for (negated, item) in [(false, Item::new("area", "north")), (true, Item::new("area", "north").negate())] {
            let released = postcard::to_vec(&(Some("area"), Some("north"), negated)).unwrap();
            assert_eq!(postcard::from_bytes(&released), Ok(item));
        }
        let act: Act = "inform(a<1,a<=2,a>3,a>=4,a!<=5)".parse().unwrap();
        assert_eq!(act, postcard::from_bytes(&postcard::to_vec(&act).unwrap()).unwrap());
        assert_eq!(serde_json::to_string(&act.items[1]).unwrap(), r#"{"slot":"a","value":"2","op":"<="}"#);
        assert_eq!(act, serde_json::from_str(&serde_json::to_string(&act).unwrap()).unwrap());
        assert!(postcard::from_bytes::<Item>(&[0, 0, 10]).is_err());
    }

    #[test]
    fn both_json_forms_and_the_stored_form_agree() {
        let object = r#"{"type":"inform","items":[{"slot":"stars","value":4,"negated":true},{"slot":"phone"}]}"#;
        let act: Act = serde_json::from_str(object).unwrap();
        assert_eq!(act, serde_json::from_str(r#""inform(stars!=4,phone)""#).unwrap());
        assert_eq!(serde_json::to_string(&act).unwrap(), object.replace('4', "\"4\""));
        assert_eq!(act, postcard::from_bytes(&postcard::to_vec(&act).unwrap()).unwrap());
    }
}
