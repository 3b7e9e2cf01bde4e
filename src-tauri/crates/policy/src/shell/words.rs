//! What a word of a command will expand to, as far as that can be known.

use super::{
    parse,
    variables::{after_name, is_name},
};
use brush_parser::word::{WordPiece, WordPieceWithSource};
use paddock_core::policy::Span;

pub(super) fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

pub(super) fn made_of(text: &str, characters: &str) -> bool {
    text.chars().all(|c| characters.contains(c))
}

#[derive(Clone, Default)]
pub(super) struct Argument {
    /// The value if it is literal, else the word as it was written.
    pub text: String,
    /// A pattern or a tilde: the value depends on the files.
    pub pattern: bool,
    /// A variable or a substitution: the value could be anything.
    pub variable: bool,
    /// Whether it could turn into an option, or into several words of any kind.
    pub wild: bool,
    /// Whether it could turn into several words.
    pub splits: bool,
    pub span: Span,
}

impl Argument {
    pub fn plain(text: &str, span: Span) -> Self {
        Self {
            text: text.into(),
            span,
            ..Self::default()
        }
    }

    /// Stands for what `xargs` or `find` will fill in.
    pub fn unknown(span: Span, wild: bool) -> Self {
        Self {
            variable: true,
            wild,
            splits: wild,
            ..Self::plain("{}", span)
        }
    }

    pub fn literal(&self) -> Option<&str> {
        (!self.pattern && !self.variable).then_some(&self.text)
    }

    pub fn is_option(&self) -> bool {
        self.text.starts_with('-')
    }

    pub fn name(&self) -> &str {
        self.text.split('=').next().unwrap_or_default()
    }

    pub fn quoted(&self) -> String {
        let plain = |c: char| c.is_alphanumeric() || "_-+=/.,:@%".contains(c);
        match self.literal() {
            Some(text) if text.is_empty() || !text.chars().all(plain) => {
                format!("'{}'", text.replace('\'', r"'\''"))
            }
            _ => self.text.clone(),
        }
    }

    fn add_pattern(&mut self, splits: bool) {
        self.add_unknown(splits);
        self.pattern = true;
    }

    fn add_variable(&mut self, splits: bool) {
        self.add_unknown(splits);
        self.variable = true;
        self.wild |= splits;
    }

    fn add_unknown(&mut self, splits: bool) {
        let may_start_option = |start: &str| start.is_empty() || start.starts_with(['-', '+']);
        self.wild |= self.literal().is_some_and(may_start_option);
        self.splits |= splits;
    }
}

/// A word taken apart.
#[derive(Default)]
pub(super) struct Expansion {
    pub argument: Argument,
    /// The commands that it substitutes, each with its offset in the word, in bytes.
    pub scripts: Vec<(String, usize)>,
    pub opaque: bool,
}

impl Expansion {
    pub fn of(written: &str, here_document: bool) -> Self {
        let mut expansion = Self::default();
        if let Some(pieces) = parse::word(written, here_document) {
            for piece in &pieces {
                expansion.add(piece, written, here_document);
            }
        } else {
            expansion.opaque = true;
            expansion.argument.add_variable(true);
        }
        if expansion.argument.literal().is_none() {
            expansion.argument.text = written.into();
        }
        // `{name}>file` assigns to a variable.
        if !here_document && let Some(inner) = between(written, "{", "}") {
            expansion.opaque |= is_name(inner.split('[').next().unwrap_or(inner));
        }
        expansion
    }

    fn add(&mut self, piece: &WordPieceWithSource, written: &str, quoted: bool) {
        let start = piece.start_index;
        let source = written.get(start..piece.end_index).unwrap_or(written);
        let argument = &mut self.argument;
        match &piece.piece {
            WordPiece::Text(text) => self.add_text(text, written, quoted),
            WordPiece::AnsiCQuotedText(text) if text.contains('\\') => argument.add_variable(false),
            WordPiece::SingleQuotedText(text) | WordPiece::AnsiCQuotedText(text) => {
                argument.text.push_str(text);
            }
            WordPiece::EscapeSequence(escape) if escape == "\\\n" => {}
            WordPiece::EscapeSequence(escape) => argument.text.extend(escape.chars().skip(1)),
            WordPiece::DoubleQuotedSequence(pieces)
            | WordPiece::GettextDoubleQuotedSequence(pieces) => {
                for piece in pieces {
                    self.add(piece, written, true);
                }
            }
            WordPiece::TildeExpansion(_) => {
                argument.text.push('/');
                argument.add_pattern(false);
            }
            WordPiece::ParameterExpansion(_) => {
                self.opaque |= !is_plain_parameter(source);
                argument.add_variable(!quoted || source.contains('@'));
            }
            WordPiece::ArithmeticExpression(expression) => {
                self.opaque |= !is_plain_arithmetic(&expression.value);
                argument.add_variable(false);
            }
            WordPiece::CommandSubstitution(script) => {
                // `$((` may be arithmetic that the parser did not take for such.
                self.opaque |= script.starts_with('(');
                self.scripts.push((script.clone(), start + "$(".len()));
                argument.add_variable(!quoted);
            }
            WordPiece::BackquotedCommandSubstitution(script) => {
                // Backslashes are read twice in there.
                self.opaque |= source.contains('\\');
                self.scripts.push((script.clone(), start + "`".len()));
                argument.add_variable(!quoted);
            }
        }
    }

    fn add_text(&mut self, text: &str, written: &str, quoted: bool) {
        // An expansion that the parser has left as text.
        let unescaped = text
            .replace("\\\\", "")
            .replace("\\$", "")
            .replace("\\`", "")
            .replace("\\\n", "");
        self.opaque |= ["$(", "$[", "${", "`"]
            .iter()
            .any(|opening| unescaped.contains(opening));
        self.opaque |= !quoted && text.contains('(') && written != "(";
        for character in text.chars() {
            let starts_pattern = match character {
                '*' | '?' => true,
                '[' => written.contains(']'),
                '{' => written.contains('}') && (written.contains(',') || written.contains("..")),
                _ => false,
            };
            if starts_pattern && !quoted {
                self.argument.add_pattern(true);
            }
            self.argument.text.push(character);
        }
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    text.strip_prefix(start)?.strip_suffix(end)
}

/// Arithmetic with a name in it can run commands, since Bash evaluates subscripts in its value.
pub(super) fn is_plain_arithmetic(expression: &str) -> bool {
    made_of(expression, "0123456789 \t\n\r\x0c+-*/%()<>=!&|^~?:,")
}

/// True for `$x` and for `${x…}` with an operator that neither assigns nor evaluates.
fn is_plain_parameter(source: &str) -> bool {
    let Some(inner) = between(source, "${", "}") else {
        return !source.contains(['{', '(', '[']);
    };
    let inner = inner.strip_prefix('#').unwrap_or(inner);
    let rest = after_name(inner);
    let rest = rest
        .strip_prefix("[@]")
        .or_else(|| rest.strip_prefix("[0]"))
        .unwrap_or(rest);
    let known_operator = rest.starts_with(['-', '+', '?', '#', '%', '/', '^', ','])
        || matches!(rest.get(..2), Some(":-" | ":+" | ":?"));
    matches!(rest, "" | "@" | "*") || (known_operator && !rest.contains(['`', '(', '{', '[', '\\']))
}
