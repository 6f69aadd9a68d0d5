//! `typehop type`

use std::collections::BTreeMap;
use std::io;

use clap::{Args, Subcommand, ValueEnum};
use typehop::Result;
use typehop::types::{
    Description, Key, TypeAnswer, TypeMapping, TypeOperation, TypeQuestion, ValueAnswer, ValueMeta, WriteAnswer,
};

use crate::flags::pair;
use crate::front::Front;
use crate::terminal::{output, stdout};

#[derive(Subcommand)]
#[command(after_help = "Examples:
  typehop type map --from oracle --to postgresql 'NUMBER(38,0)'
  typehop type read --dialect mysql 'TINYINT(1)'")]
pub enum Command {
    /// Translate a column type from one dialect to others
    #[command(after_help = "Examples:\n  typehop type map --from oracle --to postgresql 'NUMBER(38,0)' --explain\n  \
        typehop type map --from postgresql --to all 'NUMERIC(10,2)'")]
    Map(Map),
    /// Show what value a column type is read as
    #[command(after_help = "Examples:\n  typehop type read --dialect postgresql 'NUMERIC(10,2)'")]
    Read {
        /// The dialect that the type is in
        #[arg(long, short, visible_alias = "from")]
        dialect: String,
        /// The type as the database spells it, in quotes
        column_type: String,
        #[command(flatten)]
        flags: QuestionFlags,
    },
    /// Show what column type a value is written as
    #[command(after_help = "Examples:\n  typehop type write --dialect postgresql Number --length 8 --precision 2")]
    Write(Write),
    /// Answer each JSON line on stdin with one on stdout
    #[command(after_help = "Examples:\n  \
        echo '{\"op\":\"read\",\"dialect\":\"postgresql\",\"column_type\":\"TEXT\"}' | typehop type batch")]
    Batch {
        /// Follow plugins as they are added, replaced and removed, between requests
        #[arg(long)]
        watch: bool,
    },
}

#[derive(Args)]
pub struct Map {
    /// The dialect that the type is in
    #[arg(long, value_name = "DIALECT")]
    from: String,
    /// Dialects separated by commas, or `all`
    #[arg(long, value_name = "DIALECTS", value_delimiter = ',', required = true)]
    to: Vec<String>,
    /// The type as the database spells it, in quotes
    column_type: String,
    /// A connection attribute of the source
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    from_attribute: Vec<(String, String)>,
    /// A driver property of the source
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    from_option: Vec<(String, String)>,
    #[command(flatten)]
    flags: QuestionFlags,
}

#[derive(Args)]
pub struct Write {
    /// The dialect to write it in
    #[arg(long, short, visible_alias = "to")]
    dialect: String,
    /// String, Integer, Number, BigNumber, Date, Timestamp, Boolean, Binary, Inet, JSON, UUID or a plugin's own
    #[arg(value_name = "TYPE")]
    value_type: String,
    /// Of text or binary, the length; of a number, the digits before the point
    #[arg(long, allow_negative_numbers = true)]
    length: Option<i64>,
    /// Of a number, the digits after the point; 1 marks a Date with no time
    #[arg(long, allow_negative_numbers = true)]
    precision: Option<i64>,
    /// The column is the table's key
    #[arg(long)]
    key: Option<KeyKind>,
    /// The column has a counter
    #[arg(long)]
    auto_increment: bool,
    #[command(flatten)]
    flags: QuestionFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum KeyKind {
    Technical,
    Primary,
}

#[derive(Args)]
pub struct QuestionFlags {
    /// Types that this version lacks are passed over
    #[arg(long, value_name = "VERSION")]
    server_version: Option<String>,
    /// A connection attribute, such as SUPPORTS_BOOLEAN_DATA_TYPE=N
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    attribute: Vec<(String, String)>,
    /// A driver property
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    option: Vec<(String, String)>,
    /// Show each step, and which plugin's rule won
    #[arg(long)]
    explain: bool,
}

impl QuestionFlags {
    fn question(self, op: TypeOperation) -> TypeQuestion {
        TypeQuestion {
            op,
            server_version: self.server_version,
            attributes: BTreeMap::from_iter(self.attribute),
            options: BTreeMap::from_iter(self.option),
            explain: self.explain,
            ..TypeQuestion::default()
        }
    }
}

pub fn run(front: &Front, command: Command) -> Result<()> {
    let question = match command {
        Command::Map(map) => return run_map(front, map),
        Command::Batch { watch } => return front.engine.serve_types(io::stdin().lock(), stdout::writer(), watch),
        Command::Read { dialect, column_type, flags } => TypeQuestion {
            dialect: Some(dialect),
            column_type: Some(column_type),
            ..flags.question(TypeOperation::Read)
        },
        Command::Write(write) => TypeQuestion {
            dialect: Some(write.dialect),
            value_type: Some(write.value_type),
            length: write.length,
            precision: write.precision,
            key: write.key.map(|kind| match kind {
                KeyKind::Technical => Key::Technical,
                KeyKind::Primary => Key::Primary,
            }),
            auto_increment: write.auto_increment,
            ..write.flags.question(TypeOperation::Write)
        },
    };
    front.print(&front.engine.answer_type(question)?, show)
}

fn run_map(front: &Front, map: Map) -> Result<()> {
    let question = TypeQuestion {
        from: Some(map.from),
        column_type: Some(map.column_type),
        from_attributes: BTreeMap::from_iter(map.from_attribute),
        from_options: BTreeMap::from_iter(map.from_option),
        ..map.flags.question(TypeOperation::Map)
    };
    if map.to.iter().any(|name| name.trim().eq_ignore_ascii_case("all")) {
        return front.print(&front.engine.map_type_to_all(&question)?, |all| show_mappings(all));
    }
    let mappings = front.engine.map_type(&question, &map.to)?;
    match mappings.as_slice() {
        [only] => front.print(only, |only| show_column(&only.answer)),
        _ => front.print(&mappings, |all| show_mappings(all)),
    }
}

fn show(answer: &TypeAnswer) -> Result<()> {
    match answer {
        TypeAnswer::Value(value) => {
            output::line(summary(value))?;
            show_steps("read", &value.steps)
        }
        TypeAnswer::Column(column) => show_column(column),
        TypeAnswer::Statements { .. } => output::json(answer),
    }
}

fn summary(value: &ValueAnswer) -> String {
    let triple = ValueMeta::sized(value.value_type.clone(), value.length, value.precision);
    let doubt = if value.is_known { "" } else { ", which no plugin knows" };
    format!("{triple}: {}{doubt}", Description(&value.facets.domain))
}

fn show_column(column: &WriteAnswer) -> Result<()> {
    output::line(&column.column_type)?;
    let reason = column.fit.reason.as_ref().map_or(String::new(), |reason| format!(": {reason}"));
    output::line(format_args!("fit {}{reason}", column.fit.level))?;
    column.value.iter().try_for_each(|value| show_steps("read", &value.steps))?;
    show_steps("write", &column.steps)
}

fn show_mappings(mappings: &[TypeMapping]) -> Result<()> {
    let value = mappings.first().and_then(|mapping| mapping.answer.value.as_ref());
    value.iter().try_for_each(|value| output::line(format_args!("{}\n", summary(value))))?;
    let rows = mappings.iter().map(|TypeMapping { dialect, answer, .. }| {
        [
            dialect.clone(),
            answer.column_type.clone(),
            answer.fit.level.to_string(),
            answer.fit.reason.clone().unwrap_or_default(),
        ]
    });
    output::table(["DIALECT", "COLUMN TYPE", "FIT", "WHY"], rows)?;
    value.iter().try_for_each(|value| show_steps("read", &value.steps))?;
    mappings.iter().try_for_each(|mapping| show_steps(&format!("write to {}", mapping.dialect), &mapping.answer.steps))
}

fn show_steps(title: &str, steps: &[String]) -> Result<()> {
    if !steps.is_empty() {
        output::line(format_args!("\n{title}"))?;
    }
    (1..).zip(steps).try_for_each(|(number, step)| output::line(format_args!("  {number}. {step}")))
}
