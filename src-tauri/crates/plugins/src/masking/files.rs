//! The sandbox as the file tools see it: masked when read, and restored when written.
//!
//! Masking a tool's result is not enough. It may be a few lines from the middle of a key, a
//! question's diff goes into the log, and the model writes back what it has read.

use super::{LABEL, Masker};
use paddock_core::{
    encoding::Transcoder,
    prelude::*,
    sandbox::{Command, Finished, Match, Sandbox, SandboxError, Search, SearchScope},
};

pub struct MaskedSandbox {
    pub inner: Arc<dyn Sandbox>,
    pub masker: Masker,
    /// Whether policy keeps a file from the agent.
    /// Outside a copy such a file is there, and a search would find it.
    pub is_forbidden: Box<dyn Fn(&str) -> bool + Send + Sync>,
}

impl MaskedSandbox {
    /// A line of a private key can be told only from the lines around it.
    async fn masked_line(&self, found: &Match) -> String {
        let may_be_of_a_key = found
            .text
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '/')
            .any(|run| run.len() >= 40);
        if may_be_of_a_key
            && let Ok(Some(file)) = self.inner.read_file(&found.path).await
            && let file = paddock_core::encoding::decode(&file, None).text
            && file.contains("PRIVATE KEY")
            && let Some(line) = self
                .masker
                .mask(&file)
                .lines()
                .nth(found.line.saturating_sub(1) as usize)
        {
            return line.into();
        }
        self.masker.mask(&found.text)
    }
}

#[async_trait]
impl Sandbox for MaskedSandbox {
    async fn run(&self, command: Command<'_>) -> Result<Finished, SandboxError> {
        self.inner.run(command).await
    }

    async fn resolve(&self, path: &str) -> Result<String, SandboxError> {
        self.inner.resolve(path).await
    }

    async fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>, SandboxError> {
        Ok(self
            .inner
            .read_file(path)
            .await?
            .map(|content| self.as_shown(content)))
    }

    fn as_shown(&self, content: Vec<u8>) -> Vec<u8> {
        let (transcoder, mut bytes) = Transcoder::to_utf8(content);
        if !bytes.contains(&0) {
            bytes = self.masker.mask_bytes(&bytes, &mut |_, _| {});
        }
        transcoder.back(bytes)
    }

    async fn write_file(&self, path: &str, content: &[u8]) -> Result<(), SandboxError> {
        let (transcoder, text) = Transcoder::to_utf8(content.into());
        if !LABEL.is_match(&String::from_utf8_lossy(&text)) {
            return self.inner.write_file(path, content).await;
        }
        let old = self.inner.read_file(path).await?.unwrap_or_default();
        let why = "Nothing changed: the text holds the label of a masked value \
            that this file does not have. Move a file with mv.";
        let restored = self
            .masker
            .restore(&text, &Transcoder::to_utf8(old).1)
            .ok_or(SandboxError::Refused(why.into()))?;
        self.inner
            .write_file(path, &transcoder.back(restored))
            .await
    }

    async fn delete_file(&self, path: &str) -> Result<(), SandboxError> {
        self.inner.delete_file(path).await
    }

    async fn list(&self, scope: SearchScope<'_>) -> Result<Option<Vec<String>>, SandboxError> {
        self.inner.list(scope).await
    }

    async fn files(&self, scope: SearchScope<'_>) -> Result<Option<Vec<String>>, SandboxError> {
        self.inner.files(scope).await
    }

    async fn search(&self, search: Search<'_>) -> Result<Vec<Match>, SandboxError> {
        let mut matches = self.inner.search(search).await?;
        matches.retain(|found| !(self.is_forbidden)(&found.path));
        for found in &mut matches {
            found.text = self.masked_line(found).await;
        }
        Ok(matches)
    }
}
