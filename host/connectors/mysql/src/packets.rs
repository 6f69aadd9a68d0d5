//! What is too long for the server's `max_allowed_packet`, at which it would close the connection.

use std::sync::Arc;

use typehop_connector::{Field, Inlet, RowScreen};
use typehop_plugin::Kind;
use typehop_values::{Cell, Misfit, Values};

/// Room for what goes with a value: its column's name, quotes and the like.
const AROUND_A_VALUE: usize = 100;
const WIDEST_CHARACTER: u64 = 4;

#[derive(Clone, Copy)]
pub enum Sending {
    /// A long value has a packet of its own.
    Apart,
    /// A row is one statement of literals, as JDBC drivers have it.
    Escaped,
}

pub(crate) fn adapt(inlets: &mut [Inlet<'_>], packet: usize, sending: Sending) {
    let room = packet.saturating_sub(AROUND_A_VALUE * if matches!(sending, Sending::Apart) { 1 } else { inlets.len() });
    let columns: Vec<usize> = (0..inlets.len()).filter(|at| longest(inlets[*at].target) > 0).collect();
    match sending {
        Sending::Apart => {
            for inlet in inlets.iter_mut().filter(|inlet| longest(inlet.target) > room as u64) {
                inlet
                    .target
                    .screen_cells(move |cell| if bytes(cell).len() > room { Err(reason(packet)) } else { Ok(()) });
            }
        }
        Sending::Escaped => {
            let most = columns.iter().fold(0_u64, |sum, at| sum.saturating_add(longest(inlets[*at].target)));
            if most > room as u64 / 2 {
                inlets[0].target.row_screen = Some(Arc::new(LongRows { columns, room, packet }));
            }
        }
    }
}

/// In bytes, of a column of strings.
fn longest(field: &Field) -> u64 {
    let domain = &field.reading.domain;
    match domain.kind {
        Kind::Text | Kind::Binary | Kind::Json => domain.length.unwrap_or(u64::MAX).saturating_mul(WIDEST_CHARACTER),
        Kind::Custom => u64::MAX,
        _ => 0,
    }
}

fn bytes(cell: Cell<'_>) -> &[u8] {
    match cell {
        Cell::Text(text) => text.as_bytes(),
        Cell::Bytes(bytes) => bytes,
        _ => &[],
    }
}

fn reason(packet: usize) -> String {
    format!("it is too long for the server's max_allowed_packet of {packet}")
}

struct LongRows {
    /// Those that hold strings.
    columns: Vec<usize>,
    room: usize,
    packet: usize,
}

impl RowScreen for LongRows {
    /// A row gives up its longest values first.
    fn overflows(&self, batch: &[Values]) -> Vec<(usize, Misfit)> {
        let escaped = |bytes: &[u8]| bytes.len() + bytes.iter().filter(|byte| b"\0'\"\\".contains(byte)).count();
        let mut overflows = Vec::new();
        for row in 0..batch.first().map_or(0, Values::len) {
            let strings = || self.columns.iter().map(|column| (bytes(batch[*column].cell(row)), *column));
            if strings().map(|(bytes, _)| bytes.len()).sum::<usize>() <= self.room / 2 {
                continue;
            }
            let mut sizes: Vec<_> = strings().map(|(bytes, column)| (escaped(bytes), column)).collect();
            sizes.sort_unstable();
            while sizes.iter().map(|(size, _)| size).sum::<usize>() > self.room
                && let Some((_, column)) = sizes.pop()
            {
                overflows.push((column, Misfit { row, reason: reason(self.packet) }));
            }
        }
        overflows
    }
}
