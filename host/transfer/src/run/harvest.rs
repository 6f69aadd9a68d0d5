use typehop_findings::Finding;

use super::rejects::PendingRejects;
use crate::progress::Marks;

/// What comes of writing some tables, and counts only once they are published.
#[derive(Default)]
pub(super) struct Harvest {
    pub rejected: PendingRejects,
    pub findings: Vec<Finding>,
    /// By the job's position: the ranges in which its table is equal to the source.
    pub marks: Vec<(usize, Marks)>,
}
