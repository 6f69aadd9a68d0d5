//! The nested values that their column's layout cannot hold, such as an array with more dimensions than its type.

use std::sync::Arc;

use typehop_connector::{Inlet, Screen};
use typehop_findings::Result;
use typehop_types::Mapper;
use typehop_values::{Cell, Misfit, Values};

use super::layout::{Layout, LeafOf};

struct Nesting {
    layout: Layout,
    reason: String,
}

pub fn screen_nested(inlets: &mut [Inlet<'_>], mapper: &Mapper, leaf: LeafOf) {
    for Inlet { target, .. } in inlets {
        let nested = Layout::of(&target.reading, mapper, leaf).filter(|layout| !matches!(layout, Layout::Leaf(_)));
        if let Some(layout) = nested {
            let reason = format!("it is not nested as a {} is", target.reading.column_type);
            target.screens.push(Arc::new(Nesting { layout, reason }));
        }
    }
}

impl Screen for Nesting {
    fn check(&self, values: &Values, misfits: &mut Vec<Misfit>) -> Result<()> {
        if self.layout.array(values).is_ok() {
            return Ok(());
        }
        let fits = |cell| match cell {
            Cell::Text(json) => self.layout.of_json(&[Some(json)]).is_some(),
            other => other == Cell::Null,
        };
        let rows = values.cells().enumerate().filter(|&(_, cell)| !fits(cell));
        misfits.extend(rows.map(|(row, _)| Misfit { row, reason: self.reason.clone() }));
        Ok(())
    }
}
