//! Words and phrases as 64-bit hashes, so that indexes share no dictionary and lookups allocate nothing.

/// An FNV-1a hash. It grows a piece at a time, so every phrase from one word on costs one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u64);

const FAINT: u64 = 1 << 63;
const PRIME: u64 = 0x0000_0100_0000_01b3;

impl Term {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325 & !FAINT);

    pub const fn of(text: &str) -> Self {
        Self::EMPTY.and(text)
    }

    /// With more letters and no gap before them: "guest" and "house" is "guesthouse".
    pub const fn and(mut self, text: &str) -> Self {
        let (bytes, mut at) = (text.as_bytes(), 0);
        while at < bytes.len() {
            self.0 = (self.0 ^ bytes[at] as u64).wrapping_mul(PRIME) & !FAINT;
            at += 1;
        }
        self
    }

    /// Followed by a separate term.
    pub const fn then(self, next: Self) -> Self {
        Self((self.0.rotate_left(23) ^ next.0).wrapping_mul(PRIME))
    }

    /// Marked as saying little, which a few examples are too few to show by its frequency.
    pub const fn faint(self) -> Self {
        Self(self.0 | FAINT)
    }

    pub const fn is_faint(self) -> bool {
        self.0 & FAINT != 0
    }

    /// Half of it, for an index that checks what it finds.
    pub const fn short(self) -> u32 {
        (self.0 ^ self.0 >> 32) as u32
    }

    /// Pieces of text run together.
    pub fn joined<T: AsRef<str>>(pieces: impl IntoIterator<Item = T>) -> Self {
        pieces.into_iter().fold(Self::EMPTY, |term, piece| term.and(piece.as_ref()))
    }
}
