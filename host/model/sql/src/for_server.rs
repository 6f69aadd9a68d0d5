//! Statements that a user wants run, one at a time.

use typehop_findings::Result;
use typehop_plugin::Syntax;

use crate::split::Splitter;

/// Cuts SQL at each `;` that the server would take for a statement's end.
pub fn statements_for_server(sql: &str, syntax: &Syntax) -> Result<Vec<String>> {
    let mut splitter = Splitter::for_server(sql, syntax);
    let keeps_last_semicolon = syntax.get_script().get_anonymous_blocks();
    let mut statements = Vec::new();
    while let Some(statement) = splitter.next_statement()? {
        let end = if statement.is_routine && keeps_last_semicolon { ";" } else { "" };
        statements.push(format!("{}{end}", statement.source.trim_end()));
    }
    Ok(statements)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_server_has_its_own_quotes_and_no_client_commands() {
        for (grammar, statements) in [
            ("postgresql", &["SET a = 'x;''y'", "SET \"b;\" = E'\\';' /* ; */", "DO $$ BEGIN f(); END $$"][..]),
            ("sqlite", &["CREATE TEMP TABLE [a;b] (c)", "CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT 1; END"]),
            ("mysql", &[r"SET @a = 'it\'s;'", "/*!40101 SET @b = 1 */", "SET /*+ hint */ @c = 2"]),
            ("oracle", &["SET ROLE ALL", "{call p(q'[';]')}", "BEGIN p; END;"]),
            ("mssql", &["IF 1 = 0\nEXEC p", "IF 1 = 0 CREATE TABLE #t (a int)"]),
        ] {
            let syntax = Syntax::new().grammar(grammar);
            let sql = format!("{}; -- it's; done", statements.join(";\r\n"));
            assert_eq!(statements_for_server(&sql, &syntax).unwrap(), statements);
        }
    }
}
