//! Where saved connections are looked for, and the variables that a Hop project gives them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use typehop_connector::is_secret;
use typehop_environment::Environment;
use typehop_environment::variables::{
    HOP_CONFIG_FOLDER, HOP_ENVIRONMENT_CONFIG_FILE_NAME_PATHS, HOP_ENVIRONMENT_NAME, HOP_PROJECT_NAME,
    HOP_TWO_WAY_PASSWORD_ENCODER_SEED, PREFIXES_FOR_RULES, PROJECT_HOME,
};
use typehop_findings::{Error, Result};
use typehop_plugin::Context;

use super::file::{ConnectionFile, check_name, read_json};
use super::password;
use super::variables::Variables;

const PROJECT_FILE: &str = "project-config.json";
const MOST_PARENTS: usize = 16;

#[derive(Deserialize)]
struct Variable {
    name: String,
    value: Option<String>,
}

/// An environment file, or `hop-config.json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HopConfig {
    variables: Vec<Variable>,
    projects_config: ProjectsConfig,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ProjectsConfig {
    project_configurations: Vec<RegisteredProject>,
    lifecycle_environments: Vec<LifecycleEnvironment>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RegisteredProject {
    project_name: String,
    project_home: String,
    config_filename: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LifecycleEnvironment {
    name: String,
    project_name: Option<String>,
    configuration_files: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ProjectFile {
    metadata_base_folder: Option<String>,
    parent_project_name: Option<String>,
    config: HopConfig,
}

pub struct HopProject {
    pub variables: Variables,
    /// The project's, its parents', then the home's. A new connection goes into the first.
    pub folders: Vec<PathBuf>,
}

struct ProjectReader {
    project: HopProject,
    registered: ProjectsConfig,
    /// Hop runs in the folder above its configuration, and its relative paths start there.
    hop_home: PathBuf,
}

/// Rules see Hop's and typehop's own variables and a Hop project's, and not the rest of the environment.
pub fn rule_context(environment: &Environment) -> Context {
    rule_context_in(&HopProject::read(environment), environment)
}

/// A project that cannot be read stops only a command that needs its connections.
pub fn rule_context_in(project: &Result<HopProject>, environment: &Environment) -> Context {
    let mut context = Context::default();
    for (name, value) in environment.variables() {
        if PREFIXES_FOR_RULES.iter().any(|prefix| name.starts_with(prefix)) && !is_secret(name) {
            context.variables.insert(name.into(), value.into());
        }
    }
    match project {
        Ok(project) => context.variables.extend(project.variables.for_rules()),
        Err(error) => tracing::warn!("the Hop project's variables are left out: {}", error.message),
    }
    context
}

impl HopProject {
    pub fn read(environment: &Environment) -> Result<Self> {
        let mut project = Self { variables: Variables::new(environment), folders: Vec::new() };
        let config_folder = environment.path(HOP_CONFIG_FOLDER);
        let config: HopConfig = match config_folder {
            Some(folder) => read_json(&folder.join("hop-config.json"))?,
            None => HopConfig::default(),
        };
        project.set(config.variables);
        let hop_home = config_folder.and_then(|folder| Some(folder.parent()?.to_owned())).unwrap_or_default();
        let mut project = ProjectReader { project, registered: config.projects_config, hop_home }.read()?;
        project.folders.push(environment.home().join("metadata").join("rdbms"));
        Ok(project)
    }

    fn set(&mut self, variables: Vec<Variable>) {
        for Variable { name, value } in variables {
            self.variables.set(&name, &value.unwrap_or_default());
        }
    }

    /// What a field, an option or an attribute of this name stands for.
    pub fn value(&self, name: &str, text: &str) -> Result<String> {
        let text = self.variables.expand_as(text, is_secret(name))?;
        if is_secret(name) { password::decode(&text, self.password_seed()) } else { Ok(text) }
    }

    /// That of Hop's `Encrypted` passwords, if it is not the usual one.
    pub fn password_seed(&self) -> Option<&str> {
        self.variables.text(HOP_TWO_WAY_PASSWORD_ENCODER_SEED)
    }

    /// Each connection's file, by name. The nearest of one name wins.
    pub fn files(&self) -> BTreeMap<String, PathBuf> {
        let paths = self.folders.iter().rev().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        paths.filter_map(|path| Some((path.file_name()?.to_str()?.strip_suffix(".json")?.to_owned(), path))).collect()
    }

    pub fn find(&self, name: &str) -> Result<ConnectionFile> {
        ConnectionFile::read(&self.path_of(name)?)
    }

    pub fn path_of(&self, name: &str) -> Result<PathBuf> {
        check_name(name)?;
        let files = self.files();
        let folders =
            || self.folders.iter().map(|folder| folder.display().to_string()).collect::<Vec<_>>().join(" or ");
        files.get(name).cloned().ok_or_else(|| {
            Error::usage(format!("there is no saved connection `{name}` in {}", folders()))
                .suggest(name, files.keys())
                .hint("set PROJECT_HOME to a Hop project, or run `typehop connection add`")
        })
    }
}

impl ProjectReader {
    fn read(mut self) -> Result<HopProject> {
        let variable = |name| self.project.variables.text(name).map(String::from);
        let direct_files = variable(HOP_ENVIRONMENT_CONFIG_FILE_NAME_PATHS);
        let environments = &self.registered.lifecycle_environments;
        let environment = match variable(HOP_ENVIRONMENT_NAME) {
            Some(name) if direct_files.is_none() => {
                Some(named(environments, "environment", &name, |environment| &environment.name)?)
            }
            _ => None,
        };
        let name = environment.and_then(|environment| environment.project_name.clone()).or(variable(HOP_PROJECT_NAME));
        let mut files = environment.map(|environment| environment.configuration_files.clone()).unwrap_or_default();
        files.extend(direct_files.iter().flat_map(|list| list.split(',')).map(|file| file.trim().to_owned()));
        let own = match (variable(PROJECT_HOME), name) {
            (Some(home), name) => {
                let known =
                    self.registered.project_configurations.iter().find(|it| Some(&it.project_name) == name.as_ref());
                Some((PathBuf::from(home), known.cloned().unwrap_or_default()))
            }
            (None, Some(name)) => Some(self.registered_as(&name)?),
            (None, None) => None,
        };
        match own {
            Some((home, registered)) => self.enter(&home, &registered, &files, 0)?,
            None => self.read_environment(&files)?,
        }
        Ok(self.project)
    }

    /// A project made on Windows has backslashes, which Hop takes for slashes everywhere.
    fn path(&self, written: &str) -> Result<PathBuf> {
        self.project.variables.expand(&written.replace('\\', "/")).map(PathBuf::from)
    }

    fn registered_as(&self, name: &str) -> Result<(PathBuf, RegisteredProject)> {
        let found = named(&self.registered.project_configurations, "project", name, |project| &project.project_name)?;
        Ok((self.hop_home.join(self.path(&found.project_home)?), found.clone()))
    }

    /// The parent's variables, the project's home, the environment's files, and last the project's own variables.
    fn enter(
        &mut self,
        home: &Path,
        registered: &RegisteredProject,
        environment_files: &[String],
        depth: usize,
    ) -> Result<()> {
        if !home.is_dir() {
            return Err(Error::usage(format!("the project's home, {}, is not a folder", home.display()))
                .hint("check PROJECT_HOME"));
        }
        let path =
            home.join(registered.config_filename.as_deref().filter(|name| !name.is_empty()).unwrap_or(PROJECT_FILE));
        let file: ProjectFile = if path.exists() { read_json(&path)? } else { ProjectFile::default() };
        // Nearly every project names `default` as its parent, and needs nothing of it.
        if let Some(parent) =
            file.parent_project_name.filter(|parent| !parent.is_empty() && *parent != registered.project_name)
        {
            match self.registered_as(&parent) {
                Ok((home, parent)) if depth < MOST_PARENTS => self.enter(&home, &parent, &[], depth + 1)?,
                Ok(_) => {
                    return Err(Error::usage(format!("the project `{parent}` is its own ancestor"))
                        .hint(format!("correct parentProjectName in {}", path.display())));
                }
                Err(error) => tracing::debug!("the parent project is left out: {error}"),
            }
        }
        self.project.variables.set(PROJECT_HOME, &home.display().to_string());
        if !registered.project_name.is_empty() {
            self.project.variables.set(HOP_PROJECT_NAME, &registered.project_name);
        }
        self.read_environment(environment_files)?;
        self.project.set(file.config.variables);
        let metadata = match file.metadata_base_folder.filter(|folder| !folder.is_empty()) {
            Some(folder) => self.path(&folder).map_err(|error| error.within(path.display()))?,
            None => home.join("metadata"),
        };
        self.project.folders.insert(0, metadata.join("rdbms"));
        Ok(())
    }

    fn read_environment(&mut self, files: &[String]) -> Result<()> {
        for file in files.iter().filter(|file| !file.is_empty()) {
            let path = self.path(file)?;
            let config: HopConfig = read_json(&if path.exists() { path } else { self.hop_home.join(path) })?;
            self.project.set(config.variables);
        }
        Ok(())
    }
}

fn named<'a, T>(all: &'a [T], what: &str, name: &str, name_of: fn(&T) -> &String) -> Result<&'a T> {
    all.iter().find(|each| name_of(each) == name).ok_or_else(|| {
        Error::usage(format!("Hop's configuration has no {what} `{name}`"))
            .suggest(name, all.iter().map(name_of))
            .hint("set HOP_CONFIG_FOLDER to the folder that holds hop-config.json")
    })
}
