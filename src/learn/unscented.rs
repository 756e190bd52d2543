//! The observation model of KTD-Q as published: r = Q(s,a) − γ max Q(s′,·) + noise.

use super::kalman::Draft;
use super::{Episode, KtdSettings, Refusal};
use crate::policy::{add_scaled, best};

/// κ, which sets the weight of the central sigma point.
const KAPPA: f64 = 1.0;

pub(super) fn observe_rewards(draft: &mut Draft<'_>, episode: &Episode, settings: &KtdSettings) -> Result<(), Refusal> {
    for (step, reward, next) in episode.backwards(settings.discount) {
        let Some(taken) = step.taken() else { continue };
        let Some(next) = next else {
            draft.observe(taken, reward, settings.noise)?;
            continue;
        };
        let root = draft.settled().matrix().cholesky().ok_or(Refusal::Indefinite)?.unpack();
        let width = root.nrows();
        let (reach, weight) = ((width as f64 + KAPPA).sqrt(), 0.5 / (width as f64 + KAPPA));
        let (value, next_values) = (taken.dot(&draft.mean), next.choices.values(&draft.mean));
        let central = value - settings.discount * next_values[best(&next_values)];

        // Q is linear, so a sigma point's values are the mean's, moved by those of a column of the root.
        let predict = |column: &[f64]| {
            let (shift, next_shifts) = (taken.dot(column), next.choices.values(column));
            [reach, -reach].map(|step| {
                let moved = next_values.iter().zip(&next_shifts).map(|(value, shift)| value + step * shift);
                value + step * shift - settings.discount * moved.fold(f64::NEG_INFINITY, f64::max)
            })
        };
        let predictions: Vec<[f64; 2]> = root.as_slice().chunks(width).map(predict).collect();
        let mean = weight * (2.0 * KAPPA * central + predictions.as_flattened().iter().sum::<f64>());
        let squares: f64 = predictions.as_flattened().iter().map(|prediction| (prediction - mean).powi(2)).sum();
        let variance = weight * (2.0 * KAPPA * (central - mean).powi(2) + squares);
        let mut cross = vec![0.0; width];
        for (column, [above, below]) in root.as_slice().chunks(width).zip(predictions) {
            add_scaled(&mut cross, weight * reach * (above - below), column);
        }
        draft.correct(cross, variance, settings.noise, reward - mean)?;
    }
    Ok(())
}
