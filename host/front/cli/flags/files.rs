//! The flags for a SOURCE or a TARGET that is a file.

use clap::{Args, ValueEnum};
use typehop::request::{Codec, Convention, FileFormat, FilesAre, Inference, ReadOptions, WriteOptions};

use super::pair;

#[derive(Args)]
#[command(next_help_heading = "Source files")]
pub struct SourceFileFlags {
    /// The format, where the name does not say
    #[arg(long, value_name = "FORMAT")]
    source_format: Option<FormatName>,
    /// How the types of a text file are chosen [default: all]
    #[arg(long, value_name = "HOW")]
    infer: Option<Infer>,
    /// Read one column of a text file as this type, such as TEXT or DATE; repeat for more
    #[arg(long, value_name = "COLUMN=TYPE", value_parser = pair)]
    read_as: Vec<(String, String)>,
    /// Leave out a column: of every table that has it, or TABLE.COLUMN; repeat for more
    #[arg(long, value_name = "COLUMN", help_heading = None::<&str>)]
    pub skip_column: Vec<String>,
    /// The text's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The character between fields, or `tab` [default: found from the first lines]
    #[arg(long, value_name = "CHARACTER", value_parser = delimiter)]
    delimiter: Option<char>,
    /// Quotation marks are ordinary characters
    #[arg(long)]
    no_quotes: bool,
    /// The first row is data
    #[arg(long)]
    no_header: bool,
    /// The number of lines above the header [default: titles and comments are found]
    #[arg(long, value_name = "N")]
    skip_lines: Option<u64>,
    /// A word that means NULL, as an empty field does; repeat for more
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    null: Vec<String>,
    /// What a row with no values is
    #[arg(long, value_name = "WHAT")]
    blank_rows: Option<BlankRows>,
    /// The decimal mark, where the values leave it in doubt
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// The order of day and month, where the values leave it in doubt
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// Read Parquet's plain BYTE_ARRAY as text, as Impala and old Hive meant it
    #[arg(long)]
    binary_as_text: bool,
    /// A word that means NULL in one column; repeat for more
    #[arg(long, value_name = "COLUMN=WORD", value_parser = pair)]
    null_in: Vec<(String, String)>,
    /// How one column writes its dates, such as %m/%d/%y, %Y%m%d or %s; repeat for more
    #[arg(long, value_name = "COLUMN=FORMAT", value_parser = pair)]
    date_format: Vec<(String, String)>,
    /// A column of amounts such as $1,200.50 or (15.00); repeat for more
    #[arg(long, value_name = "COLUMN")]
    money: Vec<String>,
    /// Special characters follow a backslash, as in MySQL's and PostgreSQL's text exports
    #[arg(long)]
    backslashes: bool,
    /// The key under which a JSON document has its rows, as KEY or KEY.KEY
    #[arg(long, value_name = "KEY")]
    json_key: Option<String>,
    /// What the files of a folder, a pattern or an archive are [default: told by their names and columns]
    #[arg(long, value_name = "WHAT")]
    files_are: Option<Files>,
}

impl From<SourceFileFlags> for ReadOptions {
    fn from(flags: SourceFileFlags) -> Self {
        Self {
            format: flags.source_format.map(FileFormat::from),
            infer: flags.infer.map(|infer| match infer {
                Infer::All => Inference::All,
                Infer::First => Inference::First,
                Infer::Text => Inference::Text,
            }),
            read_as: flags.read_as,
            encoding: flags.encoding,
            delimiter: flags.delimiter,
            no_quotes: flags.no_quotes,
            no_header: flags.no_header,
            skip_lines: flags.skip_lines,
            null: flags.null,
            keep_blank_rows: flags.blank_rows.map(|rows| matches!(rows, BlankRows::Keep)),
            decimal: flags.decimal.map(|mark| match mark {
                DecimalMark::Point => Convention::American,
                DecimalMark::Comma => Convention::Continental,
            }),
            date_order: flags.date_order.map(|order| match order {
                DateOrder::Mdy => Convention::American,
                DateOrder::Dmy => Convention::Continental,
            }),
            binary_as_text: flags.binary_as_text,
            null_in: flags.null_in,
            date_format: flags.date_format,
            money: flags.money,
            backslashes: flags.backslashes,
            json_key: flags.json_key,
            files_are: flags.files_are.map(|files| match files {
                Files::Tables => FilesAre::Tables,
                Files::Parts => FilesAre::Parts,
            }),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Target files")]
pub struct TargetFileFlags {
    /// The format, for stdout, a folder, or a name that does not say
    #[arg(long, value_name = "FORMAT")]
    pub target_format: Option<FormatName>,
    /// The character between fields, or `tab`
    #[arg(long, value_name = "CHARACTER", value_parser = delimiter)]
    pub target_delimiter: Option<char>,
    /// The word for NULL in CSV [default: an empty field]
    #[arg(long, value_name = "WORD")]
    target_null: Option<String>,
    /// Write CSV without its line of names
    #[arg(long)]
    target_no_header: bool,
    /// Write CSV as Excel opens it, with no text that it would run as a formula
    #[arg(long)]
    excel: bool,
    /// How Parquet is compressed [default: snappy]
    #[arg(long)]
    codec: Option<CodecName>,
    /// The rows of a Parquet row group, which is made in memory [default: about 20 MB]
    #[arg(long, value_name = "N")]
    row_group_rows: Option<std::num::NonZeroUsize>,
    /// Write the table in folders named COLUMN=VALUE; repeat for more
    #[arg(long, value_name = "COLUMN")]
    partition_by: Vec<String>,
}

impl TargetFileFlags {
    pub fn options(&self) -> WriteOptions {
        WriteOptions {
            null: self.target_null.clone(),
            no_header: self.target_no_header,
            excel: self.excel,
            codec: self.codec.map(|codec| match codec {
                CodecName::Snappy => Codec::Snappy,
                CodecName::Zstd => Codec::Zstd,
                CodecName::Gzip => Codec::Gzip,
                CodecName::Lz4 => Codec::Lz4,
                CodecName::None => Codec::None,
            }),
            row_group_rows: self.row_group_rows,
            partition_by: self.partition_by.clone(),
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum CodecName {
    Snappy,
    Zstd,
    Gzip,
    Lz4,
    None,
}

#[derive(Clone, Copy, ValueEnum)]
enum Files {
    Tables,
    Parts,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FormatName {
    Csv,
    Tsv,
    Jsonl,
    Parquet,
    Orc,
    Json,
    Arrow,
    Xlsx,
}

impl From<FormatName> for FileFormat {
    fn from(name: FormatName) -> Self {
        match name {
            FormatName::Csv => Self::Csv,
            FormatName::Tsv => Self::Tsv,
            FormatName::Jsonl => Self::Jsonl,
            FormatName::Parquet => Self::Parquet,
            FormatName::Orc => Self::Orc,
            FormatName::Json => Self::Json,
            FormatName::Arrow => Self::Arrow,
            FormatName::Xlsx => Self::Xlsx,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Infer {
    /// The narrowest type that holds every value
    All,
    /// The first value decides; later ones are converted, or are misfits
    First,
    /// Every column is text
    Text,
}

#[derive(Clone, Copy, ValueEnum)]
enum BlankRows {
    Skip,
    Keep,
}

#[derive(Clone, Copy, ValueEnum)]
enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, ValueEnum)]
enum DateOrder {
    Dmy,
    Mdy,
}

fn delimiter(text: &str) -> Result<char, &'static str> {
    match text.parse() {
        _ if text == "tab" || text == r"\t" => Ok('\t'),
        Ok(character) if ReadOptions::is_delimiter(character) => Ok(character),
        _ => Err("give one ASCII character other than a letter, a digit or a quote, or the word `tab`"),
    }
}
