//! The belief held up against the catalog: what matches, which row is best, and what is left to find out.

use smallvec::SmallVec;

use super::odds::{self, Odds, SAMPLE};
use crate::act::ActType;
use crate::belief::{SlotBelief, weight_of};
use crate::domain::{Domain, End, Measure, Row, Rows, ValueId};
use crate::task::State;

/// The standing offer is kept unless another row is this much likelier to suit.
const LOYALTY: f32 = 1.15;
/// A row turned down less surely than this may be offered again, in case we misheard.
const REFUSED: f32 = 0.8;

/// A row that could be offered.
#[derive(Clone, Copy, PartialEq)]
pub struct Prospect {
    pub row: Row,
    /// The probability that it meets all that the caller has said.
    pub suit: f32,
}

pub struct Survey<'a> {
    pub domain: &'a Domain,
    pub state: &'a State,
    pub slots: Vec<Odds<'a>>,
    /// How many rows meet the firm constraints and have not been turned down.
    pub matches: u64,
    /// The rows that meet the firm constraints but were turned down.
    pub declined_matches: Vec<Row>,
    pub best: Prospect,
    pub standing: Option<Prospect>,
    /// The row that the caller most probably asked for by name, and that probability.
    pub named: Option<Prospect>,
    /// The caller has gone back by name to an offer that was given up because it lacks what they want.
    pub is_torn: bool,
    /// A slot that has not come up, and that tells apart the rows at the wanted time, as the day does in a timetable.
    pub tie_breaker: Option<usize>,
    /// The end of a typed slot that the caller wants offers from.
    pub order: Option<End>,
}

impl<'a> Survey<'a> {
    pub fn new(domain: &'a Domain, state: &'a State) -> Self {
        let catalog = &domain.catalog;
        let mut survey = Self {
            domain,
            state,
            slots: Odds::of_each_slot(domain, state),
            matches: 0,
            declined_matches: Vec::new(),
            best: Prospect { row: 0, suit: 0.0 },
            standing: None,
            named: None,
            is_torn: false,
            tie_breaker: None,
            order: state.memory.search().browsing.order(domain),
        };
        let declined = state.memory.search().declined.iter().filter(|(_, p)| *p > 0.5);
        let mut declined = Vec::from_iter(declined.flat_map(|(name, _)| catalog.rows_named(name)).copied());
        declined.sort_unstable();
        declined.dedup();
        survey.count_matches(&declined);
        survey.choose(&declined);
        survey.check_named();
        survey
    }

    /// The rows that meet the firm constraints of the slots for which `counts` holds.
    pub fn meeting(&self, counts: impl Fn(usize) -> bool) -> Rows {
        odds::meeting(&self.domain.catalog, &self.slots, counts)
    }

    fn count_matches(&mut self, declined: &[Row]) {
        let meeting = self.meeting(|_| true);
        let count = meeting.count();
        self.declined_matches = declined.iter().copied().filter(|&row| meeting.contains(row)).collect();
        self.matches = count - self.declined_matches.len() as u64;
        if count == 0 {
            // Name no more constraints than it takes to match nothing, dropping the surest first.
            let mut order: SmallVec<usize, 16> = (0..self.slots.len()).collect();
            order.sort_by(|&a, &b| self.slots[b].strength().total_cmp(&self.slots[a].strength()));
            self.slots
                .iter_mut()
                .for_each(|odds| odds.blocks = odds.firm().is_some() || odds.ruled_out().next().is_some());
            for slot in order {
                self.slots[slot].blocks = self.slots[slot].blocks
                    && !self.meeting(|other| other != slot && self.slots[other].blocks).is_empty();
            }
        }
    }

    /// Narrows the catalog by each believed value in turn, strongest first, passing over any that would leave nothing.
    fn choose(&mut self, declined: &[Row]) {
        let catalog = &self.domain.catalog;
        let mut rows = catalog.all().clone();
        if declined.len() < catalog.height() {
            rows.remove(declined);
        }
        let mut order: SmallVec<usize, 16> =
            (0..self.slots.len()).filter(|&slot| !self.slots[slot].wanted.is_empty()).collect();
        order.sort_by(|&a, &b| self.slots[b].strength().total_cmp(&self.slots[a].strength()));
        let narrow = |rows: &mut Rows, odds: &Odds<'_>| {
            let mut wanted = odds.wanted.iter().map(|wanted| wanted.rows(catalog, odds.column));
            if let Some(wanted) = wanted.find(|wanted| !wanted.is_disjoint(rows)) {
                *rows &= wanted;
            }
        };
        let (strong, weak) = order.split_at(order.partition_point(|&slot| self.slots[slot].strength() > 0.5));
        let mut bounded =
            SmallVec::<usize, 4>::from_iter(strong.iter().copied().filter(|&it| self.slots[it].give() > 0));
        bounded.sort_by_key(|&slot| self.slots[slot].give());
        strong.iter().filter(|slot| !bounded.contains(slot)).for_each(|&slot| narrow(&mut rows, &self.slots[slot]));
        for odds in &self.slots {
            for denied in odds.ruled_out() {
                let mut rest = rows.clone();
                rest -= denied.rows(catalog, odds.column);
                if !rest.is_empty() {
                    rows = rest;
                }
            }
        }
        for odds in bounded.iter().map(|&slot| &self.slots[slot]) {
            match self.nearest_outside(odds, &rows) {
                Some(id) => rows &= &catalog.rows_with(odds.column, id..id + 1),
                None => narrow(&mut rows, odds),
            }
        }
        let sample = rows.spread::<SAMPLE>();
        for odds in &mut self.slots {
            odds.sample = sample.map(|row| catalog.value_id(row, odds.column).unwrap_or(ValueId::MAX));
            odds.split = 1.0 - odds.sample.iter().map(|&id| odds.commonness(Some(id))).sum::<f32>() / SAMPLE as f32;
        }
        // "The cheapest" is the cheapest of what is surely wanted.
        let weak = if self.order.is_some() { &[] } else { weak };
        weak.iter().for_each(|&slot| narrow(&mut rows, &self.slots[slot]));

        let nearest = self.nearest(&rows);
        if let Some((column, id)) = nearest {
            rows &= &catalog.rows_with(column, id..id + 1);
        }

        let is_as_sampled = weak.is_empty() && nearest.is_none();
        let mut finalists: SmallVec<Row, SAMPLE> = if is_as_sampled { sample } else { rows.spread::<SAMPLE>() }.into();
        finalists.dedup();
        self.tie_breaker = nearest.filter(|_| self.order.is_none()).and_then(|_| self.telling_apart(&finalists));
        self.best = self.likeliest(finalists).unwrap_or(self.best);
        self.named = self.named_row();
        self.best = self.named.filter(|named| named.suit > self.best.suit).unwrap_or(self.best);
        self.standing = self
            .state
            .memory
            .search()
            .offer
            .as_ref()
            .and_then(|offer| offer.row(self.domain))
            .map(|row| self.prospect(row));
        let is_nearest = |row| nearest.is_some_and(|(column, id)| catalog.value_id(row, column) == Some(id));
        let is_kept = |standing: &Prospect| {
            let is_further = is_nearest(self.best.row) && !is_nearest(standing.row);
            standing.suit * LOYALTY >= self.best.suit && !self.is_refused(standing.row) && !is_further
        };
        self.best = self.standing.filter(is_kept).unwrap_or(self.best);
    }

    /// Where none of `rows` is within a slot's firm bound, their value that comes closest to it.
    fn nearest_outside(&self, odds: &Odds<'_>, rows: &Rows) -> Option<ValueId> {
        let catalog = &self.domain.catalog;
        let bounds = odds.slot.bounds(odds.belief.firm()?)?;
        if self.matches > 0 || !rows.is_disjoint(odds.firm()?.rows(catalog, odds.column)) {
            return None;
        }
        let beyond = bounds.bounds().filter_map(|bound| {
            let id = catalog.nearest(odds.column, bounds.beyond(bound), rows)?;
            Some((id, (bounds.measure.read(catalog.vocabulary(odds.column).spelling(id))? - bound.size).abs()))
        });
        beyond.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id)
    }

    /// The value among `rows` that comes first in the caller's order, or else nearest to a bound on a time or a date.
    fn nearest(&self, rows: &Rows) -> Option<(usize, ValueId)> {
        if let Some(End { slot, is_highest }) = self.order {
            let column = self.slots[slot].column;
            return Some((column, self.domain.extreme(column, rows, is_highest)?));
        }
        self.slots.iter().filter(|odds| matches!(odds.slot.measure, Some(Measure::Time | Measure::Date))).find_map(
            |odds| {
                let bounds = odds.slot.bounds(odds.belief.firm()?)?;
                Some((odds.column, self.domain.catalog.nearest(odds.column, bounds, rows)?))
            },
        )
    }

    /// The first slot in which `rows` differ that the caller has neither spoken of nor been asked for.
    fn telling_apart(&self, rows: &[Row]) -> Option<usize> {
        self.slots.iter().position(|odds| {
            let value = |row| self.domain.catalog.value_id(row, odds.column);
            let differs = rows.windows(2).any(|pair| value(pair[0]) != value(pair[1]));
            differs && odds.not_said > 0.5 && odds.belief.asked == 0 && odds.slot.measure != Some(Measure::Time)
        })
    }

    /// Whether the caller has plainly turned a row down, and has not asked for it since.
    pub fn is_refused(&self, row: Row) -> bool {
        let name = self.domain.catalog.name(row);
        weight_of(&self.state.memory.search().declined, name) > REFUSED && self.names().probability(name) <= 0.5
    }

    /// The row that best suits; among equals, the most typical, as the likeliest to meet wishes not yet voiced.
    fn likeliest(&self, rows: impl IntoIterator<Item = Row>) -> Option<Prospect> {
        let merit = |prospect: Prospect| {
            (prospect, prospect.suit * (1.0 - 0.02 * self.exposure(prospect.row, |_| false).min(10.0)))
        };
        let ranked = rows.into_iter().map(|row| merit(self.prospect(row)));
        ranked.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(prospect, _)| prospect)
    }

    fn check_named(&mut self) {
        let catalog = &self.domain.catalog;
        if self.state.memory.search().browsing.has_gone_back {
            return;
        }
        let was_replaced = |named: &Prospect| {
            named.suit > 0.5 && weight_of(&self.state.memory.search().replaced, catalog.name(named.row)) > 0.0
        };
        let Some(Prospect { row, .. }) = self.named.filter(was_replaced) else { return };
        let lacks = |odds: &Odds<'_>| odds.firm().is_some_and(|firm| !firm.holds(odds.held(catalog, row)));
        if self.slots.iter().any(lacks) && self.state.said.kind != ActType::Canthelp {
            self.slots.iter_mut().for_each(|odds| odds.blocks = lacks(odds));
            (self.is_torn, self.matches, self.declined_matches) = (true, 0, Vec::new());
        }
    }

    fn names(&self) -> &'a SlotBelief {
        &self.state.belief.slots[self.slots.len()]
    }

    fn named_row(&self) -> Option<Prospect> {
        let (name, _) = self.names().constraints().next()?;
        self.likeliest(self.domain.catalog.rows_named(name).iter().copied().take(4 * SAMPLE))
    }

    pub fn prospect(&self, row: Row) -> Prospect {
        let (catalog, names) = (&self.domain.catalog, self.names());
        let by_constraints: f32 = self.slots.iter().map(|odds| odds.suit(odds.held(catalog, row))).product();
        let name = catalog.name(row);
        let by_name: f32 = names.constraints().map(|(_, p)| p).sum();
        // The small term lets constraints choose among the branches of a named chain.
        let asked_for = names.probability(name) * (0.98 + 0.02 * by_constraints);
        let is_open = 1.0 - weight_of(&self.state.memory.search().declined, name);
        Prospect { row, suit: asked_for + (1.0 - by_name).max(0.0) * by_constraints * is_open }
    }

    /// How much could be wrong with a row in slots that the caller has not spoken of and has not heard.
    pub fn exposure(&self, row: Row, is_heard: impl Fn(&Odds<'_>) -> bool) -> f32 {
        let unheard = self.slots.iter().filter(|odds| odds.not_said > 0.02 && odds.split > 0.0 && !is_heard(odds));
        unheard
            .map(|odds| odds.not_said * (1.0 - odds.commonness(self.domain.catalog.value_id(row, odds.column))))
            .sum()
    }

    /// The strongest question that has not been answered.
    pub fn pending(&self) -> f32 {
        self.state.memory.search().pending.iter().map(|(_, p)| *p).fold(0.0, f32::max)
    }
}
