//! A real sentence encoder, fetched by name.

use std::path::Path;
use std::sync::Arc;

use jiff::civil::date;
use turnwise::act::{parse_acts, write_acts};
use turnwise::assemble::Agent;
use turnwise::domain::Folder;
use turnwise::understand::Context;
use turnwise_encoder::{Encoder, dot};

use crate::harness::*;

const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

fn encoder() -> Arc<Encoder> {
    Encoder::open(MODEL, Path::new(".")).unwrap()
}

fn with_model(domain: &str, model: &str) -> Scratch {
    Scratch::bundled(domain, &format!("[understanding]\nmodel = '{model}'"))
}

fn load(domain: &Scratch) -> Agent {
    Agent::load(Folder::Disk(domain.root().into())).unwrap()
}

/// The likeliest meaning and its weight.
fn meaning(agent: &Agent, said: &str, sentence: &str) -> (String, f32) {
    let said = &parse_acts(said).unwrap()[0];
    let in_form = agent.domain().key_slot().is_none();
    let context = Context { said, now: date(2027, 1, 4).at(12, 0, 0, 0), in_form, belief: None };
    let meanings = agent.manager.understander.understand(agent.domain(), sentence, &context);
    meanings.first().map(|best| (write_acts(&best.acts), best.weight)).unwrap_or_default()
}

#[test]
fn vectors_are_those_of_the_reference_runtime() {
    // The first numbers that ONNX Runtime and Hugging Face's tokenizer give for this model.
    let expected = [
        ("my tooth is killing me", [-0.022_230_55, -0.028_066_45, 0.033_680_61, -0.049_293_91]),
        ("¿Cuánto cuesta el envío a Málaga?", [0.014_605_48, -0.009_500_69, -0.033_231_22, -0.011_401_51]),
        ("我想订一张桌子 🙂🙂 ｆｕｌｌ", [0.008_136_74, 0.074_880_21, 0.070_794_82, -0.009_712_7]),
    ];
    let vectors = encoder().encode_all(&expected.map(|(sentence, _)| sentence));
    for ((sentence, start), vector) in expected.iter().zip(vectors) {
        assert!(start.iter().zip(&*vector).all(|(a, b): (&f32, _)| (a - b).abs() < 1e-5), "{sentence}");
    }
}

#[test]
fn any_text_gives_a_unit_vector_once_whatever_it_is_batched_with() {
    let encoder = encoder();
    let long = "é word ".repeat(10_000);
    for vector in encoder.encode_all(&["", "\0\u{200b}", "[SEP]", &long, &"x".repeat(5_000)]) {
        assert!((dot(&vector, &vector) - 1.0).abs() < 1e-4);
    }
    // The model ignores case and the cache does not.
    let alone = encoder.encode("a table by the window");
    let batch = encoder.encode_all(&["and something else", "A TABLE BY THE WINDOW", "a table by the window"]);
    assert_eq!(alone, batch[1]);
    assert!(Arc::ptr_eq(&alone, &batch[2]));
}

#[test]
fn a_bot_and_its_tasks_share_one_encoder() {
    let encoder = encoder();
    let bot = load(&with_model("clinic", MODEL));
    assert!(bot.with_tasks().count() > 1);
    assert!(bot.with_tasks().all(|agent| Arc::ptr_eq(agent.domain().encoder.as_ref().unwrap(), &encoder)));
}

#[test]
fn a_missing_or_unsuitable_model_is_an_error_at_its_line() {
    let domain = with_model("town", "./model");
    let refusal = || Agent::load(Folder::Disk(domain.root().into())).err().unwrap();
    let says = |words: &str| assert!(refusal().message.contains(words), "{}", refusal());
    assert_eq!(refusal().line, Some(domain.read("domain.toml").trim_end().lines().count()));
    says("there is no folder");
    std::fs::create_dir_all(domain.path("model/1_Pooling")).unwrap();
    says("there is no config.json");
    for file in ["config.json", "1_Pooling/config.json", "tokenizer.json", "model.safetensors"] {
        domain.write(&format!("model/{file}"), r#"{"model_type": "gpt2", "pooling_mode_mean_tokens": true}"#);
    }
    says("model_type is \"gpt2\"");
    let sizes = r#""hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "vocab_size": 9"#;
    let rest = r#""model_type": "bert", "hidden_act": "gelu", "type_vocab_size": 2, "max_position_embeddings": 64"#;
    domain.write("model/config.json", &format!("{{{sizes}, {rest}}}"));
    says("expected a safetensors file");
}

#[test]
fn a_cached_model_needs_no_network_and_another_is_refused_offline() {
    encoder();
    let nowhere = format!("http://127.0.0.1:{}", free_port());
    let empty = Scratch::with(&[]);
    let domain = with_model("town", MODEL);
    let check = |variables: &[(&str, &str)]| -> Ran {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_turnwise"));
        command.args(["check", domain.root()]).env("HF_ENDPOINT", &nowhere).envs(variables.iter().copied());
        command.output().unwrap().into()
    };
    check(&[]).ok();
    let uncached = |offline| check(&[("HF_HUB_CACHE", empty.root()), ("HF_HUB_OFFLINE", offline)]).stderr;
    assert!(uncached("1").contains("HF_HUB_OFFLINE is set"));
    assert!(uncached("0").contains("cannot be fetched"));
}

#[test]
fn a_paraphrase_is_understood_and_its_denial_is_not() {
    let town = load(&with_model("town", MODEL));
    for (said, sentence, expected) in [
        ("request(pricerange)", "something that won't break the bank", "inform(pricerange=cheap)"),
        ("hello()", "you're breaking up a bit", "repeat()"),
        ("hello()", "I must be going now", "bye()"),
        ("hello()", "I don't want to be transferred", ""),
    ] {
        assert_eq!(meaning(&town, said, sentence).0, expected, "{sentence}");
    }
    assert_ne!(meaning(&town, "request(pricerange)", "I don't want to splash out").0, "inform(pricerange=expensive)");
}

#[test]
fn no_paraphrase_confirms_cancels_or_restarts_a_form() {
    let form = load(&with_model("appointments", MODEL));
    for sentence in ["that's spot on", "you nailed it", "scrap the whole thing", "wipe the slate clean"] {
        assert_eq!(meaning(&form, "confirm(date=2027-01-05)", sentence).0, "", "{sentence}");
    }
}

#[test]
fn a_server_does_not_search_by_a_paraphrased_value_before_it_is_sure() {
    let domain = with_model("town", MODEL);
    let database = Database::sqlite();
    let server = Server::new(&database, &["--domains", domain.root()]);
    let id = server.start("town");
    let reply = server.turn(&id, &words("something that won't break the bank")).ok();
    assert_eq!(said(&reply), "confirm(pricerange=cheap)");
    assert!(!said(&server.turn(&id, &words("no")).ok()).contains("=cheap"));
}
