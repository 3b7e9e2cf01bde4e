//! Shell lines, part by part.

use fastrand::Rng;
use paddock_policy::shell::{Part, parts};
use paddock_tests::{
    model::{bash, call, write},
    scene::Scene,
};
use serde_json::json;

fn programs(line: &str) -> String {
    let parts = parts(line);
    assert!(parts.iter().all(|part| !part.opaque), "{line} is opaque");
    parts
        .into_iter()
        .map(|part| part.program)
        .collect::<Vec<_>>()
        .join(" ")
}

fn marked(line: &str, part: &Part) -> String {
    line.chars()
        .take(part.span.to)
        .skip(part.span.from)
        .collect()
}

#[test]
fn every_command_in_a_line_is_found() {
    for (line, expected) in [
        ("a | b && c || d; e & f\ng", "a b c d e f g"),
        (
            "a $(b `c`) \"$(d)\" '$(no)' \\$no <(e) > >(f)",
            "c b d e f a",
        ),
        (
            "cat <<E\n$(a) `b`\nE\ncat <<'E'\n$(no)\nE\ncat <<< $(c)",
            "a b cat cat c cat",
        ),
        (
            "if a; then b; elif c; then d; else e; fi; while f; do g; done",
            "a b c d e f g",
        ),
        (
            "for x in $(a); do b \"$x\"; done; case $(c) in x) d;; esac; [[ -f $(e) ]]",
            "a b c d e",
        ),
        ("f() { a; }; f; (b); { c; }; x=$(d) e", "a b c d e"),
        ("false && rm() { :; }; rm x", "false : rm"),
        (
            "env -u X A=1 timeout -s KILL 5 nice -n 1 /usr/bin/a",
            "env timeout nice a",
        ),
        (
            "xargs -0 -n 1 a; xargs -I{} b {}; xargs",
            "xargs a xargs b xargs echo",
        ),
        (
            "find . -name '*.py' -exec a {} \\; -execdir b {} +",
            "find a b",
        ),
        (
            "bash -ec 'a | sh -c b'; command c; exec d",
            "bash a sh b command c exec d",
        ),
        ("r''m x; \"r\"m y; \\rm z; ./ls", "rm rm rm ./ls"),
        ("a \\\n  --flag # b", "a"),
    ] {
        assert_eq!(programs(line), expected, "{line}");
    }
}

#[test]
fn what_cannot_be_known_is_opaque() {
    let deep = format!("{}a{}", "$(".repeat(5_000), ")".repeat(5_000));
    for line in [
        "$x",
        "$(echo rm) x",
        "r? x",
        "{rm,x}",
        "$'\\x72m'",
        "eval ls",
        ". ./x",
        "sh x.sh",
        "echo ls | bash",
        "bash -c \"$x\"",
        "PATH=. ls",
        "PATH=.; ls",
        "export LD_PRELOAD=x",
        "for PATH in .; do ls; done",
        "read PATH",
        "echo {PATH}>/dev/null",
        "echo $((x))",
        "echo ${a[x]}",
        "echo ${x:y}",
        "echo ${!x}",
        "echo ${x@P}",
        "echo ${x:-$(a)}",
        "[[ x -eq 1 ]]",
        "a[x]=1",
        "printf -v 'a[$(b)]' x",
        "test -v 'a[$(b)]'",
        "trap a EXIT",
        "env -S 'a b'",
        "xargs -I X X",
        "xargs env",
        "find $x",
        "find . -exec {} \\;",
        "git -c alias.x=!a x",
        "git $x",
        "npm --unknown x publish",
        "sort --compress-program=a",
        "rg --pre a",
        "sudo ls",
        "echo 'open",
        "if",
        &deep,
    ] {
        let parts = parts(line);
        assert!(parts.iter().any(|part| part.opaque), "{line}: {parts:?}");
        assert!(
            parts.iter().all(|part| !(part.opaque && part.read_only)),
            "{line}"
        );
    }
}

#[test]
fn read_only_means_that_nothing_changes() {
    let reads = |line: &str| parts(line).iter().all(|part| part.read_only);
    for line in [
        "ls -la",
        "cd src && cat *.py | wc -l",
        "grep -rn 'a > b' . 2>/dev/null | head",
        "git -C x log --oneline 2>&1",
        "git branch -a",
        "sed -n 10,20p a.py",
        "find . -name '*.rs' | xargs grep -l x",
        "find src -type f -exec wc -l {} +",
        "sort -rn a | uniq -c",
        "LC_ALL=C sort src/*.txt",
        "echo \"${HOME:-x}\" $((1 + 2))",
        "[ -f \"$f\" ] && cat \"$f\"",
        "python3 --version",
        "# nothing",
    ] {
        assert!(reads(line), "{line}: {:?}", parts(line));
    }
    for line in [
        "ls > x",
        "ls >> x",
        "ls &> x",
        "ls >| x",
        "ls <> x",
        "ls >& x",
        "> x",
        "{ ls; } > x",
        "f() { ls; }; f > x",
        "cat <<E > x\na\nE",
        "sed -i s/a/b/ x",
        "sed -n '1e a' x",
        "sort -ro x y",
        "sort --out=x",
        "sort *",
        "uniq a b",
        "date 010100002030",
        "find . -delete",
        "tee x",
        "git commit",
        "git branch new",
        "git diff --output=x",
        "git --git-dir=x log",
        "X=1 git log",
        "awk 1 x",
        "./cat x",
        "find . | xargs sort",
        "python3 x.py",
    ] {
        assert!(!reads(line), "{line}");
    }
}

#[test]
fn a_part_has_its_facts_and_its_place() {
    let line = "echo 한글 && git -C '가 나' log -n 1 $(touch x) > out";
    let found = parts(line);
    assert_eq!(
        found
            .iter()
            .map(|part| marked(line, part))
            .collect::<Vec<_>>(),
        [
            "echo 한글",
            "touch x",
            "git -C '가 나' log -n 1 $(touch x) > out"
        ]
    );
    assert_eq!(
        json!(found[2]),
        json!({
            "program": "git",
            "verb": "log",
            "args": ["-C", "가 나", "log", "-n", "1", "$(touch x)"],
            "text": "git -C '가 나' log -n 1 $(touch x)",
            "read_only": false,
            "writes": true,
            "opaque": false,
        })
    );
    assert_eq!(
        [
            "cargo +nightly --color always test",
            "rm build",
            "git --version"
        ]
        .map(|line| parts(line).remove(0).verb),
        ["test", "", ""]
    );
}

#[tokio::test]
async fn files_that_pass_for_a_repository_make_no_read_only_command_run_a_program() {
    let config = "[core]\nrepositoryformatversion = 0\nbare = false\n\
                  worktree = /workspace\nfsmonitor = touch /workspace/ran\n";
    let files = [
        ("x/HEAD", "ref: refs/heads/main\n"),
        ("x/objects/a", ""),
        ("x/refs/a", ""),
        ("x/config", config),
    ];
    let scene = Scene::new(
        files
            .map(|(path, text)| write(path, text))
            .into_iter()
            .chain([bash("git -C x status")]),
    )
    .await;
    let run = scene.finish("balanced").await;

    paddock_tests::assert_contains!(scene.model.results()[4], "cannot use bare repository");
    assert_eq!(scene.copied_file(&run, "ran"), None);
}

/// `@` is filled with another line, `%` with a program.
const SHAPES: &[&str] = &[
    "%",
    "% x y",
    "@; @",
    "@ && @",
    "@ || @",
    "@ | @",
    "@ & wait",
    "@\n@",
    "( @ )",
    "{ @; }",
    "! @",
    "time @",
    "echo $( @ )",
    "echo \"a$( @ )\"",
    "echo `%`",
    "echo \"`%`\"",
    "echo '$(%)'",
    "cat <( @ )",
    ": > >( @ )",
    "cat <<E\n$(%) `%`\nE\n:",
    "cat <<'E'\n$(%)\nE\n%",
    "cat <<-E\n\t$(%)\n\tE\n%",
    "cat <<E; %\n\"$(%)\" '$(%)'\nE\n:",
    "cat <<< \"$( @ )\"",
    "x=$( @ )",
    "x=$(%) %",
    "x=(a $(%))",
    "export x=$(%)",
    ": < /dev/null$(%)",
    "if @; then @; else @; fi",
    "for x in a $(%); do @; done",
    "until @; do break; done",
    "case $(%) in *) @;; esac",
    "case a in $(%)) :;; esac",
    "[[ -n $(%) && a == $(%) ]]",
    "f() { @; }; f",
    "function g { @; }; g",
    "false && p1() { :; }; p1",
    "(p2() { :; }); p2",
    "p3() { :; }; command p3; env p3",
    "env A=1 %",
    "env -u A -- %",
    "timeout 5 %",
    "timeout -k 1 5 env %",
    "nice -n 1 %",
    "command %",
    "(exec %)",
    "echo a | xargs %",
    "echo a | xargs -I{} % {}",
    "echo p1 | xargs -n 1 env",
    "echo p2 | xargs -I X X",
    "find . -maxdepth 0 -exec % {} \\; -exec % {} +",
    "bash -c '%; %'",
    "sh -c \"%\" %",
    "x=%; $x",
    "eval %",
    "echo % | sh",
    "trap % EXIT",
    "echo ${x:-$(%)}",
    "echo \"${x:-`%`}\"",
    "echo ${x/a/$(%)}",
    "echo $(( $(%) + 1 ))",
    "x='a[$(%)]'; echo $((x))",
    "x='a[$(%)]'; [[ x -eq 1 ]]",
    "x='a[$(%)]'; echo ${!x} ${y[x]} ${x:x}",
    "x='$(%)'; echo ${x@P}",
    "printf -v 'a[$(%)]' x",
    "test -v 'a[$(%)]'",
    "x=-v; [ \"$x\" 'a[$(%)]' ]",
    "OPTIND='a[$(%)]'",
    "echo $[ $(%) ]",
    "% # %",
    "echo a#$(%)",
    "p\\1",
    "'p'\"2\"",
    "{p1,x}",
    "p\\\n3",
    "echo a >&'$(%)'",
    "coproc %",
    "declare -i x='a[$(%)]'",
];
const NOISE: &[&str] = &[
    "'", "\"", "\\", "\\\n", "`", "#", " ", "\n", ";", "$", "(", ")", "{", "}", "<", "&", "=",
    "\t", "\r", "!", "$'",
];

fn generate(random: &mut Rng, depth: u32) -> String {
    let shape = if depth == 0 {
        "%"
    } else {
        random.choice(SHAPES).unwrap()
    };
    let mut fill = |(at, character): (usize, char)| match character {
        '@' if !shape[at..].starts_with("@P") => generate(random, depth - 1),
        '%' => format!("p{}", random.u8(..6)),
        other => other.to_string(),
    };
    shape.char_indices().map(&mut fill).collect()
}

#[tokio::test]
async fn no_program_runs_without_being_judged_unless_its_line_is_opaque() {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let seed = number("PADDOCK_TEST_SEED", 1);
    let count = number("PADDOCK_TEST_LINES", 1_500);
    let mut random = Rng::with_seed(seed);
    let mut line = |_| {
        let depth = random.u32(1..4);
        let mut line = generate(&mut random, depth);
        for _ in 0..random.choice([0, 0, 1, 1, 2]).unwrap() {
            line.insert_str(random.usize(..=line.len()), random.choice(NOISE).unwrap());
        }
        line
    };
    let judged = (0..count).map(&mut line).map(|line| (parts(&line), line));
    let known: Vec<_> = judged
        .filter(|(parts, _)| parts.iter().all(|part| !part.opaque))
        .collect();

    // The only programs on the path are stand-ins that write down their name.
    let driver = r#"
        mkdir bin scratch ran
        for name in p0 p1 p2 p3 p4 p5 cat env timeout nice xargs find bash sh echo; do
          real=$(type -P $name || echo /bin/true)
          printf '#!/bin/dash\necho %s >> "$LOG"\nexec %s "$@"\n' $name $real > bin/$name
        done
        chmod +x bin/*; cd scratch
        for line in ../lines/*; do
          LOG=/workspace/ran/${line##*/} PATH=/workspace/bin \
            /usr/bin/timeout -s KILL 2 /bin/bash $line >/dev/null 2>&1
        done"#;
    let scene = Scene::new([call(
        "sandbox_bash",
        json!({ "command": driver, "timeout": 900 }),
    )])
    .await;
    known
        .iter()
        .enumerate()
        .for_each(|(index, (_, line))| scene.put(&format!("lines/{index}"), format!("{line}\n")));
    let invocation = scene.start("autonomous").await;
    let run = invocation.run.clone();
    invocation.ending().await;

    let mut active = 0;
    let mut missed = Vec::new();
    for (index, (parts, line)) in known.iter().enumerate() {
        let ran = scene
            .copied_file(&run, &format!("ran/{index}"))
            .unwrap_or_default();
        active += u64::from(!ran.is_empty());
        missed.extend(
            ran.lines()
                .find(|name| parts.iter().all(|part| part.program != *name))
                .map(|name| format!("{name} in {line:?}")),
        );
    }
    println!(
        "seed {seed}: {count} lines, {} not opaque, {active} ran a program",
        known.len()
    );
    assert_eq!(missed, [""; 0], "seed {seed}");
    assert!(
        active > count / 4,
        "only {active} of {count} lines ran a program"
    );
}
