//! Maven's `settings.xml`: mirrors, logins, proxies and the repositories of active profiles.
//!
//! The file serves all of a user's builds, so a part that cannot be used is a fault only when it is needed.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use roxmltree::Node;
use tracing::warn;
use typehop_environment::Environment;
use typehop_findings::{OrFail, Result};
use url::Url;

use crate::cipher::SECURITY_FILE;
use crate::fault::RepositoryFault;
use crate::proxy::ConfiguredProxy;
use crate::repository::{Header, Login, Repository};
use crate::settings_values::Values;
use crate::{profile, xml};

const CENTRAL: &str = "central";

#[derive(Default)]
pub struct MavenSettings {
    pub offline: bool,
    pub proxies: Vec<ConfiguredProxy>,
    /// Those of the active profiles, each with its id.
    repositories: Vec<(String, Result<Repository>)>,
    mirrors: Vec<Mirror>,
    servers: HashMap<String, Result<Server>>,
}

struct Mirror {
    of: String,
    blocked: bool,
    repository: Result<Repository>,
}

struct Server {
    login: Option<Login>,
    headers: Vec<Header>,
}

impl MavenSettings {
    /// Reads `file`, or else `~/.m2/settings.xml` if there is one.
    pub fn load(file: Option<&Path>, environment: &Environment) -> Result<Self> {
        let in_home = |name: &str| environment.user_home().map(|home| home.join(".m2").join(name));
        let usual = in_home("settings.xml").filter(|file| file.exists());
        let Some(file) = file.or(usual.as_deref()) else { return Ok(Self::default()) };
        let bytes = fs::read(file).or_fail(|| format!("cannot read {}", file.display()))?;
        let security_files: Vec<PathBuf> =
            [file.with_file_name(SECURITY_FILE)].into_iter().chain(in_home(SECURITY_FILE)).collect();
        let values = Values { environment, security_files: &security_files };
        xml::read(&xml::decode(&bytes), "settings", |root| Ok(Self::read(root, &values))).map_err(|error| {
            error.within(file.display()).hint("correct that file, or name another with ⟨option:settings⟩")
        })
    }

    fn read(root: Node, values: &Values) -> Self {
        let named: Vec<String> = xml::all(root, "activeProfiles/activeProfile").into_iter().map(xml::content).collect();
        let (mut profiles, others): (Vec<_>, Vec<_>) = xml::all(root, "profiles/profile")
            .into_iter()
            .partition(|profile| named.contains(&xml::text(*profile, "id")));
        profiles.extend(profile::active(others));
        // Of two profiles with one property, the later wins.
        let mut latest_first = profiles.clone();
        latest_first.sort_by_key(|profile| Reverse(profile.range().start));
        let place = |kind: &str, node| format!("{kind} `{}` of settings.xml", xml::text(node, "id"));
        let repository =
            |kind: &str, node| values.repository(&latest_first, node).map_err(|error| error.within(place(kind, node)));
        let declared = |node| {
            let id = xml::text(node, "id");
            (id.clone(), repository("repository", node).map(|it| Repository { declared_as: Some(id), ..it }))
        };
        let mirror = |node| Mirror {
            of: values.text(node, "mirrorOf").unwrap_or_else(|_| xml::text(node, "mirrorOf")),
            blocked: xml::is_true(node, "blocked"),
            repository: repository("mirror", node),
        };
        let server = |node| {
            let server = values.login(node).and_then(|login| Ok(Server { login, headers: values.headers(node)? }));
            (xml::text(node, "id"), server.map_err(|error| error.within(place("server", node))))
        };
        let proxy = |node| ConfiguredProxy {
            protocol: values.text(node, "protocol").unwrap_or_default().to_lowercase(),
            host: values.text(node, "host"),
            port: values.text(node, "port"),
            login: values.login(node),
            except: values.text(node, "nonProxyHosts").unwrap_or_else(|_| xml::text(node, "nonProxyHosts")),
        };
        let repositories = profiles.iter().flat_map(|profile| xml::all(*profile, "repositories/repository"));
        let proxies = xml::all(root, "proxies/proxy").into_iter().filter(|node| xml::text(*node, "active") != "false");
        Self {
            offline: xml::is_true(root, "offline"),
            proxies: proxies.map(proxy).collect(),
            repositories: repositories.map(declared).collect(),
            mirrors: xml::all(root, "mirrors/mirror").into_iter().map(mirror).collect(),
            servers: xml::all(root, "servers/server").into_iter().map(server).collect(),
        }
    }

    /// The profiles' repositories and Central, or their mirrors; and whether there is a mirror among them.
    pub fn usual_repositories(&self) -> Result<(Vec<Repository>, bool)> {
        let mut repositories: Vec<Repository> = Vec::new();
        let mut is_mirrored = false;
        for (id, declared) in self.declared() {
            let mirror = self.mirror(&id, declared.as_ref().ok())?;
            is_mirrored |= mirror.is_some();
            match mirror.map_or(declared, Ok) {
                Ok(repository) if repositories.iter().any(|earlier| earlier.url == repository.url) => {}
                Ok(repository) => repositories.push(repository),
                Err(error) if id == CENTRAL => {
                    return Err(error.hint("correct it, or name a repository with ⟨option:repo⟩"));
                }
                Err(error) => warn!("{}; it is passed over", error.message),
            }
        }
        Ok((repositories, is_mirrored))
    }

    fn declared(&self) -> Vec<(String, Result<Repository>)> {
        let mut declared = self.repositories.clone();
        if declared.iter().all(|(id, _)| id != CENTRAL) {
            declared.push((CENTRAL.into(), Repository::central()));
        }
        declared
    }

    /// Where the files of a repository are to be had, when only its address may be known.
    pub fn stand_in(&self, mut repository: Repository) -> Result<Repository> {
        let mut mirrors = self.mirrors.iter().filter(|mirror| !mirror.blocked).flat_map(|mirror| &mirror.repository);
        if let Some(mirror) = mirrors.find(|mirror| mirror.url == repository.url) {
            return Ok(mirror.clone());
        }
        let mut declared = self.declared().into_iter().flat_map(|(_, declared)| declared);
        if let Some(declared) = declared.find(|declared| declared.url == repository.url) {
            repository.login = repository.login.or(declared.login);
            if repository.id.is_empty() {
                repository.id = declared.id;
            }
        } else if repository.url == Repository::central()?.url {
            // A profile has put another in its place.
            repository = self.declared().into_iter().find(|(id, _)| id == CENTRAL).map_or(Ok(repository), |it| it.1)?;
        }
        Ok(self.mirror(&repository.id, Some(&repository))?.unwrap_or(repository))
    }

    /// What these settings have under the id of a repository whose address they no longer know.
    pub fn moved(&self, recorded: &Repository, declared_as: Option<&str>) -> Result<Option<Repository>> {
        let mirrors = || self.mirrors.iter().filter(|mirror| !mirror.blocked).flat_map(|mirror| &mirror.repository);
        let own = || self.repositories.iter().flat_map(|(_, repository)| repository);
        if mirrors().chain(own()).any(|known| known.url == recorded.url) {
            return Ok(None);
        }
        let named = Some(recorded.id.as_str()).filter(|id| !id.is_empty());
        if let Some(mirror) = mirrors().find(|mirror| Some(mirror.id.as_str()) == named) {
            return Ok(Some(mirror.clone()));
        }
        let Some(id) = named.or(declared_as) else { return Ok(None) };
        match own().find(|repository| repository.id == id) {
            Some(repository) => self.stand_in(repository.clone()).map(Some),
            // Never Central itself, which is not to learn the names of what a private mirror had.
            None if id == CENTRAL => self.mirror(CENTRAL, Some(&Repository::central()?)),
            None => Ok(None),
        }
    }

    /// The mirror that stands in for a repository: one that names it, else the first that covers it.
    fn mirror(&self, id: &str, repository: Option<&Repository>) -> Result<Option<Repository>> {
        let url = repository.map(|repository| &repository.url);
        let named = self.mirrors.iter().find(|mirror| mirror.of == id && !id.is_empty());
        let Some(mirror) = named.or_else(|| self.mirrors.iter().find(|mirror| covers(&mirror.of, id, url))) else {
            return Ok(None);
        };
        let stand_in = mirror.repository.clone();
        let stand_in = stand_in.map_err(|error| error.hint("correct it, or name a repository with ⟨option:repo⟩"))?;
        if mirror.blocked {
            let blocked = url.map_or(id, Url::as_str);
            stand_in.down.get_or_init(|| RepositoryFault::Other(format!("settings.xml blocks {blocked}")));
        }
        Ok(Some(Repository { declared_as: (!id.is_empty()).then(|| id.into()), ..stand_in }))
    }

    /// Adds the login of the server with the repository's id, or with the id that its URL has here.
    pub fn log_in(&self, mut repository: Repository) -> Repository {
        if repository.login.is_some() {
            return repository;
        }
        let mirrors = self.mirrors.iter().map(|mirror| &mirror.repository);
        let known = mirrors.chain(self.repositories.iter().map(|(_, repository)| repository)).flatten();
        let names = [&repository].into_iter().chain(known.filter(|known| known.url == repository.url));
        let server = names.filter(|known| !known.id.is_empty()).find_map(|known| self.servers.get(&known.id));
        match server {
            Some(Ok(Server { login, headers })) => {
                repository.login.clone_from(login);
                repository.headers.clone_from(headers);
            }
            Some(Err(error)) => _ = repository.down.set(RepositoryFault::Login(error.message.clone())),
            None => {}
        }
        repository
    }
}

/// Whether a `mirrorOf` list such as `external:*,!internal` takes in the repository.
fn covers(list: &str, id: &str, url: Option<&Url>) -> bool {
    let external =
        url.is_none_or(|url| url.scheme() != "file" && !matches!(url.host_str(), Some("localhost" | "127.0.0.1")));
    let patterns = || list.split(',').map(str::trim);
    patterns().all(|pattern| pattern.strip_prefix('!') != Some(id))
        && patterns().any(|pattern| match pattern {
            "" => false,
            "*" => true,
            "external:*" => external,
            "external:http:*" => external && url.is_some_and(|url| url.scheme() == "http"),
            named => named == id,
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirror_patterns_are_mavens() {
        let remote = Repository::new("one", "https://repository.example/").unwrap();
        let local = Repository::new("two", "http://localhost/").unwrap();
        for (list, expected) in [
            ("*", [true, true]),
            ("external:*", [true, false]),
            ("external:http:*", [false, false]),
            ("*, !one", [false, true]),
            ("three,two", [false, true]),
        ] {
            assert_eq!([&remote, &local].map(|it| covers(list, &it.id, Some(&it.url))), expected, "{list}");
        }
    }
}
