//! Files that go with a task or a message. Text joins the message, and images travel beside it.

use crate::config::Config;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use paddock_core::{event::Setup, message::Image, prelude::*, text::one_line, user_file};
use std::{io::Read, path::Path};

const MOST_ATTACHMENTS: usize = 8;

const MAX_TEXT_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Deserialize, TS)]
pub struct Attachment {
    pub name: String,
    pub base64: String,
}

impl Attachment {
    /// Reads no more than it takes to find that the file is too large.
    pub fn read(file: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(file).and_then(|file| {
            file.take(Image::MAX_BYTES as u64 + 1)
                .read_to_end(&mut bytes)
        });
        read.explain(Code::Usage, format!("Cannot read {}", file.display()))?;
        Ok(Self {
            name: file
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            base64: BASE64_STANDARD.encode(bytes),
        })
    }
}

/// A message as it is left for the agent.
pub(super) struct Prompt {
    pub text: String,
    pub images: Vec<Image>,
}

impl Prompt {
    pub fn new(
        typed: &str,
        attachments: &[Attachment],
        setup: &Setup,
        config: &Config,
    ) -> Result<Self> {
        let mut prompt = Self {
            text: super::check_prompt(typed)?,
            images: Vec::new(),
        };
        if attachments.len() > MOST_ATTACHMENTS {
            return Err(Problem::new(
                Code::Usage,
                format!("A message takes {MOST_ATTACHMENTS} files at most."),
            ));
        }
        for attachment in attachments {
            let name = one_line(&attachment.name);
            prompt.attach(&name, &attachment.base64).map_err(|why| {
                Problem::new(Code::Usage, format!("{name} cannot be attached: {why}."))
                    .remedy("Put it in the folder, and name it in the message.")
            })?;
        }
        let takes_images = config
            .models
            .get(&setup.model)
            .is_some_and(|model| model.takes_images());
        if !prompt.images.is_empty() && !takes_images {
            let remedy = format!(
                "Choose another model. If this one does, set images = true under [models.{}].",
                setup.model
            );
            return Err(Problem::new(
                Code::Usage,
                format!("The model {} takes no images.", setup.model_id),
            )
            .remedy(remedy));
        }
        Ok(prompt)
    }

    fn attach(&mut self, name: &str, base64: &str) -> Result<(), &'static str> {
        let bytes = BASE64_STANDARD
            .decode(base64)
            .map_err(|_| "it did not arrive whole")?;
        if bytes.len() > Image::MAX_BYTES {
            return Err("it is larger than 3.75 MB");
        }
        if let Some(image) = Image::of(name, &bytes) {
            self.images.push(image);
            return Ok(());
        }
        let text = user_file::decode(&bytes)
            .map_err(|_| "it is neither UTF-8 text nor a PNG, JPEG, GIF or WebP image")?;
        if text.len() > MAX_TEXT_BYTES {
            return Err("its text is longer than 1 MB");
        }
        self.text += &format!(
            "\n\n<attached_file name={name:?}>\n{}\n</attached_file>",
            text.trim_end()
        );
        Ok(())
    }
}
