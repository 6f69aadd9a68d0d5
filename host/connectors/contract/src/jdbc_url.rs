//! What can be told of any JDBC driver's URL.

pub const SEPARATORS: [char; 3] = [';', '?', '&'];

pub fn options(url: &str) -> impl Iterator<Item = (&str, &str)> {
    url.split(SEPARATORS).skip(1).filter_map(|option| option.split_once('='))
}

pub fn has_option(url: &str, name: &str) -> bool {
    options(url).any(|(own, _)| own.eq_ignore_ascii_case(name))
}
