//! What a dialect's connections need, with all that it inherits.

use typehop_plugin::{Dialect, Session};

use crate::Lineage;

impl Lineage {
    /// What a dialect leaves out is its parent's, key by key.
    pub fn session(&self) -> Session {
        merged(self.dialects_from_the_root())
    }

    /// A native connector sets its session up by itself, in place of the dialect that introduces its protocol.
    pub fn native_setup(&self) -> Vec<String> {
        let introducer = self.dialects_from_the_root().position(|dialect| dialect.server.protocol.is_some());
        merged(self.dialects_from_the_root().skip(introducer.map_or(0, |place| place + 1))).setup
    }

    pub(crate) fn dialects_from_the_root(&self) -> impl DoubleEndedIterator<Item = &Dialect> {
        self.layers.iter().rev().filter_map(|layer| Some(layer.ancestor()?.dialect()))
    }
}

fn merged<'a>(dialects: impl Iterator<Item = &'a Dialect>) -> Session {
    let mut session = Session::new();
    for own in dialects.map(|dialect| dialect.session.clone()) {
        session.properties.extend(own.properties);
        session.system_properties.extend(own.system_properties);
        for statement in own.setup {
            // As an empty template means that there is no such statement.
            if statement.is_empty() {
                session.setup.clear();
            } else {
                session.setup.push(statement);
            }
        }
        session.isolation = own.isolation.or(session.isolation);
        session.rows_per_insert = own.rows_per_insert.or(session.rows_per_insert);
        session.max_parameters = own.max_parameters.or(session.max_parameters);
        session.outside_bulk = query(own.outside_bulk, session.outside_bulk);
        session.inserts_by_select |= own.inserts_by_select;
        session.literals = own.literals.or(session.literals);
        session.products.extend(own.products);
        session.reads_a_copy |= own.reads_a_copy;
        session.keys_only_sort |= own.keys_only_sort;
        session.query_types = query(own.query_types, session.query_types);
        session.column_types = query(own.column_types, session.column_types);
        session.indexes = query(own.indexes, session.indexes);
        session.left_out = query(own.left_out, session.left_out);
        session.embedded = own.embedded.or(session.embedded);
        session.adbc = own.adbc.or(session.adbc).filter(|adbc| !adbc.driver.is_empty());
    }
    session
}

fn query(own: Option<String>, inherited: Option<String>) -> Option<String> {
    own.or(inherited).filter(|query| !query.is_empty())
}
