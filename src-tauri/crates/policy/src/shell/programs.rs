//! What a program does with its arguments: above all, which other programs it runs.

use super::words::{Argument, listed};
use super::{Part, read_only, variables, verbs};

const SYSTEM_FOLDERS: &str = "/bin /usr/bin /usr/local/bin /sbin /usr/sbin";
/// These run text, a file or a program in ways that are not followed here, or change how later words are read.
const OPAQUE: &str = "eval source . trap alias shopt enable hash fc bind compgen complete let mapfile readarray getopts unset \
                      jobs select coproc sudo doas su runuser chroot unshare nsenter flock watch parallel script strace ltrace \
                      taskset chrt ionice prlimit setarch setpriv busybox zsh ksh fish csh";

/// Something that a program runs.
pub(super) enum Inner {
    /// `altered` says that its environment is changed in a way that may matter.
    Command {
        words: Vec<Argument>,
        altered: bool,
    },
    Script(Argument),
}

/// A wrapper's options: those that stand alone, and those that take a value.
struct Options(&'static str, &'static str);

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
    let named = Argument {
        text: program.into(),
        ..name.clone()
    };
    let part = Part {
        program: program.into(),
        verb: verb.name.into(),
        args: arguments
            .iter()
            .map(|argument| argument.text.clone())
            .collect(),
        text: [&named]
            .into_iter()
            .chain(arguments)
            .map(Argument::quoted)
            .collect::<Vec<_>>()
            .join(" "),
        read_only: read_only::holds(program, &verb, arguments),
        opaque: inner.is_none() || verb.opaque,
        settled: words.iter().all(|word| !word.variable),
        ..Part::default()
    };
    (part, inner.unwrap_or_default())
}

/// `None` if it cannot be known.
fn runs(program: &str, arguments: &[Argument]) -> Option<Vec<Inner>> {
    let command = |words: &[Argument], altered| match words {
        [] => Some(Vec::new()),
        words => Some(vec![Inner::Command {
            words: words.into(),
            altered,
        }]),
    };
    let after = |options| past_options(arguments, options);
    let literals = || arguments.iter().filter_map(Argument::literal);
    let nothing_if = |safe: bool| safe.then(Vec::new);
    match program {
        _ if listed(OPAQUE, program) => None,
        "command"
            if literals()
                .next()
                .is_some_and(|first| matches!(first, "-v" | "-V")) =>
        {
            Some(Vec::new())
        }
        "command" | "time" => command(after(Options("-p", ""))?, false),
        "builtin" | "exec" | "nohup" => command(after(Options("", ""))?, false),
        "setsid" => command(after(Options("-f -w --fork --wait", ""))?, false),
        "nice" => command(after(Options("", "-n --adjustment"))?, false),
        "stdbuf" => command(
            after(Options("", "-i -o -e --input --output --error"))?,
            false,
        ),
        "timeout" => {
            let options = Options(
                "-v --foreground --preserve-status",
                "-s -k --signal --kill-after",
            );
            after(options)?
                .split_first()
                .filter(|(time, _)| !time.splits)
                .and_then(|(_, words)| command(words, false))
        }
        "env" => {
            let rest = after(Options("", "-u --unset"))?;
            let names: Vec<_> = rest
                .iter()
                .map_while(|word| Some(word.literal()?.split_once('=')?.0))
                .collect();
            let safe = !names.iter().any(|name| variables::steers(name));
            safe.then(|| {
                command(
                    rest.get(names.len()..)?,
                    !names.iter().all(|name| variables::is_harmless(name)),
                )
            })?
        }
        "xargs" => xargs(arguments),
        "find" => find(arguments),
        "bash" | "sh" | "dash" => shell(arguments),
        "export" | "local" | "declare" | "typeset" | "readonly" => {
            let name = |word: &Argument| {
                word.text
                    .split('=')
                    .next()
                    .map(str::to_owned)
                    .unwrap_or_default()
            };
            nothing_if(
                !arguments
                    .iter()
                    .any(|word| variables::steers(&name(word)) || word.text.contains('[')),
            )
            .filter(|_| {
                program == "export"
                    || arguments
                        .iter()
                        .all(|word| !word.variable && !word.text.contains('('))
            })
        }
        "read" => nothing_if(arguments.iter().all(|word| {
            word.literal()
                .is_some_and(|text| text == "-r" || !variables::steers(text))
        })),
        "wait" => nothing_if(
            arguments
                .iter()
                .all(|word| word.text == "$!" || !(word.wild || word.text.starts_with('-'))),
        ),
        "set" => nothing_if(
            arguments
                .iter()
                .all(|word| word.literal().is_some_and(is_plain_shell_option)),
        ),
        "printf" => nothing_if(
            arguments
                .first()
                .is_none_or(|format| !format.wild && !format.text.starts_with("-v")),
        ),
        "test" | "[" => nothing_if(!tests_a_variable(arguments)),
        "sort" => nothing_if(!read_only::may_have_option(
            arguments,
            "",
            "--compress-program",
        )),
        "rg" => nothing_if(!read_only::may_have_option(
            arguments,
            "z",
            "--pre --hostname-bin --search-zip",
        )),
        _ => Some(Vec::new()),
    }
}

/// The words after a wrapper's options. `None` at an option that is not known.
fn past_options(
    mut words: &[Argument],
    Options(alone, with_value): Options,
) -> Option<&[Argument]> {
    while let Some((first, rest)) = words.split_first() {
        let text = first.text.as_str();
        let joined = |option: &str| {
            text.strip_prefix(option)
                .is_some_and(|value| option.len() == 2 || value.starts_with('='))
        };
        words = match text {
            _ if first.wild => return None,
            "--" => return Some(rest),
            _ if !text.starts_with('-') || first.literal().is_none() => break,
            _ if listed(alone, text) => rest,
            _ if listed(with_value, text) => {
                rest.split_first().filter(|(value, _)| !value.splits)?.1
            }
            _ if with_value.split_ascii_whitespace().any(joined) => rest,
            _ => return None,
        };
    }
    Some(words)
}

fn xargs(arguments: &[Argument]) -> Option<Vec<Inner>> {
    let options = Options(
        "-0 -r -t -x --null --no-run-if-empty",
        "-I -n -L -P -d -s -a --max-args --max-procs --delimiter",
    );
    let command = past_options(arguments, options)?;
    let given = arguments.get(..arguments.len() - command.len())?;
    let mut placeholders = given.iter().enumerate().filter_map(|(position, word)| {
        match word.text.strip_prefix("-I")? {
            "" => Some(given.get(position + 1).and_then(Argument::literal)),
            joined => Some(Some(joined)),
        }
    });
    let span = arguments.last().map(|last| last.span).unwrap_or_default();
    let mut words = match (placeholders.next(), placeholders.next()) {
        (None, _) => command.to_vec(),
        (Some(placeholder), None) => filled_in(command, placeholder?, true),
        _ => return None,
    };
    if words.is_empty() {
        words.push(Argument {
            text: "echo".into(),
            span,
            ..Argument::default()
        });
    }
    // With -I nothing is appended, unless another option cancels it.
    if words.iter().all(|word| !word.variable)
        || given
            .iter()
            .filter(|word| word.text.starts_with('-'))
            .count()
            != 1
        || !given.iter().any(|word| word.text.starts_with("-I"))
    {
        words.push(Argument::unknown(span, true));
    }
    Some(vec![Inner::Command {
        words,
        altered: false,
    }])
}

/// `may_be_option` is false where the value is a path that starts with a folder.
fn filled_in(words: &[Argument], placeholder: &str, may_be_option: bool) -> Vec<Argument> {
    let fill = |word: &Argument| match word.text.find(placeholder) {
        Some(at) => {
            let wild = word.wild || word.text.starts_with('-') || (may_be_option && at == 0);
            Argument {
                variable: true,
                wild,
                splits: word.splits || !may_be_option,
                ..word.clone()
            }
        }
        None => word.clone(),
    };
    words.iter().map(fill).collect()
}

fn find(arguments: &[Argument]) -> Option<Vec<Inner>> {
    if arguments
        .iter()
        .any(|word| word.wild || word.text == "-files0-from")
    {
        return None;
    }
    let mut inner = Vec::new();
    for (position, word) in arguments.iter().enumerate() {
        if listed("-exec -execdir -ok -okdir", &word.text) {
            let rest = arguments.get(position + 1..)?;
            let after_placeholder = |at: usize| {
                at.checked_sub(1)
                    .and_then(|at| rest.get(at))
                    .is_some_and(|word| word.text == "{}")
            };
            let end = rest.iter().enumerate().position(|(at, word)| {
                word.text == ";" || (word.text == "+" && after_placeholder(at))
            })?;
            inner.push(Inner::Command {
                words: filled_in(
                    rest.get(..end).filter(|words| !words.is_empty())?,
                    "{}",
                    false,
                ),
                altered: false,
            });
        }
    }
    Some(inner)
}

/// Only `-c` with a literal script is followed.
fn shell(arguments: &[Argument]) -> Option<Vec<Inner>> {
    let [flags, script, ..] = arguments else {
        return None;
    };
    let letters = flags.literal()?.strip_prefix('-')?;
    let plain = letters.contains('c') && letters.chars().all(|letter| "ceux".contains(letter));
    (plain && !script.literal()?.starts_with(['-', '+']))
        .then(|| vec![Inner::Script(script.clone())])
}

fn is_plain_shell_option(word: &str) -> bool {
    let letters = word
        .strip_prefix(['-', '+'])
        .filter(|letters| !letters.is_empty());
    letters.is_some_and(|letters| letters.chars().all(|letter| "euxo".contains(letter)))
        || listed("pipefail errexit nounset", word)
}

/// `test -v 'a[$(…)]'` runs the command, and a variable may hold the `-v`.
fn tests_a_variable(arguments: &[Argument]) -> bool {
    let may_be_operator = |word: &Argument| word.wild || listed("-v -R", &word.text);
    let may_be_subscripted = |word: &Argument| word.literal().is_none_or(|text| text.contains('['));
    arguments.iter().any(|word| word.splits)
        || arguments
            .windows(2)
            .any(|pair| matches!(pair, [first, second] if may_be_operator(first) && may_be_subscripted(second)))
}
