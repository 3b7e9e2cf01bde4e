//! The reader of exports accepts the one that was made, and nothing that differs from it.
#![no_main]

mod seeds;

use std::sync::LazyLock;

/// The export that a release wrote.
static VALID: LazyLock<String> = LazyLock::new(|| {
    paddock_tests::shell(
        &paddock_tests::repository(),
        "tar xzOf tests/fixtures/schema-4-full.tar.gz export.jsonl",
    )
});

libfuzzer_sys::fuzz_target!(init: seeds::sow([VALID.clone().into()]), |bytes: &[u8]| {
    if let Ok(verified) = paddock_engine::history::verify(bytes) {
        assert_eq!(verified.hash, paddock_engine::history::verify(VALID.as_bytes()).unwrap().hash);
    }
});
