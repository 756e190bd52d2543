//! Lossless compression of stored structures, which are short and full of zeros, ones and repeats.
//!
//! This is LZ77 with a one-byte code for what features are mostly made of. The output is a list of tokens. Each is
//! a byte whose high half counts the literal bytes that follow it, and whose low half says what run comes after those.
//! A length too large for its half continues in one more byte, so no input grows more than a few hundredfold.

const ONE: [u8; 4] = 1.0_f32.to_le_bytes();

/// A high half of this is continued by a byte that comes before the literals.
const MANY_LITERALS: usize = 15;
const MOST_LITERALS: usize = MANY_LITERALS + 255;

/// The low halves. Between `ZEROS` and `MANY_ZEROS`, and between `COPY` and `LONG_COPY`, each is one byte longer.
const NO_RUN: u8 = 0;
const A_ONE: u8 = 1;
const ZEROS: u8 = 2;
const MANY_ZEROS: u8 = 8;
const COPY: u8 = 9;
const LONG_COPY: u8 = 15;

const FEWEST_ZEROS: usize = 3;
const SHORTEST_COPY: usize = 4;
const LONGEST_RUN: usize = 255;
/// A distance below this takes one byte, and any other takes two.
const NEAR: usize = 192;
const FARTHEST: usize = NEAR + (256 - NEAR) * 256 - 1;
const HASH_BITS: u32 = 10;

#[derive(Clone, Copy)]
enum Run {
    One,
    Zeros(usize),
    Copy { length: usize, distance: usize },
}

impl Run {
    fn length(self) -> usize {
        match self {
            Self::One => ONE.len(),
            Self::Zeros(length) | Self::Copy { length, .. } => length,
        }
    }

    /// The best run at `at`, given an earlier place whose bytes may be the same.
    fn find(plain: &[u8], at: usize, distance: usize) -> Option<Self> {
        let ahead = &plain[at..plain.len().min(at + LONGEST_RUN)];
        let zeros = ahead.iter().take_while(|&&byte| byte == 0).count();
        let copied = match distance {
            1..=FARTHEST => ahead.iter().zip(&plain[at - distance..]).take_while(|(new, old)| new == old).count(),
            _ => 0,
        };
        // A one begins with two zeros, which are left to it.
        let one_at = zeros.checked_sub(2).filter(|&start| ahead[start..].first_chunk() == Some(&ONE));
        let cheapest = match one_at.unwrap_or(zeros) {
            0 if one_at.is_some() => Some(Self::One),
            zeros @ FEWEST_ZEROS.. => Some(Self::Zeros(zeros)),
            _ => None,
        };
        // A copy costs more than those do, so it has to be longer.
        let is_worth_copying = copied >= cheapest.map_or(SHORTEST_COPY, |run| run.length() + 3);
        if is_worth_copying { Some(Self::Copy { length: copied, distance }) } else { cheapest }
    }
}

fn write_token(out: &mut Vec<u8>, mut literals: &[u8], run: Option<Run>) {
    while let Some((first, rest)) = literals.split_at_checked(MOST_LITERALS).filter(|(_, rest)| !rest.is_empty()) {
        write_token(out, first, None);
        literals = rest;
    }
    let code = match run {
        None => NO_RUN,
        Some(Run::One) => A_ONE,
        Some(Run::Zeros(length)) => ZEROS.saturating_add((length - FEWEST_ZEROS) as u8).min(MANY_ZEROS),
        Some(Run::Copy { length, .. }) => COPY.saturating_add((length - SHORTEST_COPY) as u8).min(LONG_COPY),
    };
    out.push((literals.len().min(MANY_LITERALS) as u8) << 4 | code);
    out.extend(literals.len().checked_sub(MANY_LITERALS).map(|more| more as u8));
    out.extend_from_slice(literals);
    out.extend(run.filter(|_| matches!(code, MANY_ZEROS | LONG_COPY)).map(|run| run.length() as u8));
    if let Some(Run::Copy { distance, .. }) = run {
        match distance.checked_sub(NEAR) {
            None => out.push(distance as u8),
            Some(beyond) => out.extend([(NEAR + beyond / 256) as u8, beyond as u8]),
        }
    }
}

/// Appends `plain`, compressed, to `out`.
pub fn compress(plain: &[u8], out: &mut Vec<u8>) {
    // Where four bytes with each hash were last seen. Places wrap round, which only costs a match.
    let mut seen = [0_u16; 1 << HASH_BITS];
    let mut written = 0;
    let mut at = 0;
    while let Some(word) = plain[at..].first_chunk::<4>() {
        let hash = (u32::from_le_bytes(*word).wrapping_mul(0x9E37_79B1) >> (32 - HASH_BITS)) as usize;
        let distance = usize::from((at as u16).wrapping_sub(std::mem::replace(&mut seen[hash], at as u16)));
        let may_run = matches!(word, [0, 0, ..]) || plain[at - distance..].first_chunk() == Some(word);
        match may_run.then(|| Run::find(plain, at, distance)).flatten() {
            None => at += 1,
            Some(run) => {
                write_token(out, &plain[written..at], Some(run));
                at += run.length();
                written = at;
            }
        }
    }
    write_token(out, &plain[written..], None);
}

/// `None` if [`compress`] cannot have written these bytes.
pub fn decompress(mut packed: &[u8]) -> Option<Vec<u8>> {
    let next = |packed: &mut &[u8]| packed.split_off_first().map(|&byte| usize::from(byte));
    let mut plain = Vec::with_capacity(packed.len() * 3);
    while let Some(&token) = packed.split_off_first() {
        let literals = match usize::from(token >> 4) {
            MANY_LITERALS => MANY_LITERALS + next(&mut packed)?,
            few => few,
        };
        plain.extend_from_slice(packed.split_off(..literals)?);
        match token & 15 {
            NO_RUN => {}
            A_ONE => plain.extend(ONE),
            MANY_ZEROS => plain.resize(plain.len() + next(&mut packed)?, 0),
            code @ ZEROS..MANY_ZEROS => plain.resize(plain.len() + FEWEST_ZEROS + usize::from(code - ZEROS), 0),
            code => {
                let length =
                    if code == LONG_COPY { next(&mut packed)? } else { SHORTEST_COPY + usize::from(code - COPY) };
                let distance = match next(&mut packed)? {
                    0 => return None,
                    near @ ..NEAR => near,
                    far => NEAR + (far - NEAR) * 256 + next(&mut packed)?,
                };
                let start = plain.len().checked_sub(distance)?;
                let end = plain.len() + length;
                // A copy may run on into what it has just written.
                while plain.len() < end {
                    plain.extend_from_within(start..start + distance.min(end - plain.len()));
                }
            }
        }
    }
    Some(plain)
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn compressed(plain: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        compress(plain, &mut packed);
        packed
    }

    /// Noise, zeros, ones and repeats, of lengths on both sides of every limit.
    fn mixture(rng: &mut StdRng, pieces: usize) -> Vec<u8> {
        let mut plain = Vec::new();
        for _ in 0..pieces {
            let longest = if rng.random_bool(0.2) { 600 } else { 20 };
            let length = rng.random_range(0..longest);
            let start = rng.random_range(0..=plain.len());
            match rng.random_range(0..5) {
                0 => plain.extend((0..length).map(|_| rng.random::<u8>())),
                1 => plain.resize(plain.len() + length, 0),
                2 => plain.extend(ONE.repeat(length % 3)),
                3 => plain.extend(b"abc".repeat(length)),
                _ => plain.extend_from_within(start..plain.len().min(start + length)),
            }
        }
        plain
    }

    #[test]
    fn whatever_is_compressed_comes_back_to_the_last_bit() {
        let mut rng = StdRng::seed_from_u64(1);
        for pieces in (0..300).map(|case| case % 30).chain([3000]) {
            let plain = mixture(&mut rng, pieces);
            assert!(decompress(&compressed(&plain)) == Some(plain), "{pieces} pieces");
        }
    }

    #[test]
    fn damaged_bytes_never_give_the_original_by_accident_or_grow_without_bound() {
        let plain = mixture(&mut StdRng::seed_from_u64(2), 30);
        let packed = compressed(&plain);
        for at in 0..packed.len() - 1 {
            assert!(decompress(&packed[..at]).is_none_or(|read| read != plain));
            let mut damaged = packed.clone();
            damaged[at] = !damaged[at];
            assert!(decompress(&damaged).is_none_or(|read| read.len() <= LONGEST_RUN * packed.len()));
        }
    }

    #[test]
    fn the_stored_form_stays_as_it_is() {
        let features = [1.0_f32, 0.0, 0.0, 0.3, 0.7, 1.0, 0.3, 0.7].map(f32::to_le_bytes).concat();
        let stored = hex::decode("0107819a99993e3333333f0d0c00").unwrap();
        assert_eq!(compressed(&features), stored);
        assert_eq!(decompress(&stored), Some(features));
    }
}
