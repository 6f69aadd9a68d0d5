use serde::{Deserialize, Serialize};

/// How to read and write files, where a file does not say.
#[derive(Clone, Debug, Default)]
pub struct FileOptions {
    /// In place of what the name implies.
    pub format: Option<FileFormat>,
    pub infer: Inference,
    /// Columns of a text file, each with the type to read it as.
    pub read_as: Vec<(String, String)>,
    /// A label such as `windows-1252`. Without one, text is UTF-8. A byte-order mark wins over either.
    pub encoding: Option<String>,
    pub delimiter: Option<u8>,
    /// Quotation marks are ordinary characters.
    pub no_quotes: bool,
    pub no_header: bool,
    /// In place of the header that a target was written without.
    pub column_names: Vec<String>,
    /// The lines above the header. Without it, titles are looked for.
    pub skip_lines: Option<u64>,
    /// Unquoted words that mean NULL, as an empty field does.
    pub nulls: Vec<String>,
    /// Whether a row of nothing but delimiters is a row of NULLs.
    pub keep_blank_rows: Option<bool>,
    /// `Continental` has a decimal comma.
    pub numbers: Option<Convention>,
    /// `Continental` has the day before the month.
    pub dates: Option<Convention>,
    /// Parquet's BYTE_ARRAY with no annotation is text, as Impala writes it.
    pub binary_as_text: bool,
    /// Columns, each with a word that means NULL in it.
    pub nulls_in: Vec<(String, String)>,
    /// Columns, each with the `strftime` format of its dates.
    pub date_formats: Vec<(String, String)>,
    /// Columns whose numbers have a currency's sign, or brackets for a minus.
    pub money: Vec<String>,
    /// A special character follows a backslash, and `\N` is NULL.
    pub backslashes: bool,
    /// The keys, joined by dots, under which a JSON document has its rows.
    pub json_key: Option<String>,
    pub files_are: Option<FilesAre>,
    /// A line that has too few or too many fields is a misfit, and no fault of the file.
    pub sets_lines_aside: bool,
    /// CSV as Excel opens it.
    pub excel: bool,
    pub codec: Option<Codec>,
    pub row_group_rows: Option<std::num::NonZeroUsize>,
    /// The columns whose values name the folders that a table is written in.
    pub partition_by: Vec<String>,
    /// A folder that is written is one table, in parts.
    pub in_parts: bool,
    /// So is a folder that is compared, if it holds nothing but parts.
    pub may_be_in_parts: bool,
    /// A written file may take the place of one that exists.
    pub overwrites: bool,
}

impl FileOptions {
    /// Whether a target's folder is one table.
    pub fn fills_folder(&self) -> bool {
        self.in_parts || !self.partition_by.is_empty()
    }
}

/// A kind of file that holds rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileFormat {
    /// Text, with commas or another delimiter between the fields.
    Csv,
    /// Text, with tabs between the fields.
    Tsv,
    /// JSON Lines: one object on each line.
    Jsonl,
    /// Apache Parquet.
    Parquet,
    /// Apache ORC.
    Orc,
    /// A JSON array of objects.
    Json,
    /// Arrow IPC: a file, or a stream.
    Arrow,
    /// An Excel workbook, with a sheet for each table.
    Xlsx,
}

/// What the files of a folder, a pattern or an archive are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FilesAre {
    /// Each is a table.
    Tables,
    /// All are one table, whose columns are joined by name.
    Parts,
}

/// How a Parquet file's pages are compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Codec {
    /// Quick, and read everywhere.
    Snappy,
    /// Smaller.
    Zstd,
    /// Smaller, and slow.
    Gzip,
    /// The quickest.
    Lz4,
    /// Not at all.
    None,
}

/// How the types of a text file's columns are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Inference {
    /// The narrowest type that holds every value.
    #[default]
    All,
    /// The first value decides. Later ones are converted, or are misfits.
    First,
    /// Every column is text.
    Text,
}

/// The two ways in which people write numbers and dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Convention {
    /// `1,234.5` and `12/31/2024`.
    American,
    /// `1.234,5` and `31/12/2024`.
    Continental,
}
