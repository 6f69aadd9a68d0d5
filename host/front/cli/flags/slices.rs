//! What only the Spark module gives.

use std::num::NonZero;

use clap::Args;
use typehop::request::Slice;

#[derive(Args)]
pub struct SliceFlags {
    /// Cut the table into so many slices, print their tasks, and wait for the count of their rows
    #[arg(long, hide = true)]
    pub slices: Option<NonZero<u32>>,
    /// Read only this slice
    #[arg(long, hide = true, value_parser = slice)]
    pub slice: Option<Slice>,
}

fn slice(json: &str) -> serde_json::Result<Slice> {
    serde_json::from_str(json)
}
