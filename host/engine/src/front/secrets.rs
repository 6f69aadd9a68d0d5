use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use typehop_connections::{ConnectionSettings, starts_at_something};
use typehop_connector::{
    Endpoint, abridged, is_secret, may_be_connection_string, password_in_user, quotable_forms, redact, redact_user,
    scrub, secrets_in, secrets_in_sql,
};

const SHORTEST_MASKED_ALONE: usize = 6;

/// The passwords that a message might repeat. It is a handle: its clones know the same ones.
///
/// One that goes only to a login does not belong here: to mask it elsewhere could only give it away.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Mutex<Known>>);

#[derive(Clone, Default)]
struct Known {
    /// As they were given, and as they may be shown.
    connection_strings: Vec<(String, String)>,
    words: Vec<String>,
}

impl Secrets {
    /// A message, without the passwords that are known.
    pub fn mask(&self, message: &str) -> String {
        // A panic may be reported through here, so nothing that could panic holds the lock.
        let Known { connection_strings, words } = self.known().clone();
        let message = connection_strings.iter().fold(message.to_owned(), |all, (text, shown)| all.replace(text, shown));
        scrub(&message, &words)
    }

    /// One such as `postgres` is masked only in its URL: masking the word would garble messages, and give it away.
    pub fn add_password(&self, password: &str) {
        let is_no_word = |form: &String| form.len() >= SHORTEST_MASKED_ALONE && !form.chars().all(char::is_alphabetic);
        let mut forms = quotable_forms(password);
        forms.retain(is_no_word);
        let mut known = self.known();
        forms.retain(|form| !known.words.contains(form));
        known.words.extend(forms);
    }

    /// Text that may be a URL or another connection string.
    pub fn add_url(&self, text: &str) {
        let secrets = secrets_in(text);
        if !secrets.is_empty() && !Path::new(text).exists() {
            secrets.into_iter().for_each(|secret| self.add_password(&text[secret]));
            self.show_as(text, redact(text));
        }
    }

    /// The name of something that exists, where text with a login's marks is a mistake, and is not shown whole.
    pub fn add_name(&self, text: &str) {
        if is_doubtful(text) {
            // A message may have a saved connection's name without its `@`.
            let text = text.trim_start_matches('@');
            self.show_as(text, abridged(text));
        }
    }

    /// A user's name, which may have been given as `user:password`.
    pub fn add_user(&self, user: &str) {
        if let Some(password) = password_in_user(user) {
            self.add_password(password);
            self.show_as(user, redact_user(user));
        }
    }

    /// A driver property, an attribute or a field.
    pub fn add_setting(&self, name: &str, value: &str) {
        if is_secret(name) { self.add_password(value) } else { self.add_url(value) }
    }

    /// A query, whose literals may be connection strings.
    pub fn add_query(&self, sql: &str) {
        sql.split('\'').skip(1).step_by(2).for_each(|literal| self.add_url(literal));
    }

    /// Statements that set a session up.
    pub fn add_statements(&self, sql: &str) {
        secrets_in_sql(sql).into_iter().for_each(|secret| self.add_password(&sql[secret]));
    }

    pub(crate) fn add_connection(&self, location: &str, settings: &ConnectionSettings) {
        self.add_name(location);
        self.add_url(location);
        settings.user.iter().for_each(|user| self.add_user(user));
        settings.ssh.server.iter().for_each(|server| self.add_url(server));
        for (name, value) in settings.options.iter().chain(&settings.attributes) {
            if name == ConnectionSettings::CONNECT_SQL {
                self.add_statements(value);
            } else {
                self.add_setting(name, value);
            }
        }
    }

    pub(crate) fn add_endpoint(&self, endpoint: &Endpoint) {
        endpoint.secrets().iter().for_each(|secret| self.add_password(secret));
        endpoint.user.iter().chain(endpoint.properties.get("user")).for_each(|user| self.add_user(user));
    }

    pub(crate) fn forget_those_in(&self, text: &str) {
        let mut words = self.known().words.clone();
        words.retain(|word| scrub(text, std::slice::from_ref(word)) != text);
        self.known().words.retain(|word| !words.contains(word));
    }

    fn show_as(&self, text: &str, shown: String) {
        let mut known = self.known();
        if known.connection_strings.iter().all(|(other, _)| other != text) {
            known.connection_strings.push((text.into(), shown));
        }
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether text has a login's marks, and is no path to something that exists.
pub fn is_doubtful(text: &str) -> bool {
    may_be_connection_string(text) && !starts_at_something(Path::new(text))
}

/// Whether text is a URL or a list of settings, with a secret in it. `a:b@c` or `token=1` could be a name.
pub fn holds_login(text: &str) -> bool {
    let is_connection_string = text.contains(":/") || text.starts_with("jdbc:") || text.matches('=').count() > 1;
    is_connection_string && !secrets_in(text).is_empty()
}
