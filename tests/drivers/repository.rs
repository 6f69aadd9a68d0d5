//! Writes Maven repositories.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use sha1::{Digest, Sha1};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub struct Repository {
    pub folder: PathBuf,
}

impl AsRef<Path> for Repository {
    fn as_ref(&self) -> &Path {
        &self.folder
    }
}

impl Repository {
    pub fn new(folder: PathBuf) -> Self {
        fs::create_dir_all(&folder).unwrap();
        Self { folder }
    }

    pub fn url(&self) -> String {
        url::Url::from_directory_path(&self.folder).unwrap().into()
    }

    /// Writes a file with its checksum.
    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        self.overwrite(&format!("{path}.sha1"), hex::encode(Sha1::digest(&content)));
        self.overwrite(path, content);
    }

    /// Writes a file and leaves its checksum as it is.
    pub fn overwrite(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn delete(&self, path: &str) {
        fs::remove_file(self.folder.join(path)).unwrap();
    }

    /// Publishes `group:artifact:version`: a jar, and a POM with this inside its `<project>`.
    pub fn publish(&self, coordinate: &str, body: &str) -> &Self {
        let project = format!("<project><modelVersion>4.0.0</modelVersion>{}{body}</project>", names(coordinate));
        self.put(&path(coordinate, ".pom"), project);
        self.put(&path(coordinate, ".jar"), jar(&[("name", coordinate.as_bytes())]));
        self
    }

    pub fn list_versions(&self, group: &str, artifact: &str, versions: &[&str]) {
        let versions: String = versions.iter().map(|version| format!("<version>{version}</version>")).collect();
        let metadata = format!("<metadata><versioning><versions>{versions}</versions></versioning></metadata>");
        self.put(&format!("{}/{artifact}/maven-metadata.xml", group.replace('.', "/")), metadata);
    }
}

fn parts(coordinate: &str) -> [&str; 3] {
    coordinate.split(':').collect::<Vec<_>>().try_into().unwrap()
}

pub fn path(coordinate: &str, ending: &str) -> String {
    let [group, artifact, version] = parts(coordinate);
    format!("{}/{artifact}/{version}/{artifact}-{version}{ending}", group.replace('.', "/"))
}

/// The three elements that name an artifact; an empty version is left out.
pub fn names(coordinate: &str) -> String {
    let [group, artifact, version] = parts(coordinate);
    let version = if version.is_empty() { String::new() } else { format!("<version>{version}</version>") };
    format!("<groupId>{group}</groupId><artifactId>{artifact}</artifactId>{version}")
}

/// A `<dependencies>` element. Each item is a coordinate, then any further elements of that dependency.
pub fn needs(items: &[&str]) -> String {
    let dependency = |item: &&str| {
        let (coordinate, more) = item.split_at(item.find('<').unwrap_or(item.len()));
        format!("<dependency>{}{more}</dependency>", names(coordinate))
    };
    format!("<dependencies>{}</dependencies>", items.iter().map(dependency).collect::<String>())
}

pub fn jar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, SimpleFileOptions::default().last_modified_time(zip::DateTime::default())).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
