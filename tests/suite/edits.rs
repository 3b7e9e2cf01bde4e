//! An edit changes its target and nothing else.

use paddock_tests::{
    assert_contains,
    model::{call, read},
    scene::Scene,
};
use serde_json::json;

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[tokio::test]
async fn line_ends_marks_encodings_and_modes_survive() {
    let bytes = |text: &str| text.as_bytes().to_vec();
    let cases = [
        (
            bytes("a\r\nb\r\nc\r\n"),
            "a\nb\n",
            "a\nnew\nb\n",
            bytes("a\r\nnew\r\nb\r\nc\r\n"),
        ),
        (bytes("a\r\nb\r\n"), "a", "x\ny", bytes("x\r\ny\r\nb\r\n")),
        (bytes("a\r\nb\r\n"), "\nb", "", bytes("a\r\n")),
        (bytes("a\nb\n"), "a\r\nb", "x\r\nb", bytes("x\nb\n")),
        (
            bytes("a\nb\r\nc\nd\r\ne"),
            "a\nb\nc\nd\n",
            "a\nb\nnew\nc\nd\n",
            bytes("a\nb\r\nnew\r\nc\nd\r\ne"),
        ),
        (
            bytes("\u{feff}한글\r\nb"),
            "한글",
            "漢字",
            bytes("\u{feff}漢字\r\nb"),
        ),
        (
            b"caf\xe9 \xff\nb\n".to_vec(),
            "caf",
            "th",
            b"th\xe9 \xff\nb\n".to_vec(),
        ),
        (
            [bytes("한글 "), b"\xff x".to_vec()].concat(),
            "x",
            "y",
            [bytes("한글 "), b"\xff y".to_vec()].concat(),
        ),
        (
            utf16("\u{feff}a\r\n한\r\n"),
            "a\n한",
            "b\n글",
            utf16("\u{feff}b\r\n글\r\n"),
        ),
    ];
    let edit = |name: &str, old: &str, new: &str| {
        call(
            "edit_file",
            json!({ "path": name, "old_str": old, "new_str": new }),
        )
    };
    let edits = cases
        .iter()
        .enumerate()
        .map(|(index, (_, old, new, _))| edit(&index.to_string(), old, new));
    let scene = Scene::new(edits.chain([edit("6", "b", "한"), read("8")])).await;
    cases
        .iter()
        .enumerate()
        .for_each(|(index, (before, ..))| scene.put(&index.to_string(), before));
    scene.shell("chmod 750 0");
    let run = scene.finish("balanced").await;
    scene.apply(&run).await;

    for (index, (.., after)) in cases.iter().enumerate() {
        let found = std::fs::read(scene.folder.join(index.to_string())).unwrap();
        assert_eq!(
            found.escape_ascii().to_string(),
            after.escape_ascii().to_string(),
            "case {index}"
        );
    }
    assert_eq!(scene.shell("stat -c %a 0; find . ! -uid $UID"), "750");
    assert_contains!(scene.model.results()[9], "Nothing changed", "not UTF-8");
    assert_eq!(scene.model.results()[10], "b\n글\n");
}
