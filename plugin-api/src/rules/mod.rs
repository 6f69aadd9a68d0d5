mod data;

use std::ops::RangeBounds;
use std::sync::Arc;

pub use data::{BindRule, Bounds, ReadRule, WriteRule};

use crate::hook::Hook;
use crate::{Binding, Column, Context, Jdbc, Kind, Type, ValueMeta, strings};

/// A hand-written rule, for when the table is not enough. It answers only what it knows.
pub trait TypeRule: Send + Sync + 'static {
    /// The value that a column holds. `None` leaves it to the next rule, here as in the other two.
    fn read(&self, _column: &Column, _context: &Context) -> Option<ValueMeta> {
        None
    }

    /// The column type, without the column's name.
    fn write(&self, _value: &ValueMeta, _context: &Context) -> Option<String> {
        None
    }

    /// How the values of a column are moved.
    fn bind(&self, _value: &ValueMeta, _context: &Context) -> Option<Binding> {
        None
    }
}

/// A table of rules. They are tried in the order given, and the first match wins.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Rules {
    pub(crate) read: Vec<ReadRule>,
    pub(crate) write: Vec<WriteRule>,
    pub(crate) bind: Vec<BindRule>,
}

/// A rule that still lacks its answer. Conditions narrow it, and an answer gives the [`Rules`] back.
#[must_use]
pub struct RuleBuilder<R> {
    rules: Rules,
    rule: R,
}

impl Rules {
    /// An empty table.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts a rule for columns of these JDBC types; none means all.
    pub fn read(self, jdbc: impl IntoIterator<Item = Jdbc>) -> RuleBuilder<ReadRule> {
        RuleBuilder { rules: self, rule: ReadRule { jdbc: jdbc.into_iter().collect(), ..ReadRule::default() } }
    }

    /// Starts a rule for columns whose type has one of these names, in any letter case.
    pub fn read_native(self, names: impl IntoIterator<Item = impl Into<String>>) -> RuleBuilder<ReadRule> {
        self.read([]).native(names)
    }

    /// Starts a rule for columns whose whole type name matches a regular expression, in any letter case.
    pub fn read_matching(self, regex: impl Into<String>) -> RuleBuilder<ReadRule> {
        self.read([]).matching(regex)
    }

    /// Starts a rule that spells these types; none means all.
    pub fn write(self, types: impl IntoIterator<Item = Type>) -> RuleBuilder<WriteRule> {
        RuleBuilder { rules: self, rule: WriteRule { types: types.into_iter().collect(), ..WriteRule::default() } }
    }

    /// Starts a rule that moves values of these types; none means all.
    pub fn bind(self, types: impl IntoIterator<Item = Type>) -> RuleBuilder<BindRule> {
        RuleBuilder { rules: self, rule: BindRule { types: types.into_iter().collect(), ..BindRule::default() } }
    }

    /// Adds a hand-written rule.
    pub fn rule(self, name: &str, rule: impl TypeRule) -> Self {
        let rule = Arc::new(rule);
        let (reader, writer, binder) = (rule.clone(), rule.clone(), rule);
        let read = Hook::with_context(move |column, context| reader.read(column, context));
        let write = Hook::with_context(move |value, context| writer.write(value, context));
        let bind = Hook::with_context(move |value, context| binder.bind(value, context));
        self.read([]).named(name).derived(read).write([]).named(name).derived(write).bind([]).named(name).derived(bind)
    }

    /// Appends another table, to share rules with a dialect that is not an ancestor.
    pub fn include(mut self, other: Self) -> Self {
        self.read.extend(other.read);
        self.write.extend(other.write);
        self.bind.extend(other.bind);
        self
    }
}

macro_rules! conditions {
    ($rule:ident in $list:ident, on $subject:ident) => {
        impl RuleBuilder<$rule> {
            /// What `--explain` calls this rule.
            pub fn named(mut self, name: impl Into<String>) -> Self {
                self.rule.name = Some(name.into());
                self
            }

            /// Narrows on the length (of a number, the digits before the point). Unset counts as -1.
            pub fn length(mut self, range: impl RangeBounds<i32>) -> Self {
                self.rule.length = Bounds::of(range);
                self
            }

            /// Narrows on the digits after the point. Unset counts as -1.
            pub fn precision(mut self, range: impl RangeBounds<i32>) -> Self {
                self.rule.precision = Bounds::of(range);
                self
            }

            /// Narrows on a connection attribute.
            pub fn attribute(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
                self.rule.attributes.insert(name.into(), value.into());
                self
            }

            /// Narrows on a driver property.
            pub fn option(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
                self.rule.options.insert(name.into(), value.into());
                self
            }

            /// Narrows with a closure, which is asked only if the other conditions hold.
            pub fn when(mut self, holds: impl Fn(&$subject) -> bool + Send + Sync + 'static) -> Self {
                self.rule.when.push(Hook::new(holds));
                self
            }

            /// As `when`, for a closure that needs to know the connection.
            pub fn when_context(mut self, holds: impl Fn(&$subject, &Context) -> bool + Send + Sync + 'static) -> Self {
                self.rule.when.push(Hook::with_context(holds));
                self
            }

            fn derived(mut self, hook: Hook) -> Rules {
                self.rule.derive = Some(hook);
                self.finish()
            }

            fn finish(mut self) -> Rules {
                self.rules.$list.push(self.rule);
                self.rules
            }
        }
    };
}

conditions!(ReadRule in read, on Column);
conditions!(WriteRule in write, on ValueMeta);
conditions!(BindRule in bind, on ValueMeta);

impl RuleBuilder<ReadRule> {
    /// The type's name must match too.
    pub fn native(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.rule.native.extend(strings(names));
        self
    }

    /// The type's name must match this regular expression too.
    pub fn matching(mut self, regex: impl Into<String>) -> Self {
        self.rule.matching = Some(regex.into());
        self
    }

    /// This type, with the length and precision of the standard mapping where they mean the same.
    pub fn as_type(mut self, value_type: Type) -> Rules {
        self.rule.value_type = Some(value_type);
        self.finish()
    }

    /// This type, with this length and precision.
    pub fn as_sized(mut self, value_type: Type, length: i32, precision: i32) -> Rules {
        (self.rule.as_length, self.rule.as_precision) = (Some(length), Some(precision));
        self.as_type(value_type)
    }

    /// A Date with no time of day.
    pub fn as_date_only(self) -> Rules {
        self.as_sized(Type::DATE, ValueMeta::UNSET, ValueMeta::DATE_ONLY)
    }

    /// This type, with a length and a precision worked out from the column.
    pub fn as_derived(
        mut self,
        value_type: Type,
        size: impl Fn(&Column) -> (i32, i32) + Send + Sync + 'static,
    ) -> Rules {
        self.rule.value_type = Some(value_type.clone());
        self.derived(Hook::new(move |column| {
            let (length, precision) = size(column);
            ValueMeta::sized(value_type.clone(), length, precision)
        }))
    }
}

impl RuleBuilder<WriteRule> {
    /// Narrows on the kind of the value's domain.
    pub fn kind(mut self, kinds: impl IntoIterator<Item = Kind>) -> Self {
        self.rule.kinds.extend(kinds);
        self
    }

    /// Only values that were not read from a column, and so have no facets to choose by.
    pub fn bare(mut self) -> Self {
        self.rule.bare = true;
        self
    }

    /// Only values that were read from these dialects, as one of these types; none means any.
    pub fn from(mut self, dialects: &[&str], natives: &[&str]) -> Self {
        self.rule.from.extend(strings(dialects.iter().copied()));
        self.rule.from_native.extend(strings(natives.iter().copied()));
        self
    }

    /// Only values that were read from a dialect in this [group](crate::Dialect#structfield.groups).
    pub fn from_group(mut self, group: impl Into<String>) -> Self {
        self.rule.from_group = Some(group.into());
        self
    }

    /// Other types that are permitted. `--explain` lists them, and an external table takes no other override.
    pub fn or(mut self, column_types: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.rule.or.extend(strings(column_types));
        self
    }

    /// No type will do. The reason follows the name of the source's type.
    pub fn refuse(mut self, reason: impl Into<String>) -> Rules {
        self.rule.refuse = Some(reason.into());
        self.finish()
    }

    /// A type, in which `{length}`, `{precision}`, `{digits}` (their sum) and `{sizes}` (the source type's own,
    /// with their brackets) are filled in.
    pub fn as_type(mut self, column_type: impl Into<String>) -> Rules {
        self.rule.column_type = Some(column_type.into());
        self.finish()
    }

    /// A type worked out from the value.
    pub fn as_derived(self, column_type: impl Fn(&ValueMeta) -> String + Send + Sync + 'static) -> Rules {
        self.derived(Hook::new(column_type))
    }
}

impl RuleBuilder<BindRule> {
    /// Narrows on the kind of the column's domain.
    pub fn kind(mut self, kinds: impl IntoIterator<Item = Kind>) -> Self {
        self.rule.kinds.extend(kinds);
        self
    }

    /// Narrows on the type that the column has in this database.
    pub fn native(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.rule.native.extend(strings(names));
        self
    }

    /// Ends the rule with its answer.
    pub fn with(mut self, binding: Binding) -> Rules {
        self.rule.with = Some(binding);
        self.finish()
    }
}

#[cfg(test)]
mod tests {
    use serde::Serialize;
    use serde::de::DeserializeOwned;

    use super::*;
    use crate::hook::Target;

    /// Calls a closure as the host does.
    fn ask<A: DeserializeOwned>(hook: Hook, subject: &impl Serialize, context: &Context) -> A {
        let Some(Target::Question(question)) = hook.target() else { panic!("no such closure") };
        let (subject, context) = (serde_json::to_string(subject).unwrap(), serde_json::to_string(context).unwrap());
        serde_json::from_str(&question(&subject, &context).unwrap()).unwrap()
    }

    #[test]
    fn closures_see_the_column_and_the_context_and_derive_sizes() {
        let rules = (Rules::new().read([Jdbc::VARBINARY]))
            .when(|column| column.precision < 100)
            .when_context(|_, context| context.option("raw") == Some("text"))
            .as_derived(Type::STRING, |column| (column.display_size, -1));
        let rule = &rules.read[0];
        let column = Column { precision: 8, display_size: 16, ..Column::new("RAW", Jdbc::VARBINARY) };
        let plain = Context::default();
        let told = Context { options: [("raw".into(), "text".into())].into(), ..Context::default() };
        assert!(ask::<bool>(rule.when[0], &column, &plain));
        assert_eq!([&plain, &told].map(|context| ask::<bool>(rule.when[1], &column, context)), [false, true]);
        assert_eq!(ask::<ValueMeta>(rule.derive.unwrap(), &column, &plain), ValueMeta::sized(Type::STRING, 16, -1));
    }

    #[test]
    fn included_rules_take_their_place_in_the_order() {
        let spell = |rules: Rules, column_type| rules.write([Type::JSON]).as_type(column_type);
        let rules = spell(spell(Rules::new(), "A").include(spell(Rules::new(), "B")), "C");
        assert_eq!(rules.write.iter().flat_map(|rule| &rule.column_type).collect::<Vec<_>>(), ["A", "B", "C"]);
    }
}
