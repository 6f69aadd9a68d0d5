//! A script in each grammar: split, read with its rows, and written again as DDL.
#![no_main]

use std::collections::BTreeMap;
use std::sync::LazyLock;

use typehop_fuzz::{MAPPERS, mapper, pick};
use typehop_schema::{Ddl, Table, TableFilter, TableRequest};
use typehop_sql::{Piece, Tuples, copied_fields, read_script, redefine_columns, sort_script, statements_for_server};
use typehop_types::Mapper;

/// A dialect for each grammar, which is the grammar's namesake if it has one.
static GRAMMARS: LazyLock<Vec<Mapper>> = LazyLock::new(|| {
    let mut by_grammar = BTreeMap::new();
    for dialect in MAPPERS.iter() {
        let grammar = dialect.syntax().get_grammar();
        if !by_grammar.contains_key(grammar) || dialect.id().eq_ignore_ascii_case(grammar) {
            by_grammar.insert(grammar, dialect.clone());
        }
    }
    by_grammar.into_values().collect()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (from, bytes) = pick(&GRAMMARS, input);
    if let Ok(text) = str::from_utf8(bytes) {
        _ = statements_for_server(text, from.syntax());
        _ = redefine_columns(text, from, &[]);
    }
    let rules = from.syntax().get_script();
    let mut read_rows = |Piece { text, is_copied, .. }: Piece<'_>| {
        let (mut tuples, mut row) = (Tuples::new(text, &rules), Vec::new());
        while !is_copied && tuples.next_row(&mut row) == Ok(true) {}
        text.lines().filter(|_| is_copied).for_each(|line| copied_fields(line, &mut row));
        Ok(())
    };
    if let Ok(rest) = sort_script(&mut &*bytes, from.syntax(), Some(&mut read_rows)) {
        _ = read_script(&rest, from, &TableFilter::default());
    }
    if let Ok(script) = read_script(bytes, from, &TableFilter::default()) {
        let request = |table: &Table| TableRequest::new(table.clone(), table.name.clone());
        _ = Ddl::new(from, &mapper("postgresql"), &Vec::from_iter(script.tables.iter().map(request)));
    }
});
