//! What a program does with its arguments: above all, which other programs it runs.

use super::{
    Part,
    read_only::{is_read_only, may_have_option},
    variables, verbs,
    words::{Argument, listed, made_of},
};

const SYSTEM_FOLDERS: &str = "/bin /usr/bin /usr/local/bin /sbin /usr/sbin";
/// These run code in ways that are not followed here, or change how later words are read.
const OPAQUE: &str = "\
    eval source . trap alias shopt enable hash fc bind compgen complete let mapfile readarray \
    getopts unset jobs select coproc sudo doas su runuser chroot unshare nsenter flock watch \
    parallel script strace ltrace taskset chrt ionice prlimit setarch setpriv busybox zsh ksh \
    fish csh";

/// Something that a program runs.
pub(super) enum Inner {
    /// `altered` says that its environment is changed in a way that may matter.
    Command {
        words: Vec<Argument>,
        altered: bool,
    },
    Script(Argument),
}

pub(super) fn describe(words: &[Argument]) -> (Part, Vec<Inner>) {
    let Some((name, arguments)) = words.split_first() else {
        return (Part::default(), Vec::new());
    };
    let program = match name.text.rsplit_once('/') {
        Some((folder, program)) if listed(SYSTEM_FOLDERS, folder) => program,
        _ => &name.text,
    };
    let verb = verbs::find(program, arguments);
    let inner = name.literal().and_then(|_| runs(program, arguments));
    let short_name = Argument {
        text: program.into(),
        ..name.clone()
    };
    let mut quoted = vec![short_name.quoted()];
    quoted.extend(arguments.iter().map(Argument::quoted));
    let part = Part {
        program: program.into(),
        verb: verb.name.into(),
        args: arguments.iter().map(|word| word.text.clone()).collect(),
        text: quoted.join(" "),
        read_only: is_read_only(program, &verb, arguments),
        opaque: inner.is_none() || verb.opaque,
        settled: words.iter().all(|word| !word.variable),
        ..Part::default()
    };
    (part, inner.unwrap_or_default())
}

/// `None` if it cannot be known.
fn runs(program: &str, arguments: &[Argument]) -> Option<Vec<Inner>> {
    let after = |flags, with_value| past_options(arguments, flags, with_value);
    let first_literal = arguments.iter().find_map(Argument::literal);
    let wrapped = match program {
        "env" => return env(after("", "-u --unset")?),
        "xargs" => return xargs(arguments),
        "find" => return find(arguments),
        "bash" | "sh" | "dash" => return shell(arguments),
        "command" if matches!(first_literal, Some("-v" | "-V")) => return Some(Vec::new()),
        "command" | "time" => after("-p", "")?,
        "builtin" | "exec" | "nohup" => after("", "")?,
        "setsid" => after("-f -w --fork --wait", "")?,
        "nice" => after("", "-n --adjustment")?,
        "stdbuf" => after("", "-i -o -e --input --output --error")?,
        "timeout" => {
            let flags = "-v --foreground --preserve-status";
            past_value(after(flags, "-s -k --signal --kill-after")?)?
        }
        _ if is_opaque(program, arguments) => return None,
        _ => &[],
    };
    Some(command(wrapped, false))
}

fn command(words: &[Argument], altered: bool) -> Vec<Inner> {
    if words.is_empty() {
        return Vec::new();
    }
    let words = words.to_vec();
    vec![Inner::Command { words, altered }]
}

fn is_opaque(program: &str, arguments: &[Argument]) -> bool {
    let steers = |word: &Argument| variables::steers(word.name()) || word.text.contains('[');
    let mut words = arguments.iter();
    match program {
        "export" => words.any(steers),
        "local" | "declare" | "typeset" | "readonly" => {
            words.any(|word| steers(word) || word.variable || word.text.contains('('))
        }
        "read" => words.any(|word| {
            word.literal()
                .is_none_or(|text| text != "-r" && variables::steers(text))
        }),
        "wait" => words.any(|word| word.text != "$!" && (word.wild || word.is_option())),
        "set" => !words.all(|word| word.literal().is_some_and(is_plain_shell_option)),
        "printf" => words
            .next()
            .is_some_and(|format| format.wild || format.text.starts_with("-v")),
        "test" | "[" => tests_a_variable(arguments),
        "sort" => may_have_option(arguments, "", "--compress-program"),
        "rg" => may_have_option(arguments, "z", "--pre --hostname-bin --search-zip"),
        _ => listed(OPAQUE, program),
    }
}

/// The words after a wrapper's options. `None` at an option that is in neither list.
fn past_options<'a>(
    mut words: &'a [Argument],
    flags: &str,
    with_value: &str,
) -> Option<&'a [Argument]> {
    while let Some((first, rest)) = words.split_first() {
        let text = first.text.as_str();
        let joined = |option: &str| {
            text.strip_prefix(option)
                .is_some_and(|value| option.len() == 2 || value.starts_with('='))
        };
        words = match text {
            _ if first.wild => return None,
            "--" => return Some(rest),
            _ if !first.is_option() || first.literal().is_none() => break,
            _ if listed(flags, text) => rest,
            _ if listed(with_value, text) => past_value(rest)?,
            _ if with_value.split_ascii_whitespace().any(joined) => rest,
            _ => return None,
        };
    }
    Some(words)
}

fn past_value(words: &[Argument]) -> Option<&[Argument]> {
    match words {
        [value, rest @ ..] if !value.splits => Some(rest),
        _ => None,
    }
}

fn env(mut words: &[Argument]) -> Option<Vec<Inner>> {
    let mut altered = false;
    while let [first, rest @ ..] = words
        && first.literal().is_some_and(|text| text.contains('='))
    {
        if variables::steers(first.name()) {
            return None;
        }
        altered |= !variables::is_harmless(first.name());
        words = rest;
    }
    Some(command(words, altered))
}

fn xargs(arguments: &[Argument]) -> Option<Vec<Inner>> {
    let wrapped = past_options(
        arguments,
        "-0 -r -t -x --null --no-run-if-empty",
        "-I -n -L -P -d -s -a --max-args --max-procs --delimiter",
    )?;
    let options = arguments.get(..arguments.len() - wrapped.len())?;
    let mut placeholders = Vec::new();
    for (position, word) in options.iter().enumerate() {
        match word.text.strip_prefix("-I") {
            Some("") => placeholders.push(options.get(position + 1)?.literal()?),
            joined => placeholders.extend(joined),
        }
    }
    let mut words = match placeholders.as_slice() {
        [] => wrapped.to_vec(),
        [placeholder] => filled_in(wrapped, placeholder, true),
        _ => return None,
    };
    let span = arguments.last().map(|last| last.span).unwrap_or_default();
    if words.is_empty() {
        words.push(Argument::plain("echo", span));
    }
    // With -I nothing is appended, unless another option cancels it.
    let appends = placeholders.is_empty()
        || options.iter().filter(|word| word.is_option()).count() != 1
        || words.iter().all(|word| !word.variable);
    if appends {
        words.push(Argument::unknown(span, true));
    }
    Some(command(&words, false))
}

/// `may_be_option` is false where the value is a path that starts with a folder.
fn filled_in(words: &[Argument], placeholder: &str, may_be_option: bool) -> Vec<Argument> {
    let mut words = words.to_vec();
    for word in &mut words {
        if let Some(at) = word.text.find(placeholder) {
            word.variable = true;
            word.wild |= word.is_option() || (may_be_option && at == 0);
            word.splits |= !may_be_option;
        }
    }
    words
}

fn find(arguments: &[Argument]) -> Option<Vec<Inner>> {
    let mut inner = Vec::new();
    for (position, word) in arguments.iter().enumerate() {
        if word.wild || word.text == "-files0-from" {
            return None;
        }
        if listed("-exec -execdir -ok -okdir", &word.text) {
            let words = exec_command(arguments.get(position + 1..)?)?;
            inner.extend(command(&filled_in(words, "{}", false), false));
        }
    }
    Some(inner)
}

fn exec_command(words: &[Argument]) -> Option<&[Argument]> {
    let mut previous = "";
    for (position, word) in words.iter().enumerate() {
        if word.text == ";" || (word.text == "+" && previous == "{}") {
            return words.get(..position).filter(|words| !words.is_empty());
        }
        previous = &word.text;
    }
    None
}

/// Only `-c` with a literal script is followed.
fn shell(arguments: &[Argument]) -> Option<Vec<Inner>> {
    let [flags, script, ..] = arguments else {
        return None;
    };
    let letters = flags.literal()?.strip_prefix('-')?;
    let plain = letters.contains('c') && made_of(letters, "ceux");
    if !plain || script.literal()?.starts_with(['-', '+']) {
        return None;
    }
    Some(vec![Inner::Script(script.clone())])
}

fn is_plain_shell_option(word: &str) -> bool {
    match word.strip_prefix(['-', '+']) {
        Some(letters) => !letters.is_empty() && made_of(letters, "euxo"),
        None => listed("pipefail errexit nounset", word),
    }
}

/// `test -v 'a[$(…)]'` runs the command, and a variable may hold the `-v`.
fn tests_a_variable(arguments: &[Argument]) -> bool {
    let mut after_operator = false;
    for word in arguments {
        let may_be_subscripted = word.literal().is_none_or(|text| text.contains('['));
        if word.splits || (after_operator && may_be_subscripted) {
            return true;
        }
        after_operator = word.wild || listed("-v -R", &word.text);
    }
    false
}
