use std::collections::HashMap;
use std::fmt::{self, Display};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;
use typehop_findings::Result;
use typehop_loader::LoadedPlugin;
use typehop_plugin::hook::Hook;
use typehop_plugin::{Context, Syntax};

use crate::server::ServerProfile;
use crate::{Dialects, Lineage};

/// A dialect as one connection has it. It reads, writes and binds columns.
#[derive(Clone)]
pub struct Mapper {
    dialects: Dialects,
    lineage: Arc<Lineage>,
    /// Set if the server may be another than the dialect's own.
    server: Option<Arc<ServerProfile>>,
    context: Arc<(Context, OnceLock<String>)>,
    /// Whether the SQL of a prerequisite or a limit works on this server. Clones share it, as they share the connection.
    possible: Arc<Mutex<HashMap<String, bool>>>,
    explains: bool,
}

/// The plugin and the rule that gave an answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RuleName {
    pub plugin: String,
    pub name: String,
}

impl RuleName {
    /// A step that belongs to no plugin.
    pub(crate) fn host(name: impl Into<String>) -> Self {
        Self { plugin: "typehop".into(), name: name.into() }
    }
}

impl Display for RuleName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.plugin, self.name)
    }
}

/// The steps of a decision, kept only if somebody will read them.
pub(crate) struct Steps(Option<Vec<String>>);

impl Steps {
    pub fn note(&mut self, step: impl FnOnce() -> String) {
        if let Some(steps) = &mut self.0 {
            steps.push(step());
        }
    }

    pub fn finish(self) -> Vec<String> {
        self.0.unwrap_or_default()
    }
}

impl Mapper {
    pub(crate) fn new(dialects: Dialects, lineage: Arc<Lineage>, mut context: Context) -> Self {
        context.ancestry.clone_from(&lineage.ancestry);
        context.displays_bit_data_doubled = lineage.syntax.get_displays_bit_data_doubled();
        Self {
            dialects,
            lineage,
            server: None,
            context: Arc::new((context, OnceLock::new())),
            possible: Arc::default(),
            explains: false,
        }
    }

    /// Whether answers list their `steps`.
    #[must_use]
    pub fn explaining(self, explains: bool) -> Self {
        Self { explains, ..self }
    }

    /// For a connection to a server of this dialect, whichever gives the types and the syntax.
    #[must_use]
    pub fn on(self, server: &Lineage) -> Self {
        Self { server: Some(Arc::new(server.server.under(&self.lineage.server))), ..self }
    }

    pub fn server(&self) -> &ServerProfile {
        self.server.as_deref().unwrap_or(&self.lineage.server)
    }

    pub fn id(&self) -> &str {
        self.lineage.id()
    }

    pub fn dialects(&self) -> &Dialects {
        &self.dialects
    }

    pub fn lineage(&self) -> &Lineage {
        &self.lineage
    }

    pub fn syntax(&self) -> &Syntax {
        &self.lineage.syntax
    }

    pub fn context(&self) -> &Context {
        &self.context.0
    }

    pub(crate) fn possible(&self) -> MutexGuard<'_, HashMap<String, bool>> {
        self.possible.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn steps(&self) -> Steps {
        Steps(self.explains.then(Vec::new))
    }

    /// Absent, the attribute means "what the dialect has": only `N` turns a type off.
    pub(crate) fn is_turned_off(&self, attribute: &str) -> bool {
        self.context().flag(attribute) == Some(false)
    }

    pub(crate) fn ask<A: DeserializeOwned>(
        &self,
        plugin: &LoadedPlugin,
        hook: Hook,
        subject: &impl Serialize,
    ) -> Result<A> {
        let (context, as_json) = &*self.context;
        plugin.ask(hook, subject, as_json.get_or_init(|| serde_json::to_string(context).unwrap_or_default()))
    }
}

pub(crate) const SUPPORTS_BOOLEAN: &str = "SUPPORTS_BOOLEAN_DATA_TYPE";
pub(crate) const SUPPORTS_TIMESTAMP: &str = "SUPPORTS_TIMESTAMP_DATA_TYPE";
