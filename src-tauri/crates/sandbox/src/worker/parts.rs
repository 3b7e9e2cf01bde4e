//! From the notes that `trace.sh` takes to the status of each command of a line.
//!
//! A note holds a command that is about to run, and the statuses of the pipeline before it.

use paddock_core::line_part::LinePart;
use std::collections::HashMap;

pub(super) const TRACE: &str = include_str!("trace.sh");
/// Prints a call's notes, and removes them.
pub(super) const TAKE_NOTES: &str =
    r#"cd "${0%/*}" && head -c 4000000 "notes.$1"; rm -f "notes.$1""#;

const MOST_PARTS: usize = 50;
/// Bash announces these too, but the status that follows is not theirs.
const KEYWORDS: [&str; 7] = ["for", "case", "select", "eval", "[[", "((", "read"];

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Alone,
    First,
    Middle,
    Last,
}

#[derive(Clone, Copy)]
struct Command<'a> {
    position: Position,
    text: &'a str,
}

struct Note<'a> {
    id: &'a str,
    previous: &'a str,
    command: Command<'a>,
    /// `$?`, and then PIPESTATUS.
    statuses: Vec<i32>,
}

impl<'a> Note<'a> {
    fn read(record: &'a str) -> Option<Self> {
        let (fields, text) = record.split_once('\t')?;
        let mut fields = fields.split(' ');
        let [id, previous, pipes] = [fields.next()?, fields.next()?, fields.next()?];
        let position = match pipes {
            "0" => Position::Alone,
            "1" => Position::Last,
            "2" => Position::First,
            _ => Position::Middle,
        };
        let statuses = fields.map(str::parse).collect::<Result<_, _>>().ok()?;
        Some(Self {
            id,
            previous,
            command: Command { position, text },
            statuses,
        })
    }

    fn starts_subshell(&self) -> bool {
        self.id.split('.').next() != self.previous.split('.').next()
    }

    fn continues_pipeline(&self) -> bool {
        matches!(self.command.position, Position::Middle | Position::Last)
    }
}

struct Reader<'a> {
    line: &'a str,
    output: &'a str,
    /// The pipelines whose statuses have yet to come, by the id of their latest note.
    open: HashMap<&'a str, Vec<Command<'a>>>,
    latest: &'a str,
    parts: Vec<LinePart>,
}

/// In the order in which they ran, each outcome once. The agent can write to the notes, so no text
/// is taken from them that is not in the line.
pub(super) fn read(notes: &str, line: &str, output: &str) -> Vec<LinePart> {
    let line: String = line.split_whitespace().collect();
    let mut reader = Reader {
        line: &line,
        output,
        open: HashMap::new(),
        latest: "",
        parts: Vec::new(),
    };
    for note in notes.split('\0').filter_map(Note::read) {
        reader.take(&note);
    }
    reader.parts
}

impl<'a> Reader<'a> {
    fn take(&mut self, note: &Note<'a>) {
        let before = self
            .open
            .get(note.previous)
            .and_then(|commands| commands.last());
        let is_unfinished = before
            .is_some_and(|command| matches!(command.position, Position::First | Position::Middle));
        let has_substitution = before.is_some_and(|command| {
            ["$(", "`", "<(", ">("]
                .iter()
                .any(|sign| command.text.contains(sign))
        });
        let mut pipeline = Vec::new();
        if note.starts_subshell() && (is_unfinished || has_substitution) {
            // The subshell is a piece of what came before, which has no status yet.
        } else if let Some(earlier) = self.open.remove(note.previous) {
            if is_unfinished && note.continues_pipeline() {
                pipeline = earlier;
            } else {
                self.close(&earlier, &note.statuses);
            }
        } else if !note.starts_subshell() && !note.continues_pipeline() {
            self.close_subshell(&note.statuses);
        }
        pipeline.push(note.command);
        self.open.insert(note.id, pipeline);
        self.latest = note.id;
    }

    /// A subshell's status is that of its last command.
    fn close_subshell(&mut self, statuses: &[i32]) {
        if statuses.len() > 2 {
            self.close(&[], statuses);
        } else if let Some(last) = self.open.remove(self.latest) {
            self.close(&last, statuses);
        }
    }

    fn close(&mut self, commands: &[Command<'_>], statuses: &[i32]) {
        let Some((&whole, each)) = statuses.split_first() else {
            return;
        };
        if let [
            Command {
                position: Position::Alone,
                text,
            },
        ] = commands
        {
            // After `!` or `&`, only `$?` is right.
            let status = each.last().filter(|_| whole != 0).copied().unwrap_or(0);
            if let Some(name) = self.name(text) {
                self.add(LinePart::new(name, status));
            }
            return;
        }
        let mut named = Vec::new();
        for (index, &status) in each.iter().enumerate() {
            // A group, a loop or a subshell in a pipeline leaves no note.
            let command = match index {
                _ if commands.len() == each.len() => commands.get(index),
                0 => commands
                    .first()
                    .filter(|command| command.position == Position::First),
                _ if index + 1 == each.len() => commands
                    .last()
                    .filter(|command| command.position == Position::Last),
                _ => None,
            };
            let name = command.and_then(|command| self.name(command.text));
            named.push((
                name.unwrap_or_else(|| format!("part {} of a pipeline", index + 1)),
                status,
            ));
        }
        for part in LinePart::of_pipeline(named, self.output) {
            self.add(part);
        }
    }

    /// Bash respells a command, so this is as many of its words as the line has too.
    fn name(&self, text: &str) -> Option<String> {
        let mut words = Vec::new();
        for word in text.lines().next()?.split_whitespace() {
            if !self.line.contains(&(words.concat() + word)) {
                break;
            }
            words.push(word);
        }
        let first = words.first()?;
        let is_keyword = KEYWORDS.contains(first) || first.starts_with("((");
        (!is_keyword).then(|| words.join(" "))
    }

    /// Past the limit, the oldest that did not fail makes room.
    fn add(&mut self, part: LinePart) {
        self.parts.retain(|earlier| *earlier != part);
        self.parts.push(part);
        if self.parts.len() > MOST_PARTS {
            let oldest = self.parts.iter().position(|part| !part.failed);
            self.parts.remove(oldest.unwrap_or(0));
        }
    }
}
