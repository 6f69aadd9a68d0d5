use std::collections::BTreeMap;
use std::ops::RangeBounds;

use serde::{Deserialize, Serialize};

use crate::hook::Hook;
use crate::{Bounds, Domain, Jdbc, Likely, Special, is_default, strings};

/// What the part in brackets after a type's name means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Size {
    /// The type takes none.
    #[default]
    None,
    /// It changes no value, like a display width.
    Ignored,
    /// The length of a text, a binary, a bit string or a custom value.
    Length,
    /// Precision and scale.
    Digits,
    /// The significant digits of a floating decimal.
    Significant,
    /// Digits of a second.
    Fraction,
    /// Bits of mantissa: up to 24 is a single, more a double. A decimal keeps the significant digits that so many
    /// bits need.
    Mantissa,
    /// The labels of an enum or a set.
    Labels,
    /// An array's element type, as in `ARRAY<INT>` or `Array(Int32)`.
    Element,
    /// The fields of a struct or a map.
    Fields,
    /// Another type, whose values this one holds, as in `Nullable(Int32)`.
    Wrapper,
}

/// Sizes with which a type holds something else than its own domain and [`Size`] say.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SizeCase {
    /// The first size in the brackets. One that is left out counts as -1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub first: Bounds,
    /// The second, in the same way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub second: Bounds,
    /// What the type then holds. Its scale stands if the sizes give none.
    pub domain: Domain,
    /// How the sizes change `domain`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: Size,
}

/// What must be done before a database has a type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Prerequisite {
    /// It runs before a column of the type is made, and must do no harm if it has run before. It puts the type in the
    /// dialect's default schema, if that has one.
    pub statement: String,
    /// A query that gives a row if this user can have the type on this server. If it gives none, the type is passed
    /// over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub possible_if: Option<String>,
    /// The names that the statement takes. If a table of the copy has one, the type is passed over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub names: Vec<String>,
}

impl Prerequisite {
    /// A [statement](#structfield.statement), such as `CREATE EXTENSION IF NOT EXISTS vector`.
    pub fn new(statement: impl Into<String>) -> Self {
        Self { statement: statement.into(), possible_if: None, names: Vec::new() }
    }

    /// Gives [the query that asks the server first](#structfield.possible_if).
    pub fn possible_if(self, query: impl Into<String>) -> Self {
        Self { possible_if: Some(query.into()), ..self }
    }

    /// Adds [names that the statement takes](#structfield.names).
    pub fn names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.names.extend(strings(names));
        self
    }
}

/// One row of a dialect's table of types.
///
/// A name may mark with `#` where the size goes: `TIMESTAMP(#) WITH TIME ZONE`, `VARCHAR2(# CHAR)`.
/// Words in brackets are part of the name, so `VARCHAR(MAX)` is a row of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Native {
    /// As it is written in DDL.
    pub name: String,
    /// What the type holds when it is given no size.
    pub domain: Domain,
    /// Other names that are read as this type.
    #[serde(default, skip_serializing_if = "is_default")]
    pub aliases: Vec<String>,
    /// A regular expression, in any letter case, for further names that mean this type. The first row to match wins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub matching: Option<String>,
    /// What the driver reports, if that is not the usual type for the domain.
    #[serde(default, skip_serializing_if = "is_default")]
    pub jdbc: Option<Jdbc>,
    /// What the part in brackets means.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size: Size,
    /// The largest length, precision or fraction.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max: Option<u64>,
    /// The largest scale. If unset, `max`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_scale: Option<u32>,
    /// The most digits before the point, if a precision of `max` cannot have them all there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_before_point: Option<u32>,
    /// The scale may be negative, or larger than the precision.
    #[serde(default, skip_serializing_if = "is_default")]
    pub free_scale: bool,
    /// It is never written without a size.
    #[serde(default, skip_serializing_if = "is_default")]
    pub size_required: bool,
    /// The first that matches a column's sizes replaces `domain` and `size`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cases: Vec<SizeCase>,
    /// An interval's first field takes a number of digits, as in `INTERVAL DAY(3) TO SECOND`, and has this many
    /// without one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub leading_digits: Option<u32>,
    /// The first server version that has it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub since: Option<String>,
    /// Written only if a rule names it or the source column has it; the host never picks it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_request: bool,
    /// A column of it can be read, but none is ever written, even for a source that has one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub read_only: bool,
    /// It stores text in a character set that the type does not name. The domain says what is sure to be
    /// stored, and a source column may hold any character besides.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code_page: bool,
    /// It cannot be part of a key or an index.
    #[serde(default, skip_serializing_if = "is_default")]
    pub no_key: bool,
    /// It stores some value in the place of a NULL, whatever the column says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub no_null: bool,
    /// Why its values may change on their way in or out, unseen. No fit from it or into it is then exact.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doubt: Option<String>,
    /// It is shorthand for this type with a counter, as `SERIAL` is for `INTEGER`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub serial_of: Option<String>,
    /// What applications usually mean by it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub likely: Option<Likely>,
    /// What must be done before a database has it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs: Option<Prerequisite>,
    /// For [a limit](Domain#structfield.limits), a query that gives a row if the server knows its `{value}`, a word or
    /// a number. If it gives none, a column type with that limit is passed over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits_known_if: BTreeMap<String, String>,
    /// Further spellings of it, with sizes, that `plugin check` and `plugin dev` try.
    #[serde(default, skip_serializing_if = "is_default")]
    pub examples: Vec<String>,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "is_default")]
    pub sized_by: Option<Hook>,
}

impl Native {
    /// A type that takes no size. `domain` is what it holds; claim no more than the server stores unchanged.
    pub fn new(name: impl Into<String>, domain: Domain) -> Self {
        Self {
            name: name.into(),
            domain,
            aliases: Vec::new(),
            matching: None,
            jdbc: None,
            size: Size::None,
            max: None,
            max_scale: None,
            max_before_point: None,
            free_scale: false,
            size_required: false,
            cases: Vec::new(),
            leading_digits: None,
            since: None,
            on_request: false,
            read_only: false,
            code_page: false,
            no_key: false,
            no_null: false,
            doubt: None,
            serial_of: None,
            likely: None,
            needs: None,
            limits_known_if: BTreeMap::new(),
            examples: Vec::new(),
            sized_by: None,
        }
    }

    /// Adds names that are read as this type.
    pub fn aliases(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.aliases.extend(strings(names));
        self
    }

    /// Names that match this regular expression, in any letter case, are read as this type too.
    pub fn matching(self, regex: impl Into<String>) -> Self {
        Self { matching: Some(regex.into()), ..self }
    }

    /// Says what the driver reports, if that is not the usual type for the domain.
    pub fn jdbc(self, jdbc: Jdbc) -> Self {
        Self { jdbc: Some(jdbc), ..self }
    }

    /// Says what the part in brackets means, with no limit to it.
    pub fn size(self, size: Size) -> Self {
        Self { size, ..self }
    }

    /// Takes a length of up to `max`.
    pub fn length(self, max: u64) -> Self {
        Self { size: Size::Length, max: Some(max), ..self }
    }

    /// Takes a precision and a scale.
    pub fn digits(self, max_precision: u32, max_scale: u32) -> Self {
        Self { size: Size::Digits, max: Some(max_precision.into()), max_scale: Some(max_scale), ..self }
    }

    /// Its precision may exceed its scale by no more than this.
    pub fn max_before_point(self, digits: u32) -> Self {
        Self { max_before_point: Some(digits), ..self }
    }

    /// Takes a number of significant digits.
    pub fn significant(self, max: u32) -> Self {
        Self { size: Size::Significant, max: Some(max.into()), ..self }
    }

    /// Takes up to `max` digits of a second.
    pub fn fraction(self, max: u32) -> Self {
        Self { size: Size::Fraction, max: Some(max.into()), ..self }
    }

    /// The scale may be negative, or larger than the precision.
    pub fn free_scale(self) -> Self {
        Self { free_scale: true, ..self }
    }

    /// It is never written without a size.
    pub fn size_required(self) -> Self {
        Self { size_required: true, ..self }
    }

    /// With sizes in these ranges it holds `domain`, as `size` changes it. A size that is left out counts as -1.
    pub fn case(
        mut self,
        first: impl RangeBounds<i32>,
        second: impl RangeBounds<i32>,
        domain: Domain,
        size: Size,
    ) -> Self {
        self.cases.push(SizeCase { first: Bounds::of(first), second: Bounds::of(second), domain, size });
        self
    }

    /// The digits of an interval's first field, unless it is given a number of them.
    pub fn leading_digits(self, digits: u32) -> Self {
        Self { leading_digits: Some(digits), ..self }
    }

    /// It is passed over on a server older than this version, such as `10.7`.
    pub fn since(self, version: impl Into<String>) -> Self {
        Self { since: Some(version.into()), ..self }
    }

    /// It is written only if a rule names it or the source column has it.
    pub fn on_request(self) -> Self {
        Self { on_request: true, ..self }
    }

    /// It is never written.
    pub fn read_only(self) -> Self {
        Self { read_only: true, on_request: true, ..self }
    }

    /// Its character set is not known, so only ASCII is sure to be stored.
    pub fn code_page(self) -> Self {
        Self { code_page: true, domain: self.domain.without([Special::NonAscii, Special::Astral]), ..self }
    }

    /// A NULL is a misfit in it, since it would be stored as some value.
    pub fn no_null(self) -> Self {
        Self { no_null: true, ..self }
    }

    /// It is passed over for a column of a key or an index.
    pub fn no_key(self) -> Self {
        Self { no_key: true, ..self }
    }

    /// Says [why its values may change unseen](#structfield.doubt).
    pub fn doubt(self, reason: impl Into<String>) -> Self {
        Self { doubt: Some(reason.into()), ..self }
    }

    /// Says what applications usually mean by it.
    pub fn likely(self, likely: Likely) -> Self {
        Self { likely: Some(likely), ..self }
    }

    /// Says what must be done before a database has it.
    pub fn needs(self, prerequisite: Prerequisite) -> Self {
        Self { needs: Some(prerequisite), ..self }
    }

    /// Gives [the query that asks the server about a limit's value](#structfield.limits_known_if).
    pub fn limit_known_if(mut self, limit: impl Into<String>, query: impl Into<String>) -> Self {
        self.limits_known_if.insert(limit.into(), query.into());
        self
    }

    /// Adds [spellings to try](#structfield.examples), such as `VECTOR(3)`.
    pub fn examples(mut self, column_types: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.examples.extend(strings(column_types));
        self
    }

    /// For sizes that no [`Size`] describes, as in `GEOMETRY(Point,4326)`. The closure is given the whole column type,
    /// and says what it holds, or why the database would refuse it.
    pub fn sized_by(self, domain: impl Fn(&str) -> Result<Domain, String> + Send + Sync + 'static) -> Self {
        let sized_by = Some(Hook::new(move |column_type: &String| domain(column_type)));
        Self { size: Size::Ignored, sized_by, ..self }
    }

    /// It is shorthand for `plain_type` with a counter, and is never picked.
    pub fn serial_of(self, plain_type: impl Into<String>) -> Self {
        Self { serial_of: Some(plain_type.into()), on_request: true, ..self }
    }
}
