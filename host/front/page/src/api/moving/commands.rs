//! The command lines that do what the page does.

use serde_json::{Value, json};
use typehop::copy::Mode;
use typehop::request::{Convention, FileFormat};

use super::plan::Plan;
use crate::api::line::Line;

/// What the page saves the written spec as.
pub const SPEC_NAME: &str = "mend.yaml";

/// `has_preferences`: the user chose remedies, so the command's own spec would differ, and must not take that one's place.
pub fn commands(plan: &Plan, is_mended: bool, has_preferences: bool, rejects: Option<&str>) -> Value {
    let own_spec = plan.spec_file.as_deref();
    let spec = if is_mended { Some(SPEC_NAME) } else { own_spec };
    let emitted = if has_preferences || own_spec.is_some() { "proposed.yaml" } else { SPEC_NAME };
    let describe = Line::new("describe").word(&plan.source).reading(plan);
    let assess = Line::new("assess").moving(plan, own_spec).writing(plan).option("emit-spec", [emitted]);
    let copy = Line::new("copy").moving(plan, spec).writing(plan).switch("keep-going", plan.keep_going);
    let verify = Line::new("verify").moving(plan, spec).option("rejects", rejects);
    json!({
        "spec_name": SPEC_NAME,
        "describe": describe.text_for_anywhere(),
        "assess": assess.text_for_anywhere(),
        "copy": copy.switch("verify", true).text_for_anywhere(),
        "verify": verify.text_for_anywhere(),
    })
}

fn format_name(format: FileFormat) -> String {
    json!(format).as_str().unwrap_or_default().into()
}

impl Line {
    fn reading(self, plan: &Plan) -> Self {
        let either = |american, continental| move |it| if it == Convention::American { american } else { continental };
        self.option("source-schema", &plan.source_schema)
            .option("table", &plan.include)
            .option("exclude", &plan.exclude)
            .option("encoding", &plan.file.encoding)
            .option("delimiter", plan.file.delimiter.map(String::from))
            .switch("no-header", plan.file.no_header)
            .switch("no-quotes", plan.file.no_quotes)
            .option("skip-lines", plan.file.skip_lines.map(|lines| lines.to_string()))
            .option("decimal", plan.file.decimal.map(either("point", "comma")))
            .option("date-order", plan.file.date_order.map(either("mdy", "dmy")))
    }

    fn moving(self, plan: &Plan, spec: Option<&str>) -> Self {
        self.word(&plan.source)
            .word(&plan.target)
            .reading(plan)
            .option("target-schema", &plan.target_schema)
            .option("target-format", plan.target_format.map(format_name))
            .option("into", &plan.into)
            .switch("keep-schemas", plan.keep_schemas)
            .option("spec", spec)
            .switch("strict", plan.strictness.strict)
            .option("allow", plan.strictness.allow.iter().map(|code| code.word()))
    }

    fn writing(self, plan: &Plan) -> Self {
        let mode = match plan.mode {
            Mode::Create => None,
            Mode::Append => Some("append"),
            Mode::Upsert => Some("upsert"),
            // The page offers none, and no flag of `copy` comes nearer.
            Mode::Replace | Mode::Sync => Some("replace"),
        };
        self.option("mode", mode).switch("evolve", plan.evolve).switch("tables-only", plan.tables_only)
    }
}
