//! A database that its driver keeps in files.

use std::path::PathBuf;

use typehop_environment::Environment;
use typehop_plugin::Embedded;

/// The file or folder that the URL names. `None` if it names a server or memory.
pub fn file_of(embedded: &Embedded, url: &str, environment: &Environment) -> Option<PathBuf> {
    let rest = embedded.prefixes.iter().filter_map(|prefix| url.strip_prefix(prefix)).min_by_key(|rest| rest.len())?;
    let path = rest.split(';').next()?;
    let path = path.split_once('?').filter(|(_, options)| options.contains('=')).map_or(path, |(path, _)| path);
    // `file:///a` has an empty host.
    let path = path.strip_prefix("//").filter(|path| path.starts_with('/')).unwrap_or(path);
    // One letter is a drive.
    let has_protocol =
        path.split_once(':').is_some_and(|(word, _)| word.len() != 1 && word.chars().all(char::is_alphanumeric));
    if path.is_empty() || has_protocol || path.starts_with("//") {
        return None;
    }
    let path = format!("{path}{}", embedded.suffix);
    Some(match path.strip_prefix("~/") {
        Some(in_home) => environment.user_home()?.join(in_home),
        None => path.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_path_is_a_file() {
        let embedded = Embedded::new(["jdbc:x:", "jdbc:x:file:"], ".db", "jdbc:x:mem:");
        for (url, file) in [
            ("jdbc:x:./a;MODE=b:c", Some("./a.db")),
            ("jdbc:x:file:C:/a", Some("C:/a.db")),
            ("jdbc:x:file:///a?mode=ro", Some("/a.db")),
            ("jdbc:x:./10:30/why?", Some("./10:30/why?.db")),
            ("jdbc:x:mem:a", None),
            ("jdbc:x::memory:", None),
            ("jdbc:x:tcp://host/a", None),
            ("jdbc:x://host/a", None),
            ("jdbc:x:", None),
        ] {
            assert_eq!(file_of(&embedded, url, &Environment::isolated("home")), file.map(PathBuf::from), "{url}");
        }
    }
}
