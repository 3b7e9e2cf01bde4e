//! Giving Bash's grammar only what it can finish.
//!
//! The parser recurses and backtracks: each level of nesting takes stack, and some double its
//! time. Text past these bounds is not parsed. No bound trusts a closing bracket that may be
//! quoted.

use super::variables::after_name;
use brush_parser::{
    ParserOptions, Token,
    ast::Program,
    parse_tokens, uncached_tokenize_str,
    word::{self, WordPieceWithSource},
};

const MAX_BYTES: usize = 64 << 10;
const MAX_EXPANSIONS: usize = 128;
const MAX_OPERATORS: usize = 2_000;
const MAX_BLOCKS: usize = 48;
const MAX_CASES: usize = 6;
const MAX_BRACKET_DEPTH: usize = 8;
/// The bytes that the parser may read for one word, counting each time that it backtracks.
const MAX_WORD_WORK: usize = 2 << 20;

const BLOCKS: [&str; 10] = [
    "(", "{", "!", "if", "while", "until", "for", "case", "coproc", "function",
];

pub(super) fn script(text: &str) -> Option<Program> {
    let expansions = ["$(", "${", "$["].map(|start| text.matches(start).count());
    if text.len() > MAX_BYTES || expansions.iter().sum::<usize>() > MAX_EXPANSIONS {
        return None;
    }
    // The tokenizer never returns if its input ends on the line of a here-document whose end mark
    // is empty. So the last line is always ended, and no backslash may continue it.
    if text.ends_with('\\') {
        return None;
    }
    let options = ParserOptions::default();
    let tokens = uncached_tokenize_str(&format!("{text}\n"), &options.tokenizer_options()).ok()?;
    if !within_bounds(&tokens) {
        return None;
    }
    parse_tokens(&tokens, &options).ok()
}

pub(super) fn word(text: &str, here_document: bool) -> Option<Vec<WordPieceWithSource>> {
    let options = ParserOptions::default();
    if !is_shallow(text) {
        None
    } else if here_document {
        word::parse_heredoc(text, &options).ok()
    } else {
        word::parse(text, &options).ok()
    }
}

fn within_bounds(tokens: &[Token]) -> bool {
    let mut depth = 0usize;
    let mut operators = 0;
    let mut blocks = 0;
    let mut cases = 0;
    for token in tokens {
        let text = token.to_str();
        match text {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            "case" => cases += 1,
            _ => {}
        }
        if depth > MAX_BRACKET_DEPTH || has_deep_subscript(text) {
            return false;
        }
        operators += usize::from(matches!(token, Token::Operator(..)));
        blocks += usize::from(BLOCKS.contains(&text));
    }
    operators <= MAX_OPERATORS && blocks <= MAX_BLOCKS && cases <= MAX_CASES
}

/// The grammar tries any word that begins like `name[` as an assignment.
fn has_deep_subscript(text: &str) -> bool {
    let rest = after_name(text);
    rest.starts_with('[') && rest.matches(['(', '{', '[']).count() > MAX_BRACKET_DEPTH
}

/// Whether a word is sure to be parsed quickly. Each level of an expansion may triple the work.
fn is_shallow(text: &str) -> bool {
    // A subscript is read again for each form that `${...}` can take.
    let levels = |awaited: &[char]| -> u32 {
        let each = |closer: &char| if *closer == ']' { 3 } else { 1 };
        awaited.iter().map(each).sum()
    };
    let mut awaited = Vec::new();
    // Brackets with quoting after them count as open to the end.
    let mut unsure = 0;
    let mut previous = ' ';
    for character in text.chars() {
        let in_expansion = previous == '$' || unsure > 0 || !awaited.is_empty();
        match character {
            '(' if in_expansion => awaited.push(')'),
            '{' if in_expansion => awaited.push('}'),
            '[' if in_expansion => awaited.push(']'),
            '\\' | '\'' | '"' | '`' => unsure += levels(&std::mem::take(&mut awaited)),
            _ if awaited.last() == Some(&character) => {
                awaited.pop();
            }
            _ => {}
        }
        let passes = 3usize.saturating_pow(unsure + levels(&awaited));
        if passes.saturating_mul(text.len()) > MAX_WORD_WORK {
            return false;
        }
        previous = character;
    }
    true
}

#[cfg(test)]
mod tests {
    use crate::shell::parts;

    #[test]
    fn a_here_document_with_an_empty_end_mark_does_not_hang_the_gate() {
        for line in [
            "rm x <<''",
            "rm x <<\"\" # note",
            "rm x <<'' \\",
            "rm x <<'' \\\n",
            "rm x <<'' <<'' ",
            "rm x <<E$( (1 #2)",
            "echo $(rm x <<  E)",
            "sh -c 'rm x <<\"\" '",
        ] {
            assert!(parts(line).iter().any(|part| !part.read_only), "{line}");
        }
    }

    #[test]
    fn nesting_that_would_overflow_the_stack_or_never_end_is_opaque() {
        for (start, level, end) in [
            ("", "{ echo '}'; ", ""),
            ("", "case a in a) ", ""),
            ("", "((\\)\\) ", ""),
            ("[[ a =~ ", "(\\)", ""),
            ("a", "[\\]b", "=1"),
            ("echo ", "$(\\)", ""),
            ("cat <<E\n", "$(\\)", "\nE"),
            ("cat <<E\n", "$(]", "\nE"),
            ("cat <<E\n", "$(`)`", "\nE"),
            ("cat <<E\n", "${a:-\\}", "\nE"),
            ("cat <<E\n$(", "(\\)", "\nE"),
        ] {
            for depth in [40, 128, 4_000] {
                let line = format!("{start}{}{end}", level.repeat(depth));
                let opaque = parts(&line).iter().any(|part| part.opaque);
                assert!(opaque, "{depth} times {level}");
            }
        }
        for line in [
            format!("[[ {}a ]]", "a || ".repeat(12_000)),
            format!("cat <<E\n{}{}\nE", "$(".repeat(8), "a ".repeat(30_000)),
            format!("cat <<E\n{}{}\nE", "${a[".repeat(4), "a".repeat(300)),
        ] {
            assert!(parts(&line).iter().any(|part| part.opaque));
        }
    }

    #[test]
    fn long_lines_that_do_not_nest_are_understood() {
        let code = "if a: print(b['c'], f\"${d('e')}\")\n".repeat(100);
        for line in [
            format!("cat <<'E'\n{code}E"),
            format!("echo \"{}\"", "${a} $(pwd) ".repeat(50)),
            "echo \"$(ls \"a\")\"; ".repeat(50),
            format!("[[ {}a ]]", "a || ".repeat(1_900)),
            "echo \"$(cat <<'E'\nFix a[0] (it's \"b\") and f('c')\nE\n)\"".into(),
        ] {
            assert!(parts(&line).iter().all(|part| part.read_only), "{line}");
        }
    }
}
