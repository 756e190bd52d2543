//! Each vendor's shape and quirks, on payloads written for these tests.

use serde_json::{Value, json};

use super::*;

fn turn(source: &str, output: &Value) -> Input {
    serde_json::from_value(json!({"turn": 3, "recognised": {"source": source, "output": output}})).unwrap()
}

/// A hypothesis as `act "text" score`, without the parts that it lacks.
fn written(hypothesis: &Hypothesis) -> String {
    let acts = hypothesis.acts.iter().flatten().map(ToString::to_string);
    let text = hypothesis.text.iter().map(|text| format!("'{text}'"));
    acts.chain(text).chain(hypothesis.score.map(|score| format!("{:.2}", score.0))).collect::<Vec<_>>().join(" ")
}

fn heard(source: &str, output: Value) -> Vec<String> {
    let input = adapt(turn(source, &output)).unwrap();
    assert_eq!((input.check(), input.turn, &input.recognised), (Ok(()), Some(3), &None));
    input.hypotheses.unwrap().iter().map(written).collect()
}

fn refusal(source: &str, output: Value) -> String {
    adapt(turn(source, &output)).unwrap_err().to_string()
}

#[test]
fn rasas_intents_become_acts_and_its_invented_fallback_is_dropped() {
    let ranking = json!([
        {"name": "nlu_fallback", "confidence": 0.7},
        {"name": "find_place", "confidence": 0.5},
        {"name": "negate", "confidence": 0.3},
    ]);
    let entities = json!([{"entity": "food", "value": "thai", "start": 0, "end": 4}]);
    let parse = json!({"text": "thai", "intent": ranking[0], "intent_ranking": ranking, "entities": entities});
    assert_eq!(heard("rasa", parse), ["inform(food=thai) 'thai' 0.50", "negate(food=thai) 'thai' 0.30", "'thai' 0.20"]);
}

#[test]
fn an_intent_that_says_nothing_leaves_the_sentence_to_our_own_understander() {
    let parse = |text, name| json!({"text": text, "intent": {"name": name, "confidence": 1.0}, "entities": []});
    assert_eq!(heard("rasa", parse("the number", "ask_phone")), ["'the number' 1.00"]);
    assert_eq!(heard("rasa", parse("Ada", "inform")), ["'Ada' 1.00"]);
    assert_eq!(heard("rasa", parse("Ada", "nlu_fallback")), ["'Ada'"]);
    assert_eq!(heard("rasa", parse("", "inform")), [""; 0]);
}

#[test]
fn an_interval_gives_its_start_or_else_its_end() {
    let entities = json!([{"entity": "stars", "value": {"from": 3, "to": 5}}, {"entity": "size", "value": {"from": null, "to": 8}}]);
    let parse = json!({"intent": {"name": "inform", "confidence": 0.9}, "entities": entities});
    assert_eq!(heard("rasa", parse), ["inform(stars=3,size=8) 0.90"]);
}

#[test]
fn a_buttons_payload_is_a_sure_act_and_anything_else_is_words() {
    let meaning = |message| rasa::payload(message).as_ref().map(written);
    assert_eq!(meaning("/affirm").unwrap(), "affirm() 1.00");
    assert_eq!(meaning(r#"/choose@0.5{"parking": true}"#).unwrap(), "inform(parking=yes) 0.50");
    assert_eq!(meaning(r#"/request{"phone": null}"#).unwrap(), "request(phone) 1.00");
    assert_eq!(meaning("/start_over").unwrap(), "'start over' 1.00");
    assert_eq!(["affirm", "/", "/inform{food", "/ is a slash", "/affirm@-1"].map(meaning), [const { None }; 5]);
}

#[test]
fn lexs_api_has_wrapped_scores_null_slots_and_an_unscored_fallback() {
    let slots = json!({"area": null, "food": {"value": {"originalValue": "tie", "interpretedValue": "thai"}}});
    let fallback = json!({"intent": {"name": "FallbackIntent", "slots": {}}});
    let found = json!({"intent": {"name": "FindPlace", "slots": slots}, "nluConfidence": {"score": 0.8}});
    assert_eq!(heard("lex", json!({"interpretations": [fallback, found]})), ["inform(food=thai) 0.80"]);
    assert_eq!(heard("lex", json!({"interpretations": [fallback]})), ["null()"]);
}

#[test]
fn a_lambda_event_gives_each_transcription_with_the_slots_of_this_turn_alone() {
    let slot = |value| json!({"shape": "Scalar", "value": {"originalValue": "?", "resolvedValues": [value]}});
    let transcription = |area, score| {
        json!({"transcription": area, "transcriptionConfidence": score,
            "resolvedContext": {"intent": "FindPlace"}, "resolvedSlots": {"area": slot(area)}})
    };
    let intent = json!({"name": "FindPlace", "slots": {"food": slot("thai"), "area": slot("north")}});
    let event = json!({
        "inputTranscript": "north",
        "interpretations": [{"intent": intent, "nluConfidence": 1}],
        "transcriptions": [transcription("north", 0.7), transcription("south", 0.2)],
    });
    assert_eq!(heard("lex", event), ["inform(area=north) 'north' 0.70", "inform(area=south) 'south' 0.20"]);
}

#[test]
fn googles_results_are_pieces_of_one_utterance_and_zero_is_no_score() {
    let results = json!([
        {"alternatives": [{"transcript": "thai food", "confidence": 0.9}, {"transcript": "tie food", "confidence": 0.0}]},
        {"alternatives": [{}]},
        {"alternatives": [{"transcript": " up north", "confidence": 0.8}, {"transcript": " up forth"}]},
    ]);
    let expected = ["'thai food up north' 0.80", "'tie food up north'", "'thai food up forth'"];
    assert_eq!(heard("google", json!({"results": results})), expected);
    assert_eq!(heard("google", json!({"totalBilledTime": "2s", "requestId": "7"})), [""; 0]);
}

#[test]
fn azures_list_is_sorted_and_its_repeats_count_once() {
    let entry =
        |display: &str, score| json!({"Confidence": score, "Lexical": display.to_lowercase(), "Display": display});
    let list = [entry("tie food", 0.7), entry("thai food", 0.8), entry("Thai food.", 0.9)];
    let result = json!({"RecognitionStatus": "Success", "NBest": list});
    assert_eq!(heard("azure", result), ["'Thai food.' 0.90", "'tie food' 0.70"]);
    assert_eq!(heard("azure", json!({"RecognitionStatus": "Success", "DisplayText": "Yes."})), ["'Yes.'"]);
    assert_eq!(heard("azure", json!({"RecognitionStatus": "InitialSilenceTimeout"})), [""; 0]);
}

#[test]
fn deepgrams_segments_make_a_turn_only_together() {
    let channel = |words| json!({"alternatives": [{"transcript": words, "confidence": 0.9}]});
    let segment = |words, is_final: bool, ends: bool| json!({"type": "Results", "channel": channel(words), "is_final": is_final, "speech_final": ends});
    let end = json!({"type": "UtteranceEnd", "channel": [0, 1]});
    let messages =
        json!([segment("tie", false, false), segment("thai", true, false), segment("food", true, false), end]);
    assert_eq!(heard("deepgram", messages), ["'thai food' 0.90"]);
    assert_eq!(heard("deepgram", segment("yes", true, true)), ["'yes' 0.90"]);
    assert_eq!(heard("deepgram", json!({"results": {"channels": [channel("no")]}})), ["'no' 0.90"]);
    assert!(refusal("deepgram", segment("thai", true, false)).starts_with("recognised.output.speech_final: "));
}

#[test]
fn a_shape_that_is_not_the_vendors_is_refused_by_its_field() {
    let fields = ["intent", "interpretations", "results", "RecognitionStatus", "channel"];
    for (source, field) in ["rasa", "lex", "google", "azure", "deepgram"].into_iter().zip(fields) {
        assert_eq!(refusal(source, json!({"words": "hello"})), format!("recognised.output: missing field `{field}`"));
    }
    let message = refusal("azure", json!({"RecognitionStatus": "Success", "NBest": [{"Confidence": "high"}]}));
    assert!(message.starts_with("recognised.output.NBest[0].Confidence: "), "{message}");
}

#[test]
fn a_turn_is_recognised_output_or_hypotheses_but_not_both() {
    let both = Input { hypotheses: Some(Vec::new()), ..turn("google", &json!({})) };
    assert!(adapt(both).unwrap_err().to_string().starts_with("recognised: "));
}

#[test]
fn ducklings_time_gives_the_date_and_the_time_that_were_said() {
    let heard = |grain: &str, moments: &[&str]| {
        let reading =
            |moment| json!({"value": format!("2027-01-{moment}:00.000+01:00"), "grain": grain, "type": "value"});
        let mut info = reading(&moments[0]);
        info["values"] = moments.iter().map(reading).collect();
        let entity = json!({"entity": "time", "value": info["value"], "additional_info": info});
        heard("rasa", json!({"text": "then", "intent": {"name": "inform", "confidence": 1.0}, "entities": [entity]}))
    };
    let informs =
        |items: &str| [format!("{} 'then' 1.00", format!("inform({items})").parse::<crate::act::Act>().unwrap())];
    assert_eq!(heard("day", &["12T00:00", "19T00:00"]), informs("date=2027-01-12"));
    assert_eq!(heard("hour", &["05T17:00", "06T17:00"]), informs("time=17:00"));
    assert_eq!(heard("minute", &["12T09:30", "19T09:30"]), informs("date=2027-01-12,time=09:30"));
    assert_eq!(heard("hour", &["06T05:00", "06T17:00"]), informs("date=2027-01-06"));
    assert_eq!(heard("week", &["11T00:00"]), ["'then' 1.00"]);
}

#[test]
fn an_intent_that_lex_marks_as_denied_is_a_no_without_the_refused_values() {
    let slots = json!({"food": {"value": {"interpretedValue": "thai"}}});
    let intent = |state| json!({"name": "FindPlace", "slots": slots, "confirmationState": state});
    let answer = |listed, in_session| {
        let interpretation = json!({"intent": intent(listed), "nluConfidence": {"score": 1.0}});
        heard("lex", json!({"interpretations": [interpretation], "sessionState": {"intent": intent(in_session)}}))
    };
    assert_eq!(answer("Denied", "None"), ["negate() 1.00"]);
    assert_eq!(answer("None", "Denied"), ["negate() 1.00"]);
    assert_eq!(answer("None", "None"), ["inform(food=thai) 1.00"]);
}

#[test]
fn the_gzipped_fields_of_lexs_recognize_utterance_are_read_up_to_a_limit() {
    use base64::prelude::{BASE64_STANDARD, Engine};

    let packed = |text: &str| {
        let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        std::io::Write::write_all(&mut zipped, text.as_bytes()).unwrap();
        BASE64_STANDARD.encode(zipped.finish().unwrap())
    };
    let intent = json!({"name": "FindPlace", "slots": {"food": {"value": {"interpretedValue": "thai"}}}});
    let interpretations = packed(&json!([{"intent": intent, "nluConfidence": {"score": 1.0}}]).to_string());
    let answer = |words: &str| json!({"inputMode": "Speech", "interpretations": interpretations, "inputTranscript": packed(words)});
    for words in [r#""thai food""#, "thai food"] {
        assert_eq!(heard("lex", answer(words)), ["inform(food=thai) 'thai food' 1.00"]);
    }
    assert!(refusal("lex", answer(&"a".repeat(300_000))).starts_with("recognised.output.inputTranscript: "));
    assert!(refusal("lex", json!({"interpretations": "?"})).starts_with("recognised.output.interpretations: "));
}

#[test]
fn only_the_end_of_a_flux_turn_is_a_turn() {
    let info = |event, words| {
        json!({"type": "TurnInfo", "event": event, "turn_index": 0, "transcript": words, "end_of_turn_confidence": 0.1,
            "words": [{"word": "thai", "confidence": 0.9}, {"word": "food", "confidence": 0.7}]})
    };
    let (eager, end) = (info("EagerEndOfTurn", "tie"), info("EndOfTurn", "thai food"));
    assert_eq!(heard("deepgram", json!([{"type": "Connected"}, eager, end, info("Update", "")])), ["'thai food' 0.80"]);
    assert_eq!(heard("deepgram", end), ["'thai food' 0.80"]);
    assert_eq!(heard("deepgram", json!([info("Update", "")])), [""; 0]);
    assert!(refusal("deepgram", json!([eager])).contains("a final result"));
    assert!(refusal("deepgram", eager).starts_with("recognised.output.event: "));
}

#[test]
fn an_interim_result_is_not_a_turn() {
    let words = json!([{"transcript": "yes"}]);
    for interim in [json!({"alternatives": words, "stability": 0.9}), json!({"alternatives": words, "isFinal": false})]
    {
        assert!(refusal("google", json!({"results": [interim]})).contains("a final result"));
        let settled = json!({"alternatives": [{"transcript": "yesterday"}], "is_final": true, "stability": 0.0});
        assert_eq!(heard("google", json!({"results": [interim, settled]})), ["'yesterday'"]);
    }
    assert!(refusal("azure", json!({"Text": "yes", "Offset": 0})).contains("RecognitionStatus"));
    assert!(refusal("azure", json!({"RecognitionStatus": "Success", "Text": "yes"})).contains("a final result"));
}

#[test]
fn two_speakers_channels_are_never_joined() {
    let side = |words, channel: u8| json!({"alternatives": [{"transcript": words}], "channelTag": channel});
    assert!(refusal("google", json!({"results": [side("no", 1), side("say yes", 2)]})).contains("one audio channel"));
    assert_eq!(heard("google", json!({"results": [side("", 1), side("no", 2)]})), ["'no'"]);
    let piece = json!({"alternatives": [{"transcript": "yes"}]});
    let segment = |channel: u8| json!({"channel": piece, "channel_index": [channel, 2], "is_final": true});
    for output in [json!([segment(0), segment(1)]), json!({"results": {"channels": [piece, piece]}})] {
        assert!(refusal("deepgram", output).contains("one audio channel"));
    }
}

#[test]
fn guesses_below_an_empty_best_result_are_silence() {
    assert_eq!(heard("google", json!({"results": [{"alternatives": [{}, {"transcript": "yes"}]}]})), [""; 0]);
    for score in [0.0, 0.9] {
        let list = json!([{"Confidence": score, "Display": ""}, {"Confidence": 0.1, "Display": "Yes."}]);
        assert_eq!(heard("azure", json!({"RecognitionStatus": "Success", "DisplayText": "", "NBest": list})), [""; 0]);
    }
}

#[test]
fn no_reading_is_made_of_an_intent_past_those_that_are_kept() {
    let intents = (0..).map(|rank| {
        assert!(rank < MOST_KEPT);
        intents::Intent { name: "affirm", items: Vec::new(), score: None }
    });
    assert_eq!(intents::readings(Some("yes"), intents).len(), MOST_KEPT);
}
