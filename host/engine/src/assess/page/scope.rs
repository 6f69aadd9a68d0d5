//! What was assessed and on which terms. A verdict holds only for those.

use maud::{Markup, html};
use typehop_connections::Place;
use typehop_findings::Remedy;
use typehop_transfer::{Mode, OnMisfit};

use super::parts::capitalised;
use crate::assess::{AssessRequest, Assessment};
use crate::call::{Call, Wording};

pub(super) struct Scope {
    pub source: String,
    /// `None` if dialects stand in for it.
    pub target: Option<String>,
    request: AssessRequest,
    wording: Wording,
}

impl Scope {
    pub fn new(call: &Call, request: &AssessRequest, source: &Place, target: Option<&Place>) -> Self {
        let label = |place: &Place| match &place.endpoint.label {
            url if place.registration.may_hold_secrets() => call.wording.text(&without_login_or_options(url)),
            pipe if pipe == "-" => "a stream".into(),
            path => path.clone(),
        };
        Self {
            source: label(source),
            target: target.map(label),
            request: request.clone(),
            wording: call.wording.clone(),
        }
    }

    pub fn has_proposal(&self) -> bool {
        self.request.emit_spec.is_some()
    }

    /// An option with its value, as the front spells it.
    pub fn option(&self, option: &str) -> Markup {
        html! { code { (self.wording.text(option)) } }
    }

    pub fn remedy(&self, remedy: &Remedy) -> Markup {
        html! {
            @match remedy {
                Remedy::Option { name, value, effect } => {
                    code { ((self.wording.spell_option)(name)) @if let Some(value) = value { " " (value) } }
                    " " (effect)
                }
                Remedy::Advice { text } => (capitalised(text)),
            }
        }
    }

    /// Where the request differs from a plain copy of everything.
    pub fn conditions(&self) -> Markup {
        let AssessRequest { tables, columns, mode, on_misfit, strictness, tables_only, evolve, .. } = &self.request;
        let allowed = Vec::from_iter(strictness.allow.iter().map(|code| code.word())).join(", ");
        let accepted = format!("Findings of these kinds are accepted: {allowed}.");
        let spec = columns.spec.as_ref().map(|spec| format!("It follows the spec file {}.", spec.display()));
        let overrides_types = !columns.column_type.is_empty() || !columns.cast_to_string.is_empty();
        let conditions = [
            (!tables.include.is_empty() || !tables.exclude.is_empty(), "Only some of the tables were chosen."),
            (tables.query.is_some(), "It takes the rows of a query, and not whole tables."),
            (!tables.skip_columns.is_empty(), "Some columns were left out on purpose."),
            (spec.is_some(), spec.as_deref().unwrap_or_default()),
            (overrides_types, "Some columns were given their types by hand."),
            (*tables_only, "It makes only plain tables."),
            (*mode == Mode::Append, "It adds to the rows that the target has."),
            (*mode == Mode::Replace, "It replaces the rows that the target has."),
            (*mode == Mode::Upsert, "It merges its rows with those that the target has."),
            (*mode == Mode::Sync, "It makes the target's rows the source's."),
            (*evolve, "It may alter the target's tables."),
            (*on_misfit == OnMisfit::Text, "A column with values that do not fit becomes text."),
            (*on_misfit == OnMisfit::Null, "A value that does not fit is left empty."),
            (*on_misfit == OnMisfit::Reject, "A row with a value that does not fit is set aside."),
            (strictness.strict, "Any loss stops it."),
            (!allowed.is_empty(), accepted.as_str()),
        ];
        let conditions = Vec::from_iter(conditions.into_iter().filter(|(holds, _)| *holds).map(|(_, words)| words));
        html! {
            @if !conditions.is_empty() {
                p.conditions { b { "The copy that was assessed. " } (conditions.join(" ")) }
            }
        }
    }

    pub fn limits(&self, assessment: &Assessment) -> Markup {
        html! {
            section.limits {
                h2 { "How far this holds" }
                ul {
                    li { "It is about the rows as they were read. If they change, assess again before the move." }
                    @if assessment.targets.iter().any(|target| target.is_stand_in) {
                        li { "No target server was asked. An empty database with its usual settings was assumed." }
                    }
                    li {
                        "It does not test the applications that use the database, the right to write to the target, "
                        "or the room on its disk. Sizes are those of the values alone, and a database needs more."
                    }
                    @if self.request.no_samples {
                        li { "The rows' keys and values are left out of this page." }
                    } @else {
                        li {
                            "This page may quote keys and values from the rows, so share it as you would the data. "
                            (self.option("⟨option:no-samples⟩")) " leaves them out."
                        }
                    }
                }
            }
        }
    }
}

/// The URL's secrets are masked already. The page is passed on, so it does without the user and the options too.
fn without_login_or_options(url: &str) -> String {
    let url = url.split(['?', ';']).next().unwrap_or(url);
    match url.split_once("://") {
        Some((scheme, rest)) => format!("{scheme}://{}", rest.rsplit('@').next().unwrap_or(rest)),
        None => url.into(),
    }
}
