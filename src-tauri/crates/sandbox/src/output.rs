//! Turning a command's bytes into text of bounded size.

/// Keeps the start and the end of the output, and never splits a character.
#[derive(Default)]
pub(crate) struct CappedText {
    half: usize,
    head: String,
    tail: String,
    dropped: usize,
    /// The start of a character whose end has not arrived.
    partial: Vec<u8>,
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
        self.keep(&text);
        text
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
