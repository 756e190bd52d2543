//! Blocks of named features.
//!
//! A block is a struct of numbers. Its declaration gives the layout its names, widths and order, and a task fills it in
//! by name, so the compiler refuses a feature that is left out and a turn handles no strings.

use crate::policy::{Choices, Layout, Names};

pub trait Block {
    const NAMES: &[&str];

    /// In the order of `NAMES`.
    fn values(self) -> impl Iterator<Item = f32>;
}

/// The block of one kind of act.
pub trait Kind: Block {
    const NUMBER: usize;
}

/// Declares a block. Its order is that of stored weights.
macro_rules! block {
    ($(#[$about:meta])* $block:ident { $($feature:ident),+ $(,)? }) => {
        $(#[$about])*
        #[derive(Clone, Copy)]
        struct $block {
            $($feature: f32),+
        }

        impl $crate::task::features::Block for $block {
            const NAMES: &[&str] = &[$(stringify!($feature)),+];

            fn values(self) -> impl Iterator<Item = f32> {
                [$(self.$feature),+].into_iter()
            }
        }
    };
}

/// Declares a block for each kind of act, numbered in order, and lists them in `KINDS`.
macro_rules! kinds {
    ($($name:literal => $block:ident $features:tt)+) => {
        enum KindNumber {
            $($block),+
        }

        const KINDS: &[(&str, &[&str])] = &[$(($name, <$block as $crate::task::features::Block>::NAMES)),+];

        $(
            $crate::task::features::block!($block $features);

            impl $crate::task::features::Kind for $block {
                const NUMBER: usize = KindNumber::$block as usize;
            }
        )+
    };
}

pub(super) use {block, kinds};

pub fn names(lists: &[&[&str]]) -> Names {
    lists.concat().into_iter().map(Into::into).collect()
}

/// The layout of a task that fills slots. The `Context` opens the common block and, after whether the act was just said,
/// the block of each kind that a policy chooses among. The block of what a rule says comes last, and stands alone.
pub fn slot_filling_layout<Context: Block, Common: Block, Scripted: Block>(
    id: &str,
    kinds: &[(&'static str, &[&str])],
) -> Layout {
    let chosen = kinds.iter().map(|&(kind, own)| (kind, names(&[&["is_repetition"], Context::NAMES, own])));
    let scripted = ("scripted", names(&[Scripted::NAMES]));
    Layout::new(id, names(&[Context::NAMES, Common::NAMES]), chosen.chain([scripted]))
}

/// The place of one candidate in a `slot_filling_layout`.
pub struct Candidate<'a, Context> {
    pub layout: &'a Layout,
    pub choices: &'a mut Choices,
    pub is_repetition: bool,
    pub context: Context,
}

impl<Context: Block> Candidate<'_, Context> {
    pub fn chosen<Own: Kind>(self, own: Own) {
        let features = [f32::from(self.is_repetition)].into_iter().chain(self.context.values()).chain(own.values());
        self.choices.push(self.layout, Own::NUMBER, features);
    }

    pub fn scripted(self, own: impl Block) {
        self.choices.push(self.layout, self.layout.kinds.len() - 1, own.values());
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::task::tutor::View;
    use crate::task::{Booking, Echo, EchoSettings, Encoding, Form, Search, Summary, Task};

    /// A line a block, with neighbours that have the same features on one line.
    fn listing(layout: &Layout) -> String {
        let common = Some(("common", layout.common_names())).filter(|(_, names)| !names.is_empty());
        let blocks: Vec<_> = common.into_iter().chain(layout.kind_names()).collect();
        let lines = blocks.chunk_by(|one, next| one.1 == next.1).map(|alike| {
            let kinds: Vec<_> = alike.iter().map(|(kind, _)| *kind).collect();
            format!("  {}: {}\n", kinds.join(", "), alike[0].1.join(" "))
        });
        format!("{}, {} weights\n{}", layout.id, layout.width(), lines.collect::<String>())
    }

    fn layouts() -> Vec<Layout> {
        let echo = Echo::new(Arc::new(Form::default()), EchoSettings { units: 3, ..EchoSettings::default() }, 0);
        let tasks: [&dyn Task; 4] = [&Search::default(), &Form::default(), &Booking::default(), &echo];
        let summaries = [Encoding::Plain, Encoding::Third, Encoding::Rich, Encoding::Radial].map(Summary::new);
        let views = [View::Informed, View::Observation, View::Radial].map(View::layout);
        let tasks = tasks.into_iter().chain(summaries.iter().map(|summary| summary as &dyn Task));
        tasks.map(|task| task.layout().clone()).chain(views).collect()
    }

    #[test]
    fn every_weight_keeps_its_name_and_place() {
        let listed: String = layouts().iter().map(listing).collect();
        assert!(
            listed == include_str!("features.txt"),
            "Stored policies rest on features.txt: a layout that changes needs a new id. They are now:\n{listed}"
        );
    }

    #[test]
    fn no_two_features_of_a_block_share_a_name() {
        for layout in layouts() {
            for (kind, names) in layout.kind_names().chain([("common", layout.common_names())]) {
                let distinct: std::collections::BTreeSet<_> = names.iter().collect();
                assert_eq!(distinct.len(), names.len(), "{kind} of {}", layout.id);
            }
        }
    }
}
