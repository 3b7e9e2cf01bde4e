//! Valid inputs for the fuzzer to start from.

/// Writes them into the corpus, which is the last folder on libFuzzer's command line.
pub fn sow(seeds: impl IntoIterator<Item = Vec<u8>>) {
    let arguments = std::env::args_os().map(std::path::PathBuf::from);
    let Some(corpus) = arguments.rev().find(|path| path.is_dir()) else {
        return;
    };
    for (number, seed) in seeds.into_iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}
