//! BERT's forward pass (Devlin et al. 2019), on RTen's SIMD library.
//!
//! A batch is one matrix `[tokens, width]` with its sentences end to end, so nothing is padded.

use std::ops::Range;
use std::path::Path;

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use serde::Deserialize;

use crate::linear::{Linear, WIDEST_PANEL};
use crate::weights::Weights;
use crate::{CONFIG_FILE, MOST_TOKENS, ModelError, POOLING_FILE, WEIGHTS_FILE, dot, read_json};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    model_type: String,
    hidden_act: String,
    position_embedding_type: Option<String>,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    vocab_size: usize,
    layer_norm_eps: f32,
}

impl Config {
    fn check(&self) -> Result<(), String> {
        if self.model_type != "bert" {
            return Err(format!("model_type is \"{}\"; expected \"bert\", as in the MiniLM models", self.model_type));
        }
        if self.hidden_act != "gelu" || self.position_embedding_type.as_ref().is_some_and(|kind| kind != "absolute") {
            return Err("expected gelu and absolute positions".to_owned());
        }
        let sizes = [self.hidden_size, self.intermediate_size, self.type_vocab_size, self.vocab_size];
        let heads_fit = self.hidden_size.is_multiple_of(self.num_attention_heads);
        let panels_fit =
            [self.hidden_size, self.intermediate_size].iter().all(|size| size.is_multiple_of(WIDEST_PANEL));
        if sizes.contains(&0) || !heads_fit || !panels_fit || self.max_position_embeddings < MOST_TOKENS {
            return Err("its sizes are missing, or do not fit together".to_owned());
        }
        Ok(())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pooling {
    pooling_mode_cls_token: bool,
    pooling_mode_mean_tokens: bool,
}

struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    fn load(weights: &Weights, name: &str, config: &Config) -> Result<Self, ModelError> {
        let part = |part: &str| weights.tensor(&format!("{name}.LayerNorm.{part}"), &[config.hidden_size]);
        Ok(Self { scale: part("weight")?, bias: part("bias")?, epsilon: config.layer_norm_eps })
    }

    /// Adds `update` to `state`, and normalises each row.
    fn add_and_apply(&self, state: &mut [f32], update: &[f32]) {
        add_scaled(state, 1.0, update);
        let width = self.scale.len();
        for row in state.chunks_exact_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                element_bias: Some(&self.bias),
                ..NormalizeOptions::default()
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

fn add_scaled(sum: &mut [f32], scale: f32, term: &[f32]) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += scale * term);
}

struct Layer {
    query_key_value: Linear,
    attended: Linear,
    attention_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    output_norm: LayerNorm,
}

impl Layer {
    fn load(weights: &Weights, index: usize, config: &Config) -> Result<Self, ModelError> {
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        let width = config.hidden_size;
        let projections = ["query", "key", "value"].map(|part| name(&format!("attention.self.{part}")));
        Ok(Self {
            query_key_value: Linear::load(weights, &projections, width, width)?,
            attended: Linear::load(weights, &[name("attention.output.dense")], width, width)?,
            attention_norm: LayerNorm::load(weights, &name("attention.output"), config)?,
            widen: Linear::load(weights, &[name("intermediate.dense")], width, config.intermediate_size)?,
            narrow: Linear::load(weights, &[name("output.dense")], config.intermediate_size, width)?,
            output_norm: LayerNorm::load(weights, &name("output"), config)?,
        })
    }
}

pub struct Bert {
    config: Config,
    pooling: Pooling,
    weights: Weights,
    /// Where in `weights` the table `[vocabulary, width]` starts.
    words: u64,
    /// `[MOST_TOKENS, width]`, with the first segment's vector added.
    positions: Vec<f32>,
    input_norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Bert {
    pub fn load(folder: &Path) -> Result<Self, ModelError> {
        let config: Config = read_json(&folder.join(CONFIG_FILE))?;
        config.check().map_err(|problem| ModelError::in_file(&folder.join(CONFIG_FILE), problem))?;
        let pooling: Pooling = read_json(&folder.join(POOLING_FILE))?;
        if pooling.pooling_mode_cls_token == pooling.pooling_mode_mean_tokens {
            return Err(ModelError::in_file(&folder.join(POOLING_FILE), "expected either mean or CLS pooling"));
        }
        let weights = Weights::open(&folder.join(WEIGHTS_FILE))?;
        let width = config.hidden_size;
        let table = |name: &str, rows| weights.locate(&format!("embeddings.{name}_embeddings.weight"), &[rows, width]);
        let segment = weights.row(table("token_type", config.type_vocab_size)?, 0, width)?;
        let mut positions = weights.row(table("position", config.max_position_embeddings)?, 0, MOST_TOKENS * width)?;
        positions.chunks_exact_mut(width).for_each(|position| add_scaled(position, 1.0, &segment));
        let layers = (0..config.num_hidden_layers).map(|index| Layer::load(&weights, index, &config));
        Ok(Self {
            words: table("word", config.vocab_size)?,
            positions,
            input_norm: LayerNorm::load(&weights, "embeddings", &config)?,
            layers: layers.collect::<Result<_, _>>()?,
            config,
            pooling,
            weights,
        })
    }

    pub fn width(&self) -> usize {
        self.config.hidden_size
    }

    pub fn vocabulary_size(&self) -> usize {
        self.config.vocab_size
    }

    /// A vector for each sentence, of any length.
    pub fn run(&self, sentences: &[Vec<u32>]) -> Result<Vec<Vec<f32>>, ModelError> {
        let width = self.width();
        let mut state = Vec::new();
        let mut spans = Vec::new();
        for tokens in sentences {
            let start = state.len();
            for &token in tokens {
                state.extend(self.weights.row(self.words, token as usize, width)?);
            }
            self.input_norm.add_and_apply(&mut state[start..], &self.positions);
            spans.push(start..state.len());
        }
        for layer in &self.layers {
            let projected = layer.query_key_value.apply(&state);
            let mut context = vec![0.0; state.len()];
            for span in &spans {
                self.attend(&projected[3 * span.start..3 * span.end], &mut context[span.clone()]);
            }
            layer.attention_norm.add_and_apply(&mut state, &layer.attended.apply(&context));
            let mut wide = layer.widen.apply(&state);
            Gelu {}.map_mut(&mut wide);
            layer.output_norm.add_and_apply(&mut state, &layer.narrow.apply(&wide));
        }
        let pooled_rows = if self.pooling.pooling_mode_cls_token { 1 } else { MOST_TOKENS };
        let pool = |span: Range<usize>| {
            let mut sum = vec![0.0; width];
            state[span].chunks_exact(width).take(pooled_rows).for_each(|row| add_scaled(&mut sum, 1.0, row));
            sum
        };
        Ok(spans.into_iter().map(pool).collect())
    }

    /// `softmax(Q Kᵀ / √d) V` for each head of one sentence, from `[tokens, 3 width]` into `[tokens, width]`.
    fn attend(&self, projected: &[f32], context: &mut [f32]) {
        let width = self.width();
        let head_width = width / self.config.num_attention_heads;
        let scale = (head_width as f32).sqrt().recip();
        let tokens = || projected.chunks_exact(3 * width);
        let mut attention = Vec::new();
        for (token, context) in tokens().zip(context.chunks_exact_mut(width)) {
            for (head, context) in context.chunks_exact_mut(head_width).enumerate() {
                let [query, key, value] = [0, 1, 2].map(|part| part * width + head * head_width);
                let query = &token[query..][..head_width];
                attention.clear();
                attention.extend(tokens().map(|other| scale * dot(query, &other[key..][..head_width])));
                Softmax::new_mut(&mut attention).dispatch();
                tokens().zip(&attention).for_each(|(other, &share)| add_scaled(context, share, &other[value..]));
            }
        }
    }
}
