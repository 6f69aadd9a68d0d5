//! A call whose rows are moved by other processes. It writes their tasks to its output as a line of JSON, and reads
//! from its input a line with the count of the rows that they read.

use std::io::{BufRead, BufReader, Write};
use std::num::NonZero;

use typehop_connections::Place;
use typehop_environment::Interrupt;
use typehop_findings::{Error, OrFail, Result};
use typehop_transfer::{Spread, Task};

use crate::call::Call;

pub fn spread(call: &Call, source: &Place, slices: NonZero<u32>) -> Spread {
    let caller = call.caller.clone();
    let exchange = move |tasks: &[Task]| {
        let failed = || "cannot reach the program that runs the slices".to_owned();
        let mut output = &*caller.output;
        let line = serde_json::to_string(tasks).or_fail(failed)?;
        writeln!(output, "{line}").and_then(|()| output.flush()).or_fail(failed)?;
        let mut answer = String::new();
        BufReader::new(caller.input.take().or_fail(failed)?).read_line(&mut answer).or_fail(failed)?;
        caller.interrupt.check().map_err(|_| Interrupt::error())?;
        answer.trim().parse().map_err(|_| Error::failed("a slice failed"))
    };
    let shares_snapshot = source.registration.joins_snapshots();
    Spread { slices: slices.get().into(), shares_snapshot, exchange: Box::new(exchange) }
}

pub fn one_table(tables: usize) -> Result<()> {
    if tables == 1 {
        Ok(())
    } else {
        Err(Error::usage("slices are of one table").hint("choose it with ⟨option:table⟩"))
    }
}
