//! Reads the clauses of a key or an index from its SQL.

use crate::{
    Column, Deferral, Expression, IndexClauses, IndexKey, IndexPart, Lexer, Piece, PieceKind, position_by_name,
};

/// Reads the first bracket of `sql` as the parts, and the clauses around it. Gives the parts that are columns too.
pub fn read_index_clauses(sql: &str, lexer: &Lexer, table: &[Column]) -> Option<(Vec<String>, IndexClauses)> {
    let pieces = lexer.pieces(sql);
    let (before, after) = pieces.split_at(pieces.iter().position(|piece| piece.kind == PieceKind::Bracket)?);
    let method = match before {
        [.., using, method] if using.is("USING") => Some(method.text),
        _ => None,
    };
    let list = after[0].inside();
    let reader = PartReader { list, lexer, table, has_classes: method.is_some() };
    let parts: Vec<IndexPart> =
        lexer.pieces(list).split(|piece| piece.is(",")).map(|part| reader.part(part)).collect::<Option<_>>()?;
    let columns = parts.iter().filter_map(|part| match &part.key {
        IndexKey::Column(name) => Some(name.clone()),
        IndexKey::Expression(_) => None,
    });
    let columns = columns.collect();
    let mut clauses = IndexClauses {
        method: method.filter(|method| !method.eq_ignore_ascii_case("btree")).map(String::from),
        nulls_not_distinct: has_phrase(&pieces, "NULLS NOT DISTINCT"),
        deferral: read_deferral(after),
        ..IndexClauses::default()
    };
    clauses.set_parts(parts);

    let mut end = after[0].end();
    let mut rest = &after[1..];
    if let [include, list, others @ ..] = rest
        && include.is("INCLUDE")
    {
        let names = lexer.pieces(list.inside()).into_iter().filter(|piece| !piece.is(","));
        clauses.included = names.map(|name| name.unquoted()).collect();
        end = list.end();
        rest = others;
    }
    if starts_with(rest, "NULLS NOT DISTINCT") {
        end = rest[2].end();
    }
    let condition = rest.iter().position(|piece| piece.is("WHERE"));
    if let Some([first, more @ ..]) = condition.map(|at| &rest[at + 1..]) {
        let last = more.last().unwrap_or(first);
        clauses.predicate = Some(Expression::new(&sql[first.start..last.end()], lexer, table));
    }
    let stop = rest.iter().find(|piece| piece.is("WHERE") || piece.is("DEFERRABLE"));
    let options = sql[end..stop.map_or(sql.len(), |piece| piece.start)].trim();
    clauses.options = (!options.is_empty()).then(|| options.to_owned());
    Some((columns, clauses))
}

pub fn read_deferral(pieces: &[Piece<'_>]) -> Deferral {
    if has_phrase(pieces, "NOT DEFERRABLE") {
        Deferral::Never
    } else if has_phrase(pieces, "INITIALLY DEFERRED") {
        Deferral::UntilCommit
    } else if has_phrase(pieces, "DEFERRABLE") {
        Deferral::OnRequest
    } else {
        Deferral::Never
    }
}

pub fn has_phrase(pieces: &[Piece<'_>], phrase: &str) -> bool {
    (0..pieces.len()).any(|at| starts_with(&pieces[at..], phrase))
}

fn starts_with(pieces: &[Piece<'_>], phrase: &str) -> bool {
    phrase.split(' ').enumerate().all(|(at, word)| pieces.get(at).is_some_and(|piece| piece.is(word)))
}

/// Takes a phrase off the end, if something comes before it.
fn take_last(pieces: &mut &[Piece<'_>], phrase: &str) -> bool {
    let at = pieces.len().saturating_sub(phrase.split(' ').count());
    let found = at > 0 && starts_with(&pieces[at..], phrase);
    if found {
        *pieces = &pieces[..at];
    }
    found
}

struct PartReader<'a> {
    list: &'a str,
    lexer: &'a Lexer,
    table: &'a [Column],
    /// An operator class may follow a part, so an expression ends with its first bracket.
    has_classes: bool,
}

impl PartReader<'_> {
    fn part(&self, mut pieces: &[Piece<'_>]) -> Option<IndexPart> {
        take_last(&mut pieces, "AUTOINCREMENT");
        let without_overlaps = take_last(&mut pieces, "WITHOUT OVERLAPS");
        let nulls_first = [("NULLS FIRST", true), ("NULLS LAST", false)]
            .into_iter()
            .find_map(|(phrase, first)| take_last(&mut pieces, phrase).then_some(first));
        let descending = !take_last(&mut pieces, "ASC") && take_last(&mut pieces, "DESC");
        let (key, mut rest) = pieces.split_at(self.key_length(pieces));
        let mut collation = None;
        if starts_with(rest, "COLLATE") {
            let length = if rest.get(2).is_some_and(|dot| dot.is(".")) { 4 } else { 2 };
            collation = self.text(rest.get(1..length)?);
            rest = &rest[length..];
        }
        let column = self.column(key.first()?);
        let prefix = match key {
            [_, length] if column.is_some() && length.kind == PieceKind::Bracket => length.inside().parse().ok(),
            _ => None,
        };
        let key = match (key, column) {
            (_, Some(column)) if key.len() == 1 || prefix.is_some() => IndexKey::Column(column),
            ([whole], _) if whole.kind == PieceKind::Bracket => self.expression(whole.inside()),
            _ => self.expression(&self.text(key)?),
        };
        let operator_class = self.text(rest);
        Some(IndexPart { key, prefix, collation, operator_class, descending, nulls_first, without_overlaps })
    }

    fn key_length(&self, pieces: &[Piece<'_>]) -> usize {
        let is_bracket = |piece: &Piece<'_>| piece.kind == PieceKind::Bracket;
        match pieces {
            [first, next, ..] if self.has_classes && !is_bracket(first) && !is_bracket(next) && !next.is(".") => 1,
            _ if self.has_classes => pieces.iter().position(is_bracket).map_or(pieces.len(), |at| at + 1),
            [key @ .., collate, _] if collate.is("COLLATE") => key.len(),
            _ => pieces.len(),
        }
    }

    fn column(&self, piece: &Piece<'_>) -> Option<String> {
        let at = position_by_name(self.table.iter().map(|column| column.name.as_str()), &piece.unquoted())?;
        Some(self.table[at].name.clone())
    }

    fn expression(&self, sql: &str) -> IndexKey {
        IndexKey::Expression(Expression::new(sql, self.lexer, self.table))
    }

    fn text(&self, pieces: &[Piece<'_>]) -> Option<String> {
        Some(self.list[pieces.first()?.start..pieces.last()?.end()].to_owned())
    }
}
