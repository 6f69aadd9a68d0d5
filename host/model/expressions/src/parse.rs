//! From text to a tree. Operators whose precedence differs between dialects must be told apart by brackets.

use sqlparser::tokenizer::{Token, Tokenizer, Whitespace};
use typehop_plugin::Syntax;

use crate::term::{Refusal, Result, refuse};
use crate::tokens::TokenRules;
use crate::tree::Node;

const LONGEST: usize = 32 * 1024;
const DEEPEST: usize = 64;

const COMPARISONS: [&str; 6] = ["=", "<>", "<", "<=", ">", ">="];
const MATCHERS: [&str; 7] = ["LIKE", "ILIKE", "GLOB", "REGEXP", "RLIKE", "~~", "~~*"];
/// The words that may follow the first of a type's name.
const TYPE_WORDS: [&str; 7] = ["VARYING", "PRECISION", "WITH", "WITHOUT", "TIME", "ZONE", "INTEGER"];

pub(crate) fn parse(syntax: &Syntax, sql: &str) -> Result<Node> {
    if sql.len() > LONGEST {
        return refuse(format!("it is longer than {LONGEST} bytes"));
    }
    let rules = TokenRules::new(syntax);
    let mut tokens = Tokenizer::new(&rules, sql).tokenize().or_else(|_| refuse("it cannot be read as SQL"))?;
    // What looks like a comment may be SQL to such a dialect.
    let reads_comments = syntax.get_script().get_versioned_comments();
    tokens.retain(|token| match token {
        Token::Whitespace(Whitespace::Space | Whitespace::Tab | Whitespace::Newline) => false,
        Token::Whitespace(_) => reads_comments,
        _ => true,
    });
    let mut parser = Parser { tokens, at: 0, depth: 0 };
    let tree = parser.expression()?;
    match parser.peek(0) {
        Token::EOF if tree.is_deeper_than(DEEPEST) => Err(too_deep()),
        Token::EOF => Ok(tree),
        _ => Err(parser.unexpected()),
    }
}

fn too_deep() -> Refusal {
    Refusal(format!("it is nested more than {DEEPEST} deep"))
}

struct Parser {
    tokens: Vec<Token>,
    at: usize,
    depth: usize,
}

impl Parser {
    fn peek(&self, ahead: usize) -> &Token {
        self.tokens.get(self.at + ahead).unwrap_or(&Token::EOF)
    }

    /// A keyword in capitals, or a symbol. A string and a quoted name keep their quotes, and so are neither.
    fn symbol(&self, ahead: usize) -> String {
        match self.peek(ahead) {
            Token::DoubleEq => "=".into(),
            Token::Neq => "<>".into(),
            Token::EOF => String::new(),
            Token::Word(word) if word.quote_style.is_some() => format!("\"{}\"", word.value),
            token => token.to_string().to_ascii_uppercase(),
        }
    }

    fn take(&mut self, phrase: &str) -> bool {
        let is_next = phrase.split(' ').enumerate().all(|(ahead, word)| self.symbol(ahead) == word);
        if is_next {
            self.at += phrase.split(' ').count();
        }
        is_next
    }

    fn take_any(&mut self, phrases: &[&'static str]) -> Option<&'static str> {
        phrases.iter().copied().find(|phrase| self.take(phrase))
    }

    fn expect(&mut self, phrase: &str) -> Result<()> {
        if self.take(phrase) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> Refusal {
        match self.peek(0) {
            Token::EOF => Refusal("it ends too soon".into()),
            _ => Refusal(format!("`{:.40}` is not translated in that place", self.symbol(0))),
        }
    }

    fn nested(&mut self, read: fn(&mut Self) -> Result<Node>) -> Result<Node> {
        self.depth += 1;
        let node = if self.depth > DEEPEST { Err(too_deep()) } else { read(self) };
        self.depth -= 1;
        node
    }

    fn expression(&mut self) -> Result<Node> {
        self.nested(|parser| parser.joined("OR", |parser| parser.joined("AND", Self::negation)))
    }

    fn joined(&mut self, word: &str, read: fn(&mut Self) -> Result<Node>) -> Result<Node> {
        let mut parts = vec![read(self)?];
        while self.take(word) {
            parts.push(read(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Node::apply(word, parts) })
    }

    fn negation(&mut self) -> Result<Node> {
        if self.take("NOT") { Ok(not(self.nested(Self::negation)?)) } else { self.predicate() }
    }

    /// At most one, since dialects bind `a = b < c` and `a = b IS NULL` differently.
    fn predicate(&mut self) -> Result<Node> {
        let left = self.escaped()?;
        let tests = ["IS NULL", "IS NOT NULL", "IS TRUE", "IS NOT TRUE", "IS FALSE", "IS NOT FALSE"];
        if let Some(test) = self.take_any(&tests) {
            return Ok(Node::apply(test, [left]));
        }
        if self.take("= ANY") {
            return self.among_array(left);
        }
        if self.take("<> ALL") {
            return self.among_array(left).map(not);
        }
        if let Some(comparison) = self.take_any(&COMPARISONS) {
            return Ok(Node::apply(comparison, [left, self.sum()?]));
        }
        if let Some(unlike) = self.take_any(&["!~~", "!~~*"]) {
            return Ok(not(Node::apply(&unlike[1..], [left, self.escaped()?])));
        }
        let is_negated = self.take("NOT");
        let node = if self.take("IN (") {
            Node::apply("IN", [vec![left], self.list(")")?].concat())
        } else if self.take("BETWEEN") {
            let least = self.sum()?;
            self.expect("AND")?;
            Node::apply("BETWEEN", [left, least, self.sum()?])
        } else if let Some(matcher) = self.take_any(&MATCHERS) {
            Node::apply(matcher, [left, self.escaped()?])
        } else if is_negated {
            return Err(self.unexpected());
        } else {
            left
        };
        Ok(if is_negated { not(node) } else { node })
    }

    fn among_array(&mut self, left: Node) -> Result<Node> {
        let items = match self.primary()? {
            Node::Apply(name, items) if name == "ARRAY" => items,
            Node::Cast(array, name) => match (*array, name.strip_suffix("[]")) {
                (Node::Apply(name, items), Some(element)) if name == "ARRAY" => {
                    items.into_iter().map(|item| Node::Cast(item.into(), element.into())).collect()
                }
                _ => return refuse("an array is not translated"),
            },
            _ => return refuse("an array is not translated"),
        };
        Ok(Node::apply("IN", [vec![left], items].concat()))
    }

    fn list(&mut self, end: &str) -> Result<Vec<Node>> {
        let mut items = vec![self.expression()?];
        while self.take(",") {
            items.push(self.expression()?);
        }
        self.expect(end).map(|()| items)
    }

    fn escaped(&mut self) -> Result<Node> {
        let pattern = self.sum()?;
        if self.take("ESCAPE") { Ok(Node::apply("ESCAPE", [pattern, self.signed()?])) } else { Ok(pattern) }
    }

    /// A chain of `||`, or arithmetic, but no mixture: `||` binds tightest in one dialect and loosest in another.
    fn sum(&mut self) -> Result<Node> {
        let first = self.signed()?;
        if self.symbol(0) == "||" {
            return self.chain(first, &["||"], Self::signed);
        }
        const FACTORS: [&str; 5] = ["*", "/", "%", "DIV", "MOD"];
        let first = self.chain(first, &FACTORS, Self::signed)?;
        self.chain(first, &["+", "-"], |parser| {
            let first = parser.signed()?;
            parser.chain(first, &FACTORS, Self::signed)
        })
    }

    fn chain(&mut self, first: Node, operators: &[&'static str], read: fn(&mut Self) -> Result<Node>) -> Result<Node> {
        let mut left = first;
        while let Some(operator) = self.take_any(operators) {
            left = shallow(Node::apply(operator, [left, read(self)?]))?;
        }
        Ok(left)
    }

    fn signed(&mut self) -> Result<Node> {
        match self.take_any(&["-", "!"]) {
            Some("!") => Ok(not(self.nested(Self::signed)?)),
            Some(minus) => Ok(Node::apply(minus, [self.nested(Self::signed)?])),
            None => self.suffixed(),
        }
    }

    fn suffixed(&mut self) -> Result<Node> {
        let mut node = self.primary()?;
        while let Some(suffix) = self.take_any(&["::", "COLLATE", "AT TIME ZONE"]) {
            node = shallow(match suffix {
                "::" => Node::Cast(node.into(), self.type_name()?),
                "COLLATE" => Node::apply(suffix, [node, self.nested(Self::primary)?]),
                _ => {
                    let zone = self.nested(Self::primary)?;
                    self.take(":: TEXT");
                    Node::apply(suffix, [node, zone])
                }
            })?;
        }
        Ok(node)
    }

    fn word(&mut self) -> Result<String> {
        let Token::Word(word) = self.peek(0) else { return Err(self.unexpected()) };
        let word = word.value.to_lowercase();
        self.at += 1;
        Ok(word)
    }

    fn dotted(&mut self) -> Result<String> {
        let mut name = self.word()?;
        while self.take(".") {
            name = format!("{name}.{}", self.word()?);
        }
        Ok(name)
    }

    fn type_name(&mut self) -> Result<String> {
        let mut name = self.dotted()?;
        loop {
            if let Some(word) = self.take_any(&TYPE_WORDS) {
                name = format!("{name} {}", word.to_lowercase());
            } else if self.take("[ ]") {
                name += "[]";
            } else if self.symbol(0) == "(" {
                while !name.ends_with(')') && *self.peek(0) != Token::EOF {
                    name += &self.symbol(0);
                    self.at += 1;
                }
                if self.symbol(0) == "(" {
                    return Err(self.unexpected());
                }
            } else {
                return Ok(name);
            }
        }
    }

    fn primary(&mut self) -> Result<Node> {
        if let Some(opening) =
            self.take_any(&["(", "{", "CASE", "CAST (", "CONVERT (", "ARRAY [", "NULL", "TRUE", "FALSE"])
        {
            return self.after(opening);
        }
        let node = match (self.peek(0).clone(), self.peek(1).clone()) {
            (Token::Number(digits, false), _) => Node::Number(digits),
            (Token::SingleQuotedString(text) | Token::NationalStringLiteral(text), _) => Node::Text(text),
            (Token::Word(word), Token::SingleQuotedString(text)) => {
                let prefix = word.value.to_lowercase();
                self.at += 1;
                match prefix.strip_prefix('_') {
                    Some(set) if set.starts_with("utf8") => Node::Text(text),
                    Some("latin1" | "ascii") if text.is_ascii() => Node::Text(text),
                    _ => Node::Cast(Node::Text(text).into(), prefix),
                }
            }
            (Token::Word(_), Token::LParen | Token::Period) => return self.call(),
            (Token::Word(word), _) => Node::Name { text: word.value, is_quoted: word.quote_style.is_some() },
            _ => return Err(self.unexpected()),
        };
        self.at += 1;
        Ok(node)
    }

    fn after(&mut self, opening: &str) -> Result<Node> {
        let (node, closing) = match opening {
            "(" => (self.expression()?, ")"),
            "{" => (Node::Hole(self.word()?), "}"),
            "CASE" => (self.case()?, "END"),
            "CAST (" => {
                let value = self.expression()?;
                self.expect("AS")?;
                (Node::Cast(value.into(), self.type_name()?), ")")
            }
            "CONVERT (" => {
                let name = self.type_name()?;
                self.expect(",")?;
                (Node::Cast(self.expression()?.into(), name), ")")
            }
            "ARRAY [" => return Ok(Node::apply("ARRAY", self.list("]")?)),
            constant => return Ok(Node::apply(constant, [])),
        };
        self.expect(closing).map(|()| node)
    }

    /// The tests and their results in turn, and last what it is otherwise. `CASE OF` has its subject before them.
    fn case(&mut self) -> Result<Node> {
        let mut parts = if self.symbol(0) == "WHEN" { Vec::new() } else { vec![self.expression()?] };
        let name = if parts.is_empty() { "CASE" } else { "CASE OF" };
        self.expect("WHEN")?;
        loop {
            parts.push(self.expression()?);
            self.expect("THEN")?;
            parts.push(self.expression()?);
            if !self.take("WHEN") {
                break;
            }
        }
        parts.push(if self.take("ELSE") { self.expression()? } else { Node::apply("NULL", []) });
        Ok(Node::apply(name, parts))
    }

    /// Keywords among the arguments become part of the name: `trim(both from)`.
    fn call(&mut self) -> Result<Node> {
        let name = self.dotted()?;
        if !self.take("(") {
            return refuse(format!("`{name}` is no plain name of a column"));
        }
        let mut keywords = Vec::from_iter(self.take_any(&["BOTH FROM", "LEADING FROM", "TRAILING FROM"]));
        let mut arguments = Vec::new();
        while !self.take(")") {
            if !arguments.is_empty() && !self.take(",") {
                keywords.push(self.take_any(&["FROM", "FOR"]).ok_or_else(|| self.unexpected())?);
            }
            arguments.push(self.expression()?);
        }
        Ok(Node::Apply(format!("{name}({})", keywords.join(" ").to_lowercase()), arguments))
    }
}

fn not(node: Node) -> Node {
    Node::apply("NOT", [node])
}

/// A chain grows deep with no bracket.
fn shallow(node: Node) -> Result<Node> {
    if node.is_deeper_than(DEEPEST) { Err(too_deep()) } else { Ok(node) }
}
