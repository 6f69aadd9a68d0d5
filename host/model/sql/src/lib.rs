//! Reads the tables of a SQL dump or a vendor's script.
//!
//! `split` cuts the script into statements as the vendor's own client would. Those about tables go through
//! sqlparser's tokenizer and parser, a clause at a time, because real scripts carry storage clauses that no
//! whole-statement grammar knows.

mod alter;
mod character_set;
mod column;
mod column_options;
mod column_type;
mod computed;
mod constraint;
mod counter;
mod create_table;
mod cursor;
mod default;
mod definitions;
mod details;
mod domains;
mod draws;
mod dump;
mod extensions;
mod for_server;
mod key_triggers;
mod left_out;
mod mentions;
mod objects;
mod partitions;
mod procedures;
mod reader;
mod redefine;
mod script;
mod sequences;
mod settler;
mod split;
mod statements;
mod storage;
mod table;
mod tables;
mod type_statements;
mod user_types;

pub use character_set::in_character_set;
pub use dump::{Keep, Literal, Load, Piece, RowChange, Settings, Tuples, copied_fields, original_bytes, sort_script};
pub use for_server::statements_for_server;
pub use key_triggers::KeyTrigger;
pub use left_out::LeftOut;
pub use mentions::{Mention, Mentions, NameRole};
pub use redefine::redefine_columns;
pub use script::{Script, read_script};
pub use sequences::sequence_of_default;
