//! Tables, identifiers and the statements that create and alter them.
//!
//! Nothing here does I/O or knows a vendor: every spelling comes from a dialect's `Syntax` and its `Mapper`.

mod column_sql;
mod ddl;
mod defaults;
mod evolve;
mod external;
mod left_out;
mod naming;
mod patterns;
mod plan;
mod quoting;
mod reserved;
mod spec;
mod sql;
mod table;
mod template;
mod value_column;

pub use column_sql::ColumnSql;
pub use ddl::Ddl;
pub use defaults::read_default;
pub use evolve::{Alteration, ColumnChange, Doubt, Evolution, Existing, RetypeMethod, Verdict, has_type};
pub use external::External;
pub use left_out::{UNSEEN_CODE, UNSEEN_CONSTRAINTS, drop_extensions_of, left_out_finding, table_like_name};
pub use patterns::{TableFilter, TablePattern, matches_wildcards, split_name};
pub use plan::{ColumnOptions, ColumnPlan, TablePlan, TableRequest, fit_finding, plan_tables};
pub use quoting::{quote_exact, quote_table_exact, string_literal};
pub use spec::{ChangePolicy, Fields, Override, Spec, SpecBinding, SpecFormat, starting_spec};
pub use sql::Sql;
pub use table::{
    Column, DefaultValue, ForeignKey, Identity, Index, ReferentialAction, Table, TableName, alike, position_by_name,
};
pub use template::{fill, statements};
pub use value_column::{add_value_column, column_type, modify_value_column};
