//! What setting a variable can do to the commands after it.

use super::words::listed;

/// Names that decide which program runs, or that Bash evaluates as code.
const STEERING: &str = "\
    PATH ENV IFS HOME SHELL SHELLOPTS CDPATH GLOBIGNORE EXECIGNORE PROMPT_COMMAND PS0 PS1 PS2 PS4 \
    PAGER MANPAGER EDITOR VISUAL RANDOM SRANDOM SECONDS LINENO OPTIND HISTCMD MAILCHECK \
    POSIXLY_CORRECT XDG_CONFIG_HOME GCONV_PATH RIPGREP_CONFIG_PATH";
const STEERING_PREFIXES: [&str; 5] = ["BASH", "LD_", "DYLD_", "GIT_", "LESS"];
const HARMLESS: &str = "LANG LANGUAGE TZ TERM COLUMNS NO_COLOR CI";

pub(super) fn after_name(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_')
}

pub(super) fn is_name(text: &str) -> bool {
    after_name(text).is_empty() && text.starts_with(|c: char| !c.is_ascii_digit())
}

/// Anything but a plain name counts too, since Bash evaluates an array's subscript.
pub(super) fn steers(name: &str) -> bool {
    !is_name(name)
        || listed(STEERING, name)
        || STEERING_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix))
}

/// Whether a program that only reads still does so with this in its environment.
pub(super) fn is_harmless(name: &str) -> bool {
    name.starts_with("LC_") || listed(HARMLESS, name)
}
