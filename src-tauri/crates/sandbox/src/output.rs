//! Turning a command's bytes into text of bounded size.

/// Keeps the start and the end of the output, and never splits a character.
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
            head: String::new(),
            tail: String::new(),
            dropped: 0,
            partial: Vec::new(),
        }
    }

    /// Returns the text that these bytes complete.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        self.partial.extend_from_slice(bytes);
        let unfinished = self
            .partial
            .utf8_chunks()
            .last()
            .map_or(0, |chunk| chunk.invalid().len());
        let rest = self.partial.split_off(self.partial.len() - unfinished);
        let text =
            String::from_utf8_lossy(&std::mem::replace(&mut self.partial, rest)).into_owned();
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
        let excess = self
            .tail
            .ceil_char_boundary(self.tail.len().saturating_sub(self.half));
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
