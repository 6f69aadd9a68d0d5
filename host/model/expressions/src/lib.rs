//! Translates an expression between two dialects, or says which part of it is not on the allow-list.
//!
//! The text is parsed into a tree that knows no dialect. From the leaves up, each part is matched against the source's
//! spellings, judged by the types of its operands on both sides, and written in the target's spellings.

mod cast;
mod clock;
mod compare;
mod logic;
mod numbers;
mod parse;
mod patterns;
mod rebuild;
mod side;
mod term;
mod text;
mod tokens;
mod translator;
mod tree;

pub use clock::Clock;
pub use term::{Operand, Refusal};
pub use tokens::TokenRules;
pub use translator::{Translation, Translator};
pub use typehop_loader::Operation;
