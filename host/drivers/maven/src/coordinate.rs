//! The names of artifacts.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use typehop_findings::{Error, Result};

use crate::part::check_part;
use crate::range::Requirement;

/// `group:artifact[:extension[:classifier]]:version`. The version may be a range, or `latest`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Coordinate {
    group: String,
    artifact: String,
    extension: String,
    classifier: String,
    version: String,
}

impl Coordinate {
    /// An empty classifier is none.
    pub fn new(group: &str, artifact: &str, extension: &str, classifier: &str, version: &str) -> Result<Self> {
        check_part("group", group)?;
        check_part("artifact", artifact)?;
        check_part("extension", extension)?;
        if !classifier.is_empty() {
            check_part("classifier", classifier)?;
        }
        version.parse::<Requirement>()?;
        Ok(Self {
            group: group.into(),
            artifact: artifact.into(),
            extension: extension.into(),
            classifier: classifier.into(),
            version: version.into(),
        })
    }

    /// Such as `com.h2database`.
    pub fn group(&self) -> &str {
        &self.group
    }

    /// Such as `h2`.
    pub fn artifact(&self) -> &str {
        &self.artifact
    }

    pub(crate) fn extension(&self) -> &str {
        &self.extension
    }

    /// Empty if it has none.
    pub fn classifier(&self) -> &str {
        &self.classifier
    }

    /// As it was written.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The same artifact at another version.
    pub fn with_version(&self, version: &str) -> Result<Self> {
        Self::new(&self.group, &self.artifact, &self.extension, &self.classifier, version)
    }

    /// Another file of the same artifact.
    pub fn with_extension(&self, extension: &str) -> Result<Self> {
        Self::new(&self.group, &self.artifact, extension, &self.classifier, &self.version)
    }

    /// Everything but the version. A class path holds one version of each name.
    pub fn name(&self) -> String {
        let Self { group, artifact, extension, classifier, .. } = self;
        match (extension.as_str(), classifier.as_str()) {
            ("jar", "") => format!("{group}:{artifact}"),
            (_, "") => format!("{group}:{artifact}:{extension}"),
            _ => format!("{group}:{artifact}:{extension}:{classifier}"),
        }
    }

    /// A POM only gathers dependencies; it has no place on a class path.
    pub fn is_pom(&self) -> bool {
        self.extension == "pom"
    }

    /// Such as `h2-2.3.232.jar`.
    pub fn file_name(&self) -> String {
        self.file_name_at(&self.version)
    }

    /// A deployed snapshot's files are named after a time instead of its version.
    pub(crate) fn file_name_at(&self, version: &str) -> String {
        let dash = if self.classifier.is_empty() { "" } else { "-" };
        format!("{}-{version}{dash}{}.{}", self.artifact, self.classifier, self.extension)
    }

    /// The POM that describes it.
    pub fn pom(&self) -> Self {
        Self { extension: "pom".into(), classifier: String::new(), ..self.clone() }
    }

    /// A part that is empty stays as it was.
    pub(crate) fn relocated(&self, group: &str, artifact: &str, version: &str) -> Result<Self> {
        let [group, artifact, version] = [(group, &self.group), (artifact, &self.artifact), (version, &self.version)]
            .map(|(new, old)| if new.is_empty() { old.as_str() } else { new });
        Self::new(group, artifact, &self.extension, &self.classifier, version)
    }

    /// The folder of a repository that holds every version.
    pub(crate) fn folder(&self) -> String {
        format!("{}/{}", self.group.replace('.', "/"), self.artifact)
    }
}

impl FromStr for Coordinate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split(':').collect::<Vec<_>>()[..] {
            [group, artifact, version] => Self::new(group, artifact, "jar", "", version),
            [group, artifact, extension, version] => Self::new(group, artifact, extension, "", version),
            [group, artifact, extension, classifier, version] => {
                Self::new(group, artifact, extension, classifier, version)
            }
            _ => Err(Error::usage(format!("`{text}` is not a Maven coordinate"))
                .hint("write GROUP:ARTIFACT:VERSION or GROUP:ARTIFACT:EXTENSION:CLASSIFIER:VERSION")),
        }
    }
}

impl Display for Coordinate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.name(), self.version)
    }
}

impl TryFrom<String> for Coordinate {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Coordinate> for String {
    fn from(coordinate: Coordinate) -> Self {
        coordinate.to_string()
    }
}

/// `group:artifact`, where either may be `*`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Exclusion {
    pub(crate) group: String,
    pub(crate) artifact: String,
}

impl Exclusion {
    pub fn everything() -> Self {
        Self { group: "*".into(), artifact: "*".into() }
    }

    pub(crate) fn excludes(&self, group: &str, artifact: &str) -> bool {
        (self.group == "*" || self.group == group) && (self.artifact == "*" || self.artifact == artifact)
    }
}

impl TryFrom<String> for Exclusion {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let malformed = || Error::usage(format!("the exclusion `{text}` is not GROUP:ARTIFACT"));
        let (group, artifact) = text.split_once(':').ok_or_else(malformed)?;
        for (role, part) in [("group", group), ("artifact", artifact)] {
            if part != "*" {
                check_part(role, part)?;
            }
        }
        Ok(Self { group: group.into(), artifact: artifact.into() })
    }
}

impl From<Exclusion> for String {
    fn from(exclusion: Exclusion) -> Self {
        format!("{}:{}", exclusion.group, exclusion.artifact)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_written_as_it_was_read() {
        for (text, file) in [("a.b:c:1", "c-1.jar"), ("a.b:c:zip:1", "c-1.zip"), ("a.b:c:jar:all:1", "c-1-all.jar")] {
            let coordinate: Coordinate = text.parse().unwrap();
            assert_eq!(coordinate.to_string(), text);
            assert_eq!(coordinate.file_name(), file);
            assert_eq!(coordinate.folder(), "a/b/c");
        }
    }

    #[test]
    fn no_part_can_leave_its_folder() {
        for bad in ["..", ".", "../x", "/x", "a/b", "a\\b", ".a", "a..b", "%2e%2e", "a b", "a?b", "a\0", "${x}"] {
            for place in 0..5 {
                let mut parts = ["g", "a", "jar", "c", "1"];
                parts[place] = bad;
                assert!(parts.join(":").parse::<Coordinate>().is_err(), "{parts:?}");
            }
        }
    }
}
