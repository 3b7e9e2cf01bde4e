//! Turning a command's bytes into text of bounded size.

/// A line that is redrawn more often than this is a progress bar.
const KEPT_FRAMES: usize = 8;

/// Keeps the start and the end of the output, and never splits a character.
#[derive(Default)]
pub(crate) struct CappedText {
    half: usize,
    head: String,
    tail: String,
    dropped: usize,
    /// The start of a character whose end has not arrived.
    partial: Vec<u8>,
    /// How often the current line has been drawn anew, after a carriage return.
    frames: usize,
    after_return: bool,
    /// The latest frame of a progress bar, until its line ends.
    frame: String,
}

impl CappedText {
    pub fn new(cap: usize) -> Self {
        Self {
            half: cap / 2,
            ..Self::default()
        }
    }

    /// Returns the text that these bytes complete.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        self.partial.extend_from_slice(bytes);
        let last_chunk = self.partial.utf8_chunks().last();
        let complete = self.partial.len() - last_chunk.map_or(0, |chunk| chunk.invalid().len());
        let rest = self.partial.split_off(complete);
        let text = String::from_utf8_lossy(&self.partial).into_owned();
        self.partial = rest;
        for piece in text.split_inclusive(['\r', '\n']) {
            self.draw(piece);
        }
        text
    }

    /// Takes text that has no line break but at its end.
    fn draw(&mut self, piece: &str) {
        if self.after_return && !piece.starts_with(['\r', '\n']) {
            self.frames += 1;
            self.frame.clear();
        }
        self.after_return = piece.ends_with('\r');
        if self.frames < KEPT_FRAMES {
            self.keep(piece);
        } else {
            self.frame.push_str(piece);
        }
        if piece.ends_with('\n') || self.frame.len() > self.half {
            self.end_line();
        }
    }

    fn end_line(&mut self) {
        if let skipped @ 1.. = std::mem::take(&mut self.frames).saturating_sub(KEPT_FRAMES) {
            self.keep(&format!("[{skipped} overwritten lines left out]\r"));
        }
        let frame = std::mem::take(&mut self.frame);
        self.keep(&frame);
    }

    fn keep(&mut self, text: &str) {
        let room = if self.tail.is_empty() && self.dropped == 0 {
            self.half - self.head.len()
        } else {
            0
        };
        let (for_head, for_tail) = text.split_at(text.floor_char_boundary(room));
        self.head.push_str(for_head);
        self.tail.push_str(for_tail);
        let excess = self.tail.len().saturating_sub(self.half);
        let excess = self.tail.ceil_char_boundary(excess);
        self.tail.drain(..excess);
        self.dropped += excess;
    }

    pub fn finish(mut self) -> String {
        self.end_line();
        let rest = std::mem::take(&mut self.partial);
        self.keep(&String::from_utf8_lossy(&rest));
        match self.dropped {
            0 => self.head + &self.tail,
            dropped => format!(
                "{}\n[{dropped} bytes of output left out]\n{}",
                self.head, self.tail
            ),
        }
    }
}
