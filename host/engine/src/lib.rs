//! Translate column types, write DDL and move tables. A value arrives unchanged, or you are told which one would not.
//!
//! An [`Engine`] takes a request and gives a report. It does all that the `typehop` command does, and a report's
//! serialisation is what that command prints under `--json`.
//!
//! ```no_run
//! use typehop::{Control, CopyRequest, Engine, Environment};
//!
//! let engine = Engine::new(Environment::of_process());
//! let request = CopyRequest { verify: true, ..CopyRequest::new("shop.db", "postgresql://localhost/shop") };
//! let report = engine.copy(&request, &Control::new());
//! for finding in &report.findings {
//!     eprintln!("{}", finding.sentence());
//! }
//! println!("{} rows", report.into_result()?.rows);
//! # Ok::<(), typehop::Error>(())
//! ```
//!
//! The engine leaves the process to its host. It prints nothing, handles no signal, and knows only the variables of its
//! [`Environment`]. It logs through `tracing`. A [`Control`] follows a call's progress and cancels it.
//!
//! Requests gain fields in later releases, so fill the ones that you do not set with `..Default::default()` or `new`.

#![warn(missing_docs)]

pub mod assess;
mod call;
mod connection_drafts;
pub mod connections;
mod connectors;
mod control;
pub mod copy;
pub mod ddl;
pub mod describe;
pub mod dialects;
pub mod drivers;
mod engine;
mod field_names;
pub mod front;
pub mod plugins;
mod report;
pub mod request;
pub mod sample;
mod spreading;
pub mod types;
pub mod verify;

pub use assess::AssessRequest;
pub use control::Control;
pub use copy::CopyRequest;
pub use ddl::DdlRequest;
pub use describe::DescribeRequest;
pub use engine::{Engine, EngineOptions};
pub use report::Report;
pub use sample::SampleRequest;
pub use typehop_environment::{Environment, Event};
pub use typehop_findings::{Code, Error, ErrorKind, Exit, Finding, Remedy, Result, Severity};
/// The plugin API, whose type model the reports use.
pub use typehop_plugin as plugin_api;
pub use verify::VerifyRequest;
