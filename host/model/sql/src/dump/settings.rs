//! The session's settings that change what a literal means.

use crate::split::{Statement, is_any};

/// Each is `None` while the script has left it as the server has it.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub zone: Option<String>,
    /// Whether a backslash escapes in a string.
    pub backslashes: Option<bool>,
    /// Such as `mdy`.
    pub date_order: Option<String>,
}

#[derive(Default)]
pub(crate) struct SettingsSoFar {
    pub now: Settings,
    /// A dump keeps a setting in a variable while it makes a routine, and then sets it back.
    before: Settings,
}

impl SettingsSoFar {
    pub fn follow(&mut self, statement: &Statement) {
        if !is_any(statement.verb, "SET ALTER") || statement.is_routine {
            return;
        }
        let text = statement.text().to_lowercase();
        let Some(items) = text.strip_prefix("set").or(text.strip_prefix("alter session set")) else { return };
        let mut is_quoted = false;
        for item in items.split(|letter| {
            is_quoted ^= matches!(letter, '\'' | '"');
            letter == ',' && !is_quoted
        }) {
            self.set(item);
        }
    }

    fn set(&mut self, item: &str) {
        let item = item.replace("time zone", "time_zone").replace("@@session.", "").replace("@@", "");
        let words = item.split([' ', '\t', '\r', '\n', '=', '\'', '"', ',']);
        let mut words = words.filter(|word| !word.is_empty() && !is_any(word, "SESSION LOCAL TO"));
        let (name, values) = (words.next().unwrap_or_default(), Vec::from_iter(words));
        let (Self { now, before }, is_set_back) = (self, values.first().is_some_and(|value| value.starts_with('@')));
        match name {
            "time_zone" | "timezone" => {
                let zone = Some(values.join(" ")).filter(|zone| !["", "default", "system"].contains(&zone.as_str()));
                change(&mut now.zone, &mut before.zone, zone, is_set_back);
            }
            "sql_mode" => {
                let escapes = values.contains(&"no_backslash_escapes").then_some(false);
                change(&mut now.backslashes, &mut before.backslashes, escapes, is_set_back);
            }
            "standard_conforming_strings" => now.backslashes = Some(values == ["off"]),
            "dateformat" | "datestyle" => {
                now.date_order = values.into_iter().find(|it| is_any(it, "mdy dmy ymd ydm myd dym")).map(String::from);
            }
            _ => {}
        }
    }
}

fn change<T: Clone>(now: &mut T, before: &mut T, given: T, is_set_back: bool) {
    let new = if is_set_back { before.clone() } else { given };
    *before = std::mem::replace(now, new);
}
