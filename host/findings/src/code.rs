//! Every kind of finding. The words are a contract, and `docs/findings.md` lists them.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Severity, nearest};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Note,
    Loss,
    /// A blocker that a user can sensibly accept.
    Risk,
    Refusal,
}

macro_rules! codes {
    ($($code:ident $word:literal $class:ident $heading:literal,)*) => {
        /// The kind of a finding. Later releases add more.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code { $(#[doc = $heading] $code,)* }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$code,)*];

            /// As JSON has it, such as `check_left_out`.
            pub fn word(self) -> &'static str {
                match self { $(Self::$code => $word,)* }
            }

            /// What several findings of this code are, as it would follow their number.
            pub fn heading(self) -> &'static str {
                match self { $(Self::$code => $heading,)* }
            }

            fn class(self) -> Class {
                match self { $(Self::$code => Class::$class,)* }
            }
        }
    };
}

codes! {
    // The schema.
    NameChanged "name_changed" Loss "names are changed",
    PrimaryKeyLeftOut "primary_key_left_out" Loss "primary keys are left out",
    ForeignKeyLeftOut "foreign_key_left_out" Loss "foreign keys, or their actions, are left out",
    ForeignKeyBroken "foreign_key_broken" Loss "foreign keys have rows that point at nothing",
    IndexLeftOut "index_left_out" Loss "indexes are left out",
    CheckLeftOut "check_left_out" Loss "checks are left out",
    DefaultLeftOut "default_left_out" Loss "defaults are left out",
    MeaningChanged "meaning_changed" Loss "things are carried, but may work a little differently",
    CounterLeftOut "counter_left_out" Loss "counters are left out",
    CollationLeftOut "collation_left_out" Loss "columns compare or sort their texts in another way",
    ComputationLeftOut "computation_left_out" Loss "computed columns become plain ones",
    NotNullLeftOut "not_null_left_out" Loss "columns lose NOT NULL",
    TriggerLeftOut "trigger_left_out" Loss "triggers are left out",
    ViewLeftOut "view_left_out" Loss "views are left out",
    ViewUnproven "view_unproven" Loss "translated views are not proven",
    RoutineLeftOut "routine_left_out" Loss "routines are left out",
    CommentLeftOut "comment_left_out" Loss "comments are left out",
    SettingLeftOut "setting_left_out" Note "settings of tables and indexes are left out",
    AccessLeftOut "access_left_out" Note "owners and grants are left out",
    ObjectLeftOut "object_left_out" Loss "other objects are left out",
    TypeChanged "type_changed" Loss "columns have a type that holds less, or another kind of value",
    ConstraintAdded "constraint_added" Loss "constraints that only the target has may refuse rows",
    ObjectAdded "object_added" Note "things are only in the target",
    ComparedByRows "compared_by_rows" Note "views are compared by their rows, and not by their texts",
    StatementsSkipped "statements_skipped" Note "kinds of statement are passed over",
    SettingAssumed "setting_assumed" Note "settings are assumed",
    SpecUnused "spec_unused" Note "entries of the spec match no column",
    NotAssessed "not_assessed" Note "things are tested only by the copy itself",
    DialectUnproven "dialect_unproven" Note "dialects were never run with values on their engines",
    TableExists "table_exists" Refusal "tables already exist",
    SameTable "same_table" Refusal "tables would be copied onto themselves",
    ColumnMissing "column_missing" Refusal "columns have no partner in the target",
    TypeRefused "type_refused" Refusal "columns have no type in the target",

    // Values.
    TextGarbled "text_garbled" Note "columns seem to hold UTF-8 that was read as Latin-1",
    StoredAsText "stored_as_text" Note "columns are stored as text",
    ValuesChecked "values_checked" Note "columns are checked value by value",
    WideTypeKept "wide_type_kept" Note "columns keep a wider type than applications expect",
    TypeUnknown "type_unknown" Note "columns have types that no plugin knows",
    TypeUnavailable "type_unavailable" Loss "columns have another type, because the server lacks something",
    ColumnComputed "column_computed" Note "columns are computed by the target",
    ValuesNulled "values_nulled" Loss "columns had values that became NULL",
    RowsRejected "rows_rejected" Loss "columns had rows that were set aside",
    ServerWarned "server_warned" Loss "warnings came with the source's rows",
    ValuesAltered "values_altered" Risk "sources warned that they cut or changed what they gave",
    SessionNotSetUp "session_not_set_up" Loss "statements that set a session up failed",
    CatalogUnread "catalog_unread" Loss "queries of a catalog failed",
    Misfit "misfit" Refusal "values do not fit",
    RowsRefused "rows_refused" Refusal "tables refused their rows",

    // Files.
    ReadingInDoubt "reading_in_doubt" Note "columns are inferred as text, because their reading is in doubt",
    ReadingUnsettled "reading_unsettled" Refusal "columns can be read as different numbers or dates",
    FileLayout "file_layout" Note "things were found in a file's layout",
    LinesLeftOut "lines_left_out" Loss "kinds of line are left out",
    TypesMerged "types_merged" Loss "columns of mixed types become text",
    CalendarChanged "calendar_changed" Note "columns have days that were counted by the Julian calendar",
    TableLogIgnored "table_log_ignored" Risk "folders may hold rows that their tables no longer have",
    OwnerChanged "owner_changed" Risk "files would get another owner",
    BadFile "bad_file" Refusal "files cannot be read",

    // Evolution.
    TableAltered "table_altered" Note "tables are altered",
    TableReloaded "table_reloaded" Loss "tables are reloaded",
    TableSkipped "table_skipped" Loss "tables are skipped",
    AdditionsLost "additions_lost" Risk "things that were added to a table would go in its rebuild",
    IncompatibleChange "incompatible_change" Refusal "tables cannot be changed in place",

    // The run.
    OneJob "one_job" Note "runs use fewer jobs than were asked for",
    NoSnapshot "no_snapshot" Note "sources are not read as of one moment",
    Resumed "resumed" Note "tables go on from an earlier run",
    StateNotKept "state_not_kept" Note "tables will be read whole again, as nothing could be noted of them",
    LeftoverRemoved "leftover_removed" Note "leftovers of an earlier run are removed",
    LeftoverKept "leftover_kept" Note "leftovers of this run could not be removed",
    HiddenRows "hidden_rows" Risk "tables have rows that this user may not see",
    HiddenColumns "hidden_columns" Risk "tables have columns that this user may not see",
    HiddenTables "hidden_tables" Risk "tables may have children that this user may not see",
    SourceChanged "source_changed" Risk "tables changed while they were copied",
    RowsNotStored "rows_not_stored" Risk "tables do not hold the rows that they were sent",
    ComputedDifferently "computed_differently" Risk "columns are computed to other values than the source has",
    OtherTableChanged "other_table_changed" Risk "tables that were not chosen would lose rows",
    MassDelete "mass_delete" Risk "tables would lose more than half of their rows",
    NoRollback "no_rollback" Risk "tables cannot be restored after a failure",
    KeyRepeated "key_repeated" Refusal "tables have rows that their key does not tell apart",
    Orphans "orphans" Refusal "foreign keys would point at nothing",
    TooManyRejects "too_many_rejects" Refusal "tables have more rows to set aside than is allowed",
    TableFailed "table_failed" Refusal "tables failed",
    ParentFailed "parent_failed" Refusal "tables are not copied, since they need one that failed",
    OutcomeUnknown "outcome_unknown" Refusal "tables may or may not have changed",
    TablesDiffer "tables_differ" Refusal "tables differ from their sources",
    Refused "refused" Refusal "things are refused",
}

impl Code {
    /// Before a request makes it stricter, or allows it.
    pub fn severity(self) -> Severity {
        match self.class() {
            Class::Note => Severity::Note,
            Class::Loss => Severity::Loss,
            Class::Risk | Class::Refusal => Severity::Blocker,
        }
    }

    /// Whether a request may go on in spite of it.
    pub fn can_be_allowed(self) -> bool {
        matches!(self.class(), Class::Loss | Class::Risk)
    }

    /// Fails with the reason why it cannot be allowed.
    pub fn check_allowable(self) -> Result<(), &'static str> {
        match self.class() {
            Class::Loss | Class::Risk => Ok(()),
            Class::Note => Err("it is a note, which stops nothing"),
            Class::Refusal => Err("it cannot be accepted; follow the finding's own hints"),
        }
    }
}

impl FromStr for Code {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        if let Some(code) = Self::ALL.iter().find(|code| code.word() == word) {
            return Ok(*code);
        }
        Err(match nearest(word, Self::ALL.iter().map(|code| code.word())) {
            Some(meant) => format!("no finding has that code; did you mean `{meant}`?"),
            None => "no finding has that code; a finding's line ends with its own".into(),
        })
    }
}

impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.word())
    }
}
