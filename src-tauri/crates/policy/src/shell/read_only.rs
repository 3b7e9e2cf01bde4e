//! The commands that are known to change nothing.

use super::{
    verbs::Verb,
    words::{Argument, listed, made_of},
};

const WITH_ANY_ARGUMENTS: &str = "\
    cat ls pwd echo head tail wc grep egrep fgrep cut tr nl tac rev basename dirname realpath \
    readlink stat du df which type whoami id uname true false : cd cmp comm column paste seq \
    sleep md5sum sha1sum sha256sum sha512sum od hexdump strings jq printenv ps expr fold nproc \
    exit return break continue shift printf test [ read set wait rg";
/// What these run is judged as a part of its own.
const WRAPPERS: &str = "command builtin exec time nice stdbuf timeout env xargs bash sh dash";
const TOOLCHAINS: &str =
    "python python3 node npm git cargo rustc gcc g++ cc make pip pip3 java ruby perl";
const GIT_VERBS: &str = "\
    status log diff show blame ls-files ls-tree rev-parse rev-list grep shortlog describe \
    cat-file merge-base";
const GIT_LISTING_FLAGS: &str = "-a -r -v -vv -l --all --list --show-current";

pub(super) fn is_read_only(program: &str, verb: &Verb<'_>, arguments: &[Argument]) -> bool {
    let lacks = |letters, long| !may_have_option(arguments, letters, long);
    let asks_version = matches!(arguments, [only] if only.text == "--version");
    match program {
        _ if listed(WITH_ANY_ARGUMENTS, program) || listed(WRAPPERS, program) => true,
        _ if asks_version && listed(TOOLCHAINS, program) => true,
        "sort" => lacks("o", "--output"),
        "diff" => lacks("l", "--paginate"),
        "file" => lacks("CzZ", "--compile --uncompress"),
        "tree" => lacks("oR", ""),
        // An operand of digits sets the clock too.
        "date" => {
            lacks("s", "--set")
                && !arguments
                    .iter()
                    .any(|word| made_of(&word.text, "0123456789."))
        }
        // A second operand is its output.
        "uniq" => {
            let operands = arguments
                .iter()
                .skip_while(|word| word.is_option() && !listed("- --", &word.text));
            arguments.iter().all(|word| !word.splits && !word.wild) && operands.count() <= 1
        }
        "find" => !arguments
            .iter()
            .any(|word| listed("-delete -fprint -fprint0 -fprintf -fls", &word.text)),
        "sed" => sed_only_prints(arguments),
        "git" => git_only_reads(verb, arguments),
        "pip" | "pip3" => {
            listed("list show freeze", verb.name)
                && verb.rest.len() + 1 == arguments.len()
                && lacks("", "--log --python")
        }
        _ => false,
    }
}

/// Allows for joined letters (`-ro`), GNU's abbreviations (`--out`), and what a variable may hold.
pub(super) fn may_have_option(arguments: &[Argument], letters: &str, long_options: &str) -> bool {
    arguments.iter().any(|word| {
        let name = word.name();
        match name.strip_prefix("--") {
            _ if word.wild => true,
            Some("") => false,
            Some(_) => long_options
                .split_ascii_whitespace()
                .any(|option| option.starts_with(name)),
            None => word.is_option() && name.contains(|letter| letters.contains(letter)),
        }
    })
}

/// Only the form that reads lines by number, as in `sed -n 10,20p file`.
fn sed_only_prints(arguments: &[Argument]) -> bool {
    let [quiet, script, files @ ..] = arguments else {
        return false;
    };
    let prints = |script: &str| made_of(script, "0123456789,$;pq ");
    quiet.text == "-n"
        && script.literal().is_some_and(prints)
        && files.iter().all(|file| !file.wild && !file.is_option())
}

fn git_only_reads(verb: &Verb<'_>, arguments: &[Argument]) -> bool {
    let risky = "--output --ext-diff --textconv --filters --open-files-in-pager \
                 --show-signature --help --git-dir --paginate";
    let lists = listed("branch remote tag", verb.name)
        && verb
            .rest
            .iter()
            .all(|word| listed(GIT_LISTING_FLAGS, &word.text));
    (lists || listed(GIT_VERBS, verb.name)) && !may_have_option(arguments, "O", risky)
}
