//! Cedar's parser, checker and evaluator recurse once for each operator and bracket of a rule.
//! So a file is measured before it is parsed, and Cedar is given a stack to match.

const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_NESTING: usize = 24;
const MAX_OPERATORS: usize = 1_000;
/// As in `a.b.c`.
const MAX_ACCESSES: usize = 64;
/// With room to spare for a build that is not optimised.
const STACK_PER_OPERATOR: usize = 96 << 10;

/// The number of operators in the longest rule, or where and how a limit is passed.
pub(crate) fn measure(text: &str) -> Result<usize, (usize, &'static str)> {
    if text.len() > MAX_FILE_BYTES {
        return Err((0, "the file is larger than 1 MB"));
    }
    let mut depth = 0usize;
    let mut operators = 0;
    let mut accesses = 0;
    let mut longest = 0;
    let mut previous = 0;
    for (offset, byte) in code_of(text) {
        match (previous, byte) {
            (_, b'(' | b'[' | b'{') => depth += 1,
            (_, b')' | b']' | b'}') => depth = depth.saturating_sub(1),
            (_, b',') => accesses = 0,
            (_, b';') => {
                operators = 0;
                accesses = 0;
            }
            (b'|', b'|') | (b'&', b'&') | (b'i', b'f') | (_, b'+' | b'-' | b'*') => {
                operators += 1;
                accesses = 0;
            }
            _ => {}
        }
        operators += usize::from(byte == b'{');
        accesses += usize::from(matches!(byte, b'.' | b'['));
        longest = longest.max(operators);
        previous = byte;

        if depth > MAX_NESTING {
            return Err((offset, "brackets are nested more than 24 deep"));
        }
        if operators > MAX_OPERATORS {
            let limit = "this rule has more than 1,000 operators; split it into several rules";
            return Err((offset, limit));
        }
        if accesses > MAX_ACCESSES {
            return Err((offset, "more than 64 attributes are read in a row"));
        }
    }
    Ok(longest)
}

/// The bytes outside strings and comments, with their offsets.
fn code_of(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut in_string = false;
    let mut in_comment = false;
    let mut previous = 0;
    text.bytes().enumerate().filter(move |&(_, byte)| {
        let escaped = in_string && previous == b'\\';
        match byte {
            b'\n' | b'\r' => in_comment = false,
            _ if in_comment || escaped => {}
            b'"' => in_string = !in_string,
            b'/' if !in_string && previous == b'/' => in_comment = true,
            _ => {}
        }
        previous = if escaped { 0 } else { byte };
        !in_string && !in_comment
    })
}

/// Runs `work` on a stack that is enough for a rule with so many operators.
pub(crate) fn with_stack_for<T>(operators: usize, work: impl FnOnce() -> T) -> T {
    let needed = operators * STACK_PER_OPERATOR;
    stacker::maybe_grow(needed, needed + (8 << 20), work)
}

/// The same, for work that may meet any rule that is within the limits. Growing the stack takes
/// longer than judging a call, so do many in one go.
pub fn with_full_stack<T>(work: impl FnOnce() -> T) -> T {
    with_stack_for(MAX_OPERATORS, work)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_is_counted() {
        assert_eq!(measure("when { a || b && c }; when { a };"), Ok(3));
        assert_eq!(measure("// a || b\n\"|| \\\" || //\" || c"), Ok(1));
    }

    #[test]
    fn each_way_to_build_a_deep_tree_has_a_limit() {
        for piece in [
            "a || ",
            "a && ",
            "1 + ",
            "if a then b else ",
            "when {a} ",
            "a.",
            "[\"a\"]",
            "(",
        ] {
            assert!(measure(&piece.repeat(2_000)).is_err(), "{piece}");
        }
    }
}
