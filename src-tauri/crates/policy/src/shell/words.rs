//! What a word of a command will expand to, as far as that can be known.

use super::variables::is_name;
use brush_parser::word::{WordPiece, WordPieceWithSource};
use paddock_core::policy::Span;

/// Whether `word` is one of the words of `list`.
pub(super) fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

#[derive(Debug, Clone, Default)]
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
    /// Stands for what `xargs` or `find` will fill in.
    pub fn unknown(span: Span, wild: bool) -> Self {
        Self {
            text: "{}".into(),
            variable: true,
            wild,
            splits: wild,
            span,
            ..Self::default()
        }
    }

    pub fn literal(&self) -> Option<&str> {
        (!self.pattern && !self.variable).then_some(&self.text)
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
}

/// A word taken apart.
#[derive(Default)]
pub(super) struct Expansion {
    pub argument: Argument,
    /// The commands that it substitutes, each with its offset in the word, in bytes.
    pub scripts: Vec<(String, usize)>,
    pub opaque: bool,
    /// Whether something that is not literal has been seen.
    open: bool,
}

impl Expansion {
    pub fn of(written: &str, pieces: &[WordPieceWithSource], quoted: bool) -> Self {
        let mut expansion = Self::default();
        expansion.take(written, pieces, quoted);
        if expansion.open {
            expansion.argument.text = written.into();
        }
        // `{name}>file` assigns to a variable.
        expansion.opaque |= !quoted
            && written
                .strip_prefix('{')
                .and_then(|rest| rest.strip_suffix('}'))
                .is_some_and(|inner| is_name(inner.split('[').next().unwrap_or(inner)));
        expansion
    }

    fn take(&mut self, written: &str, pieces: &[WordPieceWithSource], quoted: bool) {
        for WordPieceWithSource {
            piece,
            start_index,
            end_index,
        } in pieces
        {
            let source = written.get(*start_index..*end_index).unwrap_or(written);
            match piece {
                WordPiece::Text(text) => self.take_text(text, written, quoted),
                WordPiece::SingleQuotedText(text) => self.argument.text.push_str(text),
                WordPiece::EscapeSequence(escape) if escape == "\\\n" => {}
                WordPiece::EscapeSequence(escape) => {
                    self.argument.text.extend(escape.chars().skip(1))
                }
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.take(written, inner, true);
                }
                WordPiece::AnsiCQuotedText(text) if !text.contains('\\') => {
                    self.argument.text.push_str(text)
                }
                WordPiece::AnsiCQuotedText(_) => self.take_variable(false),
                WordPiece::TildeExpansion(_) => {
                    self.argument.text.push('/');
                    self.take_pattern(false);
                }
                WordPiece::ParameterExpansion(_) => {
                    self.opaque |= !is_plain_parameter(source);
                    self.take_variable(!quoted || source.contains('@'));
                }
                WordPiece::ArithmeticExpression(expression) => {
                    self.opaque |= !is_plain_arithmetic(&expression.value);
                    self.take_variable(false);
                }
                WordPiece::CommandSubstitution(script) => {
                    // `$((` may be arithmetic that the parser did not take for such.
                    self.opaque |= script.starts_with('(');
                    self.scripts
                        .push((script.clone(), start_index + "$(".len()));
                    self.take_variable(!quoted);
                }
                WordPiece::BackquotedCommandSubstitution(script) => {
                    // Backslashes are read twice in there.
                    self.opaque |= source.contains('\\');
                    self.scripts.push((script.clone(), start_index + "`".len()));
                    self.take_variable(!quoted);
                }
            }
        }
    }

    fn take_text(&mut self, text: &str, written: &str, quoted: bool) {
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
                self.take_pattern(true);
            }
            self.argument.text.push(character);
        }
    }

    fn take_pattern(&mut self, splits: bool) {
        self.argument.pattern = true;
        self.open_up(splits);
    }

    fn take_variable(&mut self, splits: bool) {
        self.argument.variable = true;
        self.argument.wild |= splits;
        self.open_up(splits);
    }

    fn open_up(&mut self, splits: bool) {
        let start = &self.argument.text;
        self.argument.wild |= !self.open && (start.is_empty() || start.starts_with(['-', '+']));
        self.argument.splits |= splits;
        self.open = true;
    }
}

/// With a name in it, arithmetic can run commands: Bash evaluates the variable's value, subscripts and all.
pub(super) fn is_plain_arithmetic(expression: &str) -> bool {
    expression
        .chars()
        .all(|c| c.is_ascii_digit() || c.is_ascii_whitespace() || "+-*/%()<>=!&|^~?:,".contains(c))
}

/// True for `$x` and for `${x…}` with an operator that neither assigns nor evaluates.
fn is_plain_parameter(source: &str) -> bool {
    let Some(inner) = source
        .strip_prefix("${")
        .and_then(|rest| rest.strip_suffix('}'))
    else {
        return !source.contains(['{', '(', '[']);
    };
    let inner = inner.strip_prefix('#').unwrap_or(inner);
    let rest = inner.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let rest = rest
        .strip_prefix("[@]")
        .or_else(|| rest.strip_prefix("[0]"))
        .unwrap_or(rest);
    let known_operator = [":-", ":+", ":?", "-", "+", "?", "#", "%", "/", "^", ","]
        .iter()
        .any(|start| rest.starts_with(start));
    matches!(rest, "" | "@" | "*") || (known_operator && !rest.contains(['`', '(', '{', '[', '\\']))
}
