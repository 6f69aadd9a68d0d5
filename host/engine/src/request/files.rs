use serde::{Deserialize, Serialize};
use typehop_connector::{Codec, Convention, FileFormat, FileOptions, FilesAre, Inference};
use typehop_findings::{Error, Result};

/// How to read a file, where it does not say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// In place of what its name implies.
    pub format: Option<FileFormat>,
    /// How the types of a text file are chosen.
    pub infer: Option<Inference>,
    /// Columns of a text file, each with the type to read it as, such as `TEXT` or `DATE`.
    pub read_as: Vec<(String, String)>,
    /// A label such as `windows-1252`. Without one, text is UTF-8.
    pub encoding: Option<String>,
    /// The character between fields. Without one, it is found from the first lines.
    pub delimiter: Option<char>,
    /// Quotation marks are ordinary characters.
    pub no_quotes: bool,
    /// The first row is data.
    pub no_header: bool,
    /// The number of lines above the header. Without one, titles and comments are found.
    pub skip_lines: Option<u64>,
    /// Words that mean NULL, as an empty field does.
    pub null: Vec<String>,
    /// Whether a row with no values is a row of NULLs.
    pub keep_blank_rows: Option<bool>,
    /// Whose decimal mark it has, where the values leave that in doubt.
    pub decimal: Option<Convention>,
    /// Whose order of day and month it has, where the values leave that in doubt.
    pub date_order: Option<Convention>,
    /// Parquet's plain BYTE_ARRAY is text, as Impala and old Hive meant it.
    pub binary_as_text: bool,
    /// Columns, each with a word that means NULL in it.
    pub null_in: Vec<(String, String)>,
    /// Columns, each with the `strftime` format of its dates.
    pub date_format: Vec<(String, String)>,
    /// Columns whose numbers have a currency's sign, or brackets for a minus.
    pub money: Vec<String>,
    /// A special character follows a backslash, and `\N` is NULL.
    pub backslashes: bool,
    /// The keys, joined by dots, under which a JSON document has its rows.
    pub json_key: Option<String>,
    /// What the files of a folder are, where their names and columns are not to decide.
    pub files_are: Option<FilesAre>,
}

impl ReadOptions {
    pub(crate) fn file_options(&self) -> Result<FileOptions> {
        Ok(FileOptions {
            format: self.format,
            infer: self.infer.unwrap_or_default(),
            read_as: self.read_as.clone(),
            encoding: self.encoding.clone(),
            delimiter: self.delimiter.map(delimiter_byte).transpose()?,
            no_quotes: self.no_quotes,
            no_header: self.no_header,
            skip_lines: self.skip_lines,
            nulls: self.null.clone(),
            keep_blank_rows: self.keep_blank_rows,
            numbers: self.decimal,
            dates: self.date_order,
            binary_as_text: self.binary_as_text,
            nulls_in: self.null_in.clone(),
            date_formats: self.date_format.clone(),
            money: self.money.clone(),
            backslashes: self.backslashes,
            json_key: self.json_key.clone(),
            files_are: self.files_are,
            ..FileOptions::default()
        })
    }

    /// Each option's name, and whether it is set.
    pub(crate) fn given(&self) -> [(&'static str, bool); 19] {
        // Without `..`, so that a new option cannot be left out.
        let Self {
            format,
            infer,
            read_as,
            encoding,
            delimiter,
            no_quotes,
            no_header,
            skip_lines,
            null,
            keep_blank_rows,
            decimal,
            date_order,
            binary_as_text,
            null_in,
            date_format,
            money,
            backslashes,
            json_key,
            files_are,
        } = self;
        [
            ("source-format", format.is_some()),
            ("infer", infer.is_some()),
            ("read-as", !read_as.is_empty()),
            ("encoding", encoding.is_some()),
            ("delimiter", delimiter.is_some()),
            ("no-quotes", *no_quotes),
            ("no-header", *no_header),
            ("skip-lines", skip_lines.is_some()),
            ("null", !null.is_empty()),
            ("blank-rows", keep_blank_rows.is_some()),
            ("decimal", decimal.is_some()),
            ("date-order", date_order.is_some()),
            ("binary-as-text", *binary_as_text),
            ("null-in", !null_in.is_empty()),
            ("date-format", !date_format.is_empty()),
            ("money", !money.is_empty()),
            ("backslashes", *backslashes),
            ("json-key", json_key.is_some()),
            ("files-are", files_are.is_some()),
        ]
    }

    /// Whether a character can stand between the fields of a text file.
    pub fn is_delimiter(character: char) -> bool {
        character.is_ascii() && !character.is_ascii_alphanumeric() && !matches!(character, '"' | '\r' | '\n')
    }
}

/// How to write a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WriteOptions {
    /// The word for NULL in CSV. Without one, the field is empty.
    pub null: Option<String>,
    /// CSV has no line of names.
    pub no_header: bool,
    /// CSV has a byte-order mark and CRLF, and an apostrophe before each text that would be a formula.
    pub excel: bool,
    /// Parquet's. Without one it is Snappy.
    pub codec: Option<Codec>,
    /// The rows of a Parquet row group. Without it, one has about 20 MB.
    pub row_group_rows: Option<std::num::NonZeroUsize>,
    /// The columns whose values name the folders that the table is written in.
    pub partition_by: Vec<String>,
}

impl WriteOptions {
    pub(crate) fn given(&self) -> [(&'static str, bool); 6] {
        let Self { null, no_header, excel, codec, row_group_rows, partition_by } = self;
        [
            ("target-null", null.is_some()),
            ("target-no-header", *no_header),
            ("excel", *excel),
            ("codec", codec.is_some()),
            ("row-group-rows", row_group_rows.is_some()),
            ("partition-by", !partition_by.is_empty()),
        ]
    }

    pub(super) fn file_options(&self) -> Result<FileOptions> {
        let Self { null, no_header, excel, codec, row_group_rows, partition_by } = self.clone();
        let is_word =
            |null: &String| null.bytes().all(|byte| byte.is_ascii_alphabetic() || b"\\/#<>_?".contains(&byte));
        if null
            .as_ref()
            .is_some_and(|null| !is_word(null) || ["true", "false", "nan", "infinity"].contains(&&*null.to_lowercase()))
        {
            return Err(
                Error::usage("⟨option:target-null⟩ could be taken for a value").hint("give a word such as NULL or \\N")
            );
        }
        let nulls = null.into_iter().collect();
        Ok(FileOptions { nulls, no_header, excel, codec, row_group_rows, partition_by, ..FileOptions::default() })
    }
}

pub(super) fn delimiter_byte(character: char) -> Result<u8> {
    if !ReadOptions::is_delimiter(character) {
        return Err(Error::usage(format!("{character:?} cannot be a delimiter"))
            .hint("give one ASCII character other than a letter, a digit or a quote"));
    }
    Ok(character as u8)
}
