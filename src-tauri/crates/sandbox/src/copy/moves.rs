//! Finding where the content of a file has gone, so that a move is never applied by half.

use super::{
    comparison::{Change, Comparison},
    review::FileChange,
    tree::{self, Found, bytes_of, name_of},
};
use cap_fs_ext::DirExt;
use paddock_core::approval::ChangeKind;
use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, RandomState},
    io,
};

/// A line that more deleted files have than this is boilerplate, and tells nothing.
const MOST_SHARERS: usize = 8;
const LEAST_SHARED_PERCENT: usize = 50;
/// Above any share of lines.
const IDENTICAL: usize = 101;

/// Of two destinations the greater wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Destination {
    is_reviewed: bool,
    likeness: usize,
    has_same_name: bool,
    path: String,
}

struct Source {
    path: String,
    hash: u64,
    telling_lines: usize,
    best: Option<Destination>,
}

/// The files that have lost their content, indexed by their content and by their lines.
#[derive(Default)]
struct Sources {
    hasher: RandomState,
    all: Vec<Source>,
    by_content: HashMap<u64, Vec<usize>>,
    by_line: HashMap<u64, Vec<usize>>,
    sizes: HashSet<u64>,
    names: HashSet<String>,
}

impl Sources {
    fn lines(&self, bytes: &[u8]) -> HashSet<u64> {
        let lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        lines
            .filter(|line| line.iter().any(|byte| !byte.is_ascii_punctuation()))
            .map(|line| self.hasher.hash_one(line))
            .collect()
    }

    /// Whether `new` is another file under the old name, rather than an edit.
    fn replaces(&self, old: &[u8], new: &[u8]) -> bool {
        let old_lines = self.lines(old);
        let new_lines = self.lines(new);
        old_lines.intersection(&new_lines).count() * 100 < old_lines.len() * LEAST_SHARED_PERCENT
    }

    fn add(&mut self, path: &str, bytes: &[u8]) {
        let lines = self.lines(bytes);
        let hash = self.hasher.hash_one(bytes);
        let number = self.all.len();
        self.all.push(Source {
            path: path.into(),
            hash,
            telling_lines: lines.len(),
            best: None,
        });
        self.by_content.entry(hash).or_default().push(number);
        for line in lines {
            self.by_line.entry(line).or_default().push(number);
        }
        self.sizes.insert(bytes.len() as u64);
        self.names.insert(name_of(path).into());
    }

    /// Makes `path` the destination of each source that has no better one.
    fn offer(&mut self, path: &str, bytes: &[u8], is_reviewed: bool) {
        let hash = self.hasher.hash_one(bytes);
        let identical = self.by_content.get(&hash).into_iter().flatten();
        let mut shared_lines: HashMap<usize, usize> =
            identical.map(|&number| (number, 0)).collect();
        for line in self.lines(bytes) {
            if let Some(sharers) = self.by_line.get(&line)
                && sharers.len() <= MOST_SHARERS
            {
                for &number in sharers {
                    *shared_lines.entry(number).or_default() += 1;
                }
            }
        }
        for (number, shared) in shared_lines {
            let Some(source) = self.all.get_mut(number) else {
                continue;
            };
            let likeness = if source.hash == hash {
                IDENTICAL
            } else {
                shared * 100 / source.telling_lines
            };
            let destination = Some(Destination {
                is_reviewed,
                likeness,
                has_same_name: name_of(path) == name_of(&source.path),
                path: path.into(),
            });
            if likeness >= LEAST_SHARED_PERCENT && path != source.path && source.best < destination
            {
                source.best = destination;
            }
        }
    }
}

/// Whether the file was deleted, or replaced outright.
pub(super) fn loses_its_content(Change { base, new, .. }: &Change) -> bool {
    match (base, new) {
        (None, _) => false,
        (_, None) => true,
        (Some(base), Some(new)) => Sources::default().replaces(&base.bytes, &new.bytes),
    }
}

impl Comparison<'_> {
    /// Sets `moved_to` on the files that have `lost` their content.
    pub fn find_moves(
        &self,
        files: &mut [FileChange],
        lost: &HashSet<String>,
        ignored: &[String],
    ) -> io::Result<()> {
        let mut sources = Sources::default();
        let mut replaced = HashSet::new();
        for file in files.iter().filter(|file| lost.contains(&file.path)) {
            if file.change == ChangeKind::Modified {
                replaced.insert(file.path.clone());
            }
            let base = self.base(&file.path)?;
            if !bytes_of(&base).is_empty() {
                sources.add(&file.path, bytes_of(&base));
            }
        }
        if sources.all.is_empty() {
            return Ok(());
        }

        for FileChange { path, change, .. } in files.iter() {
            if *change != ChangeKind::Deleted
                && let Ok(Some(new)) = self.in_copy(path)
            {
                let is_new = *change == ChangeKind::Added || replaced.contains(path);
                let hash = sources.hasher.hash_one(new.bytes.as_slice());
                if is_new || sources.by_content.contains_key(&hash) {
                    sources.offer(path, &new.bytes, true);
                }
            }
        }
        for path in ignored {
            self.offer_ignored(path, &mut sources);
        }
        let mut found = HashMap::new();
        for source in sources.all {
            // What is ignored and like a file that was rewritten is a backup or a build's output.
            if let Some(best) = source.best
                && (best.is_reviewed || !replaced.contains(&source.path))
            {
                found.insert(source.path, best.path);
            }
        }
        for file in files {
            file.moved_to = found.remove(&file.path);
        }
        Ok(())
    }

    /// An ignored folder can be huge, so only files with a deleted one's size or name are read.
    fn offer_ignored(&self, ignored: &str, sources: &mut Sources) {
        let mut candidates = Vec::new();
        if let Some(folder) = ignored.strip_suffix('/') {
            let Ok(folder) = self.files.open_dir_nofollow(folder) else {
                return;
            };
            let _ = tree::walk(&folder, &mut |path, found| {
                if let Found::Leaf(metadata) = found
                    && (sources.sizes.contains(&metadata.len())
                        || sources.names.contains(name_of(path)))
                {
                    candidates.push(format!("{ignored}{path}"));
                }
                Ok(true)
            });
        } else {
            candidates.push(ignored.to_owned());
        }
        for path in candidates {
            if let Ok(Some(content)) = tree::look(&self.files, &path) {
                sources.offer(&path, &content.bytes, false);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_found_where_most_of_its_lines_are() {
        let destination = |offers: &[(&str, &str, bool)]| {
            let mut sources = Sources::default();
            sources.add("old/a.py", b"one\ntwo\n}\nthree\nfour\n");
            for (path, text, is_reviewed) in offers {
                sources.offer(path, text.as_bytes(), *is_reviewed);
            }
            sources.all.remove(0).best.map(|best| best.path)
        };
        let whole = "one\ntwo\n}\nthree\nfour\n";
        assert_eq!(
            destination(&[("b", "  one\n2\nthree\nfour\n", true)]).unwrap(),
            "b"
        );
        assert_eq!(destination(&[("b", "one\n}\nother\n", true)]), None);
        assert_eq!(
            destination(&[("new/a.py", whole, true), ("z", whole, true)]).unwrap(),
            "new/a.py"
        );
        assert_eq!(
            destination(&[("build/a.py", whole, false), ("b", "one\ntwo\n", true)]).unwrap(),
            "b"
        );
    }
}
