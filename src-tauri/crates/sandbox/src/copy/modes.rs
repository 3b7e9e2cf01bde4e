//! Permission bits: which of the agent's changes to them count, and how two sides' changes join.

const GROUP: u32 = 0o070;
const OTHERS: u32 = 0o007;
const READ: u32 = 0o444;
const EXECUTE: u32 = 0o111;
const OWNER_EXECUTES: u32 = 0o100;

pub(super) fn is_executable(mode: u32) -> bool {
    mode & OWNER_EXECUTES != 0
}

/// As `chmod +x` or `chmod -x`, but only those who may read the file get to run it.
pub(super) fn with_executable(mode: u32, executable: bool) -> u32 {
    match (executable, is_executable(mode)) {
        (true, false) => mode | OWNER_EXECUTES | (mode & READ) >> 2,
        (false, true) => mode & !EXECUTE,
        _ => mode,
    }
}

/// The mode to deliver for a file that had `base`, and has `now` in the copy.
///
/// Programs that rewrite a file give it their default mode, which nobody chose. So only two changes
/// count: the executable bit, and closing the file to its group or to others.
pub(super) fn delivered(base: u32, now: u32) -> u32 {
    let mut mode = base;
    for class in [GROUP, OTHERS] {
        if base & class & READ != 0 && now & class & READ == 0 {
            mode &= !class;
        }
    }
    with_executable(mode, is_executable(now))
}

/// Makes the change from `from` to `to` in `onto`. Bits that it does not touch stay.
pub(super) fn merged(from: u32, to: u32, onto: u32) -> u32 {
    if onto == from {
        return to;
    }
    let closed = from & !to;
    let opened = to & !from & !EXECUTE;
    let mode = onto & !closed | opened;
    if is_executable(from) == is_executable(to) {
        mode
    } else {
        with_executable(mode, is_executable(to))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_closing_a_file_and_its_executable_bit_are_delivered() {
        for (base, now, wanted) in [
            (0o600, 0o644, 0o600),
            (0o664, 0o644, 0o664),
            (0o644, 0o666, 0o644),
            (0o644, 0o600, 0o600),
            (0o664, 0o640, 0o660),
            (0o600, 0o755, 0o700),
            (0o644, 0o755, 0o755),
            (0o744, 0o644, 0o644),
            (0o744, 0o755, 0o744),
        ] {
            assert_eq!(delivered(base, now), wanted, "{base:o} {now:o}");
        }
    }

    #[test]
    fn bits_that_a_change_does_not_touch_stay() {
        for (from, to, onto, wanted) in [
            (0o644, 0o644, 0o755, 0o755),
            (0o644, 0o744, 0o644, 0o744),
            (0o644, 0o755, 0o600, 0o700),
            (0o644, 0o600, 0o664, 0o620),
            (0o755, 0o644, 0o750, 0o640),
        ] {
            assert_eq!(merged(from, to, onto), wanted, "{from:o} {to:o} {onto:o}");
        }
    }
}
