//! The few files that the sequences play with, and what the user and the agent do to them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// `a` and `dir` are each a file at some times, and a folder at others.
pub const PATHS: [&str; 7] = ["a", "b", "c", "dir/d", "dir/e", "a/inner", "dir"];
/// A file has this many lines that get edited, far enough apart to merge.
const SLOTS: usize = 3;
const LINES_IN_A_SLOT: usize = 5;
const LINK: u32 = 0;

#[derive(Debug, Clone, PartialEq)]
pub struct File {
    /// Of a link, its target.
    pub text: String,
    mode: u32,
}

pub type Files = BTreeMap<&'static str, File>;
/// Each line that is written is unique, such as `user 0003` or `agent 0007`.
/// Padding starts with `#`.
pub type Lines = BTreeSet<String>;

fn mode_of(_file: &fs::Metadata) -> u32 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(_file);
    #[cfg(windows)]
    0o644
}

pub fn read(folder: &Path) -> Files {
    let read_one = |path: &'static str| {
        let place = folder.join(path);
        let file = match fs::read_link(&place) {
            Ok(target) => File {
                text: target.display().to_string(),
                mode: LINK,
            },
            Err(_) => File {
                text: fs::read_to_string(&place).ok()?,
                mode: mode_of(&place.metadata().ok()?),
            },
        };
        Some((path, file))
    };
    PATHS.into_iter().filter_map(read_one).collect()
}

pub fn lines<'a>(files: impl IntoIterator<Item = &'a File>) -> Lines {
    files
        .into_iter()
        .flat_map(|file| file.text.lines())
        .filter(|line| !line.starts_with('#'))
        .map(Into::into)
        .collect()
}

/// What each slot holds, by the padding that follows it.
pub fn slots(files: &Files) -> BTreeMap<String, String> {
    let of_file = |file: &File| {
        let lines: Vec<_> = file.text.lines().map(String::from).collect();
        lines
            .chunks_exact(LINES_IN_A_SLOT)
            .map(|slot| (slot[1].clone(), slot[0].clone()))
            .collect::<Vec<_>>()
    };
    files.values().flat_map(of_file).collect()
}

pub struct Hand {
    pub random: fastrand::Rng,
    pub count: usize,
}

impl Hand {
    pub fn line(&mut self, author: &str) -> String {
        self.count += 1;
        format!("{author} {:04}", self.count)
    }

    pub fn create(&mut self, folder: &Path, path: &str, author: &str) {
        let line = |number| {
            self.line(if number % LINES_IN_A_SLOT == 0 {
                author
            } else {
                "#"
            }) + "\n"
        };
        let text: String = (0..SLOTS * LINES_IN_A_SLOT).map(line).collect();
        fs::write(clear(folder, path), text).unwrap();
    }

    /// Changes one file at random, and says how.
    pub fn edit(&mut self, folder: &Path, author: &str) -> String {
        let files = read(folder);
        let [path, other] = [(); 2].map(|()| self.random.choice(PATHS).unwrap());
        let place = folder.join(path);
        let what = match (files.get(path), self.random.u8(..12)) {
            (None, _) => {
                self.create(folder, path, author);
                "creates".into()
            }
            (_, 0) => fs::remove_file(place).map(|()| "deletes".into()).unwrap(),
            (Some(file), 1 | 2)
                if author == "agent" && file.mode != LINK && !files.contains_key(other) =>
            {
                let aside = folder.join("aside");
                fs::rename(place, &aside).unwrap();
                fs::rename(aside, clear(folder, other))
                    .map(|()| format!("moves to {other}:"))
                    .unwrap()
            }
            #[cfg(unix)]
            (Some(file), choice) if file.mode == LINK || choice == 3 => {
                std::os::unix::fs::symlink(self.line(author), clear(folder, path))
                    .map(|()| "makes a link of".into())
                    .unwrap()
            }
            #[cfg(unix)]
            (_, 4) => {
                let mode = self.random.choice([0o600, 0o644, 0o755]).unwrap();
                fs::set_permissions(place, std::os::unix::fs::PermissionsExt::from_mode(mode))
                    .map(|()| format!("gives {mode:o} to"))
                    .unwrap()
            }
            (Some(file), _) => {
                let slot = self.random.usize(..SLOTS);
                let mut text: Vec<_> = file.text.lines().map(String::from).collect();
                text[slot * LINES_IN_A_SLOT] = self.line(author);
                fs::write(place, text.join("\n") + "\n")
                    .map(|()| format!("edits slot {slot} of"))
                    .unwrap()
            }
        };
        format!("the {author} {what} {path}")
    }
}

/// Removes whatever is in the way of a new file, and returns its place.
fn clear(folder: &Path, path: &str) -> std::path::PathBuf {
    let place = folder.join(path);
    let parent = place.parent().unwrap();
    let _ = fs::remove_file(parent);
    fs::create_dir_all(parent).unwrap();
    let _ = fs::remove_file(&place).or_else(|_| fs::remove_dir_all(&place));
    place
}
