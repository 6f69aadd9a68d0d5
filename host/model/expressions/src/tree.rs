//! An expression as it is written, with no meaning yet.

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    Name {
        text: String,
        is_quoted: bool,
    },
    Number(String),
    Text(String),
    /// A function such as `lower()`, in lower case; or an operator such as `+` or `IS NULL`, in capitals.
    Apply(String, Vec<Node>),
    /// The type is in the dialect's own words.
    Cast(Box<Node>, String),
    /// A placeholder of a spelling.
    Hole(String),
}

/// What stands in the places `{a}`, `{b}` and `{c}`.
pub(crate) type Bound<'n> = [Option<&'n Node>; 3];

impl Node {
    pub fn apply(name: &str, operands: impl Into<Vec<Node>>) -> Self {
        Self::Apply(name.to_owned(), operands.into())
    }

    fn children(&self) -> &[Node] {
        match self {
            Self::Apply(_, operands) => operands,
            Self::Cast(inner, _) => std::slice::from_ref(inner),
            _ => &[],
        }
    }

    pub fn is_deeper_than(&self, levels: usize) -> bool {
        levels == 0 || self.children().iter().any(|child| child.is_deeper_than(levels - 1))
    }

    pub fn size(&self) -> usize {
        1 + self.children().iter().map(Self::size).sum::<usize>()
    }

    /// Whether `node` has the shape of this spelling.
    pub fn matches<'n>(&self, node: &'n Node, bound: &mut Bound<'n>) -> bool {
        match (self, node) {
            (Self::Hole(name), _) => match ["a", "b", "c"].iter().position(|operand| operand == name) {
                Some(place) => bound[place].replace(node).is_none(),
                None => matches!(node, Self::Number(_)),
            },
            (Self::Name { text: own, is_quoted }, Self::Name { text, is_quoted: was_quoted }) => {
                own.eq_ignore_ascii_case(text) && is_quoted == was_quoted
            }
            (Self::Number(own), Self::Number(number)) => own == number,
            // Letter case matters in a format, but not in a word such as 'now'.
            (Self::Text(own), Self::Text(text)) => own == text || !own.contains('%') && own.eq_ignore_ascii_case(text),
            (Self::Text(_), Self::Cast(inner, name)) => name == "text" && self.matches(inner, bound),
            (Self::Cast(own, own_type), Self::Cast(inner, name)) => own_type == name && own.matches(inner, bound),
            (Self::Apply(own_name, own), Self::Apply(name, operands)) => {
                own_name == name
                    && own.len() == operands.len()
                    && own.iter().zip(operands).all(|(own, operand)| own.matches(operand, bound))
            }
            _ => false,
        }
    }
}
