//! Acts as JSON (an object, or the notation in a string) and as compact stored bytes.

use std::fmt;

use compact_str::ToCompactString;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Act, ActType, Item, Text, parse_acts};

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

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an item such as {"slot": "food", "value": "thai"}"#)]
struct ItemIn {
    slot: Option<Text>,
    value: Option<Scalar>,
    #[serde(default)]
    negated: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ActIn {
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
}

#[derive(Serialize)]
struct ActOut<'a> {
    r#type: &'a str,
    items: &'a [Item],
}

impl Serialize for Item {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (slot, value, negated) = (self.slot.as_deref(), self.value.as_deref(), self.negated);
        if serializer.is_human_readable() {
            ItemOut { slot, value, negated }.serialize(serializer)
        } else {
            (slot, value, negated).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            let (slot, value, negated) = Deserialize::deserialize(deserializer)?;
            return Ok(Self { slot, value, negated });
        }
        let item = ItemIn::deserialize(deserializer)?;
        Ok(Self { slot: item.slot, value: item.value.map(|value| value.0), negated: item.negated })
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
    fn both_json_forms_and_the_stored_form_agree() {
        let object = r#"{"type":"inform","items":[{"slot":"stars","value":4,"negated":true},{"slot":"phone"}]}"#;
        let act: Act = serde_json::from_str(object).unwrap();
        assert_eq!(act, serde_json::from_str(r#""inform(stars!=4,phone)""#).unwrap());
        assert_eq!(serde_json::to_string(&act).unwrap(), object.replace('4', "\"4\""));
        assert_eq!(act, postcard::from_bytes(&postcard::to_stdvec(&act).unwrap()).unwrap());
    }
}
