//! The one relation: does the target's domain hold the source's?

mod documents;
mod gap;
mod numbers;
mod relation;
mod strings;
mod times;

use std::fmt::{self, Display};

pub(crate) use gap::{Gap, GapSeverity};
pub(crate) use relation::Shortfall;
use serde::Serialize;
use typehop_plugin::{Domain, Kind};

use crate::Dialects;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Every value is stored as what it is.
    Exact,
    /// Every value is stored whole, as text.
    Text,
    /// Some values would not fit, so a copy tests each.
    Checked,
    /// No table lists the type.
    Unknown,
}

impl Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Exact => "exact",
            Self::Text => "text",
            Self::Checked => "checked",
            Self::Unknown => "unknown",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fit {
    #[serde(rename = "fit")]
    pub level: Level,
    /// `None` only when it is exact.
    pub reason: Option<String>,
    /// Only values such as NaN, NUL or the year 10000 are at stake.
    #[serde(skip)]
    pub rare: bool,
    /// The kinds have nothing in common, so that no value would fit.
    #[serde(skip)]
    pub hopeless: bool,
}

impl Fit {
    pub const EXACT: Self = Self { level: Level::Exact, reason: None, rare: false, hopeless: false };

    pub(crate) fn unknown(reason: String) -> Self {
        Self { level: Level::Unknown, reason: Some(reason), ..Self::EXACT }
    }
}

pub fn fit(source: &Domain, target: &Domain) -> Fit {
    let shortfall = Shortfall::of(source, target);
    let Some(worst) = shortfall.worst() else {
        return match shortfall.as_text {
            true => Fit { level: Level::Text, reason: Some(stored_as_text(source)), ..Fit::EXACT },
            false => Fit::EXACT,
        };
    };
    let mut clauses: Vec<String> = shortfall.as_text.then(|| stored_as_text(source)).into_iter().collect();
    let mut refused: Vec<String> = shortfall.gaps.iter().filter_map(|(_, gap)| gap.refused()).collect();
    refused.dedup();
    if let Some((last, others)) = refused.split_last() {
        let others = if others.is_empty() { String::new() } else { format!("{} or ", others.join(", ")) };
        clauses.push(format!("cannot hold {others}{last}"));
    }
    clauses.extend(shortfall.gaps.iter().filter_map(|(_, gap)| gap.remark()));
    let rare = worst == GapSeverity::Rare;
    let hopeless = worst == GapSeverity::Hopeless;
    Fit { level: Level::Checked, reason: Some(clauses.join("; ")), rare, hopeless }
}

impl Dialects {
    /// As [`fit`], with the casts that value types declare.
    pub fn fit(&self, source: &Domain, target: &Domain) -> Fit {
        let cast = |custom: &Domain, kind: Kind| {
            self.value_types().of(custom)?.casts.iter().find(|cast| cast.domain.kind == kind)
        };
        if source.kind == target.kind {
            fit(source, target)
        } else if let Some(cast) = cast(source, target.kind) {
            fit(&cast.domain, target)
        } else if cast(target, source.kind).is_some() {
            let refused = Gap::Conversion(target).refused().unwrap_or_default();
            Fit { level: Level::Checked, reason: Some(format!("cannot hold {refused}")), ..Fit::EXACT }
        } else {
            fit(source, target)
        }
    }
}

/// Whether every value is stored whole, as itself or as text.
pub fn holds(source: &Domain, target: &Domain) -> bool {
    Shortfall::of(source, target).gaps.is_empty()
}

fn stored_as_text(source: &Domain) -> String {
    match source.kind {
        Kind::Array | Kind::Nested => "stored as JSON text".into(),
        Kind::Binary => "stored as hexadecimal text".into(),
        _ => "stored as text".into(),
    }
}
