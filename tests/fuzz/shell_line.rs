//! Any line has parts, whose marks lie within it, and no part that writes or is opaque is
//! read-only.
#![no_main]

mod seeds;

const LINES: [&str; 6] = [
    "git log --oneline | head -5 2>/dev/null && echo \"한글 $(ls `pwd`)\"",
    "for f in *.py; do sed -i 's/a/b/' \"$f\" > out; done",
    "cat <<EOF >> a\n${x:-y} $((1 + 2))\nEOF",
    "if [[ -v x && 1 -lt 2 ]]; then f() { env -C a A=b sh -c 'rm {a,b}'; }; fi",
    "case $1 in a|b) find . -exec xargs -0 grep $'\\x41' {} \\; ;; esac",
    "a=(1 2); diff <(sort a) <(timeout 5 cargo +stable test) &",
];

fn start() {
    seeds::sow(LINES.map(Into::into));
    // A panic of Bash's grammar, which is a library's, is caught and makes the line opaque.
    // Only one that escapes counts.
    drop(std::panic::take_hook());
}

libfuzzer_sys::fuzz_target!(init: start(), |bytes: &[u8]| {
    let line = String::from_utf8_lossy(bytes);
    let parts = paddock_policy::shell::parts(&line);
    assert!(!parts.is_empty());
    for part in parts {
        assert!(part.span.to <= line.chars().count(), "{part:?}");
        assert!(!(part.read_only && (part.writes || part.opaque)), "{part:?}");
    }
});
