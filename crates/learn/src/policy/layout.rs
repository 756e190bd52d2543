//! Which weight belongs to which feature.

use std::sync::Arc;

use compact_str::{CompactString, format_compact};

/// The names of a block's features, in the order of their weights. They are made as a domain loads, and no turn reads them.
pub type Names = Vec<CompactString>;

/// How a feature set lays out its weights: the common block, then one block for each kind of act.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// Names the feature set and its version. It must change whenever any feature's meaning does.
    pub id: CompactString,
    /// The width of the common block.
    pub common: usize,
    /// Each kind's name and width.
    pub kinds: Vec<(&'static str, usize)>,
    /// One for each weight.
    names: Arc<[CompactString]>,
}

impl Layout {
    pub fn new(id: &str, common: Names, kinds: impl IntoIterator<Item = (&'static str, Names)>) -> Self {
        let common_width = common.len();
        let mut names = common;
        let mut widths = Vec::new();
        for (kind, own) in kinds {
            widths.push((kind, own.len()));
            names.extend(own);
        }
        Self { id: id.into(), common: common_width, kinds: widths, names: names.into() }
    }

    /// For features that mean no more than their place, such as the cells of a table.
    pub fn numbered(id: &str, common: usize, kinds: &[(&'static str, usize)]) -> Self {
        let names = |width: usize| (0..width).map(|place| format_compact!("{place}")).collect();
        Self::new(id, names(common), kinds.iter().map(|&(kind, width)| (kind, names(width))))
    }

    pub fn offset(&self, kind: usize) -> usize {
        self.common + self.kinds[..kind].iter().map(|(_, width)| width).sum::<usize>()
    }

    /// The number of weights.
    pub fn width(&self) -> usize {
        self.names.len()
    }

    pub fn common_names(&self) -> &[CompactString] {
        &self.names[..self.common]
    }

    /// Each kind, with the names of its own features.
    pub fn kind_names(&self) -> impl Iterator<Item = (&'static str, &[CompactString])> {
        self.kinds
            .iter()
            .enumerate()
            .map(|(number, &(kind, width))| (kind, &self.names[self.offset(number)..][..width]))
    }
}
