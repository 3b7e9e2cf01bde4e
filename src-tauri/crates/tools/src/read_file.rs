//! `read_file`, and showing a part of a text file.

use crate::{
    prelude::*,
    text_file::{NOT_UTF8, TextFile},
};
use paddock_core::{message::Image, text::count};

const MAX_CHARS: usize = 12_000;

/// Read a text file, up to 12,000 characters at a time, or look at an image.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ReadFile {
    path: String,
    /// First line, from 1
    offset: Option<Count<0>>,
    /// Most lines
    limit: Option<Count<1>>,
}

impl TypedTool for ReadFile {
    const NAME: &str = "read_file";
    const KIND: ToolKind = ToolKind::Read;
    /// Whether the model takes images.
    type Needs = bool;

    fn check(&mut self) -> Result<(), String> {
        // Models that count from zero mean the start.
        if let Some(Count(offset @ 0)) = &mut self.offset {
            *offset = 1;
        }
        Ok(())
    }

    async fn run(self, shows_images: &bool, context: ToolContext<'_>) -> Result<ToolOutput> {
        let bytes = context.sandbox.read_file(&self.path).await?;
        // A text can begin like an image, but has no NUL.
        if let Some(bytes) = bytes.as_ref().filter(|bytes| bytes.contains(&0))
            && let Some(image) = Image::of(&self.path, bytes)
        {
            return show(image, bytes.len(), *shows_images);
        }
        let excerpt = Excerpt {
            path: &self.path,
            first: self.offset.map_or(1, |offset| offset.0 as usize),
            limit: self.limit.map_or(usize::MAX, |limit| limit.0 as usize),
            numbered: false,
        };
        excerpt.of(bytes)
    }
}

fn show(image: Image, bytes: usize, shows_images: bool) -> Result<ToolOutput> {
    let found = format!("{} is an image of {bytes} bytes", image.name);
    if !shows_images {
        return Err(ToolError::Failed(format!(
            "{found}, and you take no images."
        )));
    }
    if bytes > Image::MAX_BYTES {
        return Err(ToolError::Failed(format!(
            "{found}. Scale it to under 3.75 MB to see it."
        )));
    }
    let mut output = ToolOutput::done(format!("[{found}.]"), "image");
    output.images.push(image);
    Ok(output)
}

pub(crate) fn missing(path: &str) -> ToolError {
    ToolError::Failed(format!(
        "{path} does not exist. Use list_files or search_files to find the right path."
    ))
}

pub(crate) struct Excerpt<'a> {
    pub path: &'a str,
    pub first: usize,
    pub limit: usize,
    /// The file editor's way of showing lines.
    pub numbered: bool,
}

impl Excerpt<'_> {
    pub fn of(&self, bytes: Option<Vec<u8>>) -> Result<ToolOutput> {
        let Self { path, first, .. } = *self;
        let bytes = bytes.ok_or_else(|| missing(path))?;
        let Some(file) = TextFile::decode(&bytes) else {
            return Err(ToolError::Failed(format!(
                "{path} is binary ({} bytes). Inspect it with sandbox_bash.",
                bytes.len()
            )));
        };
        let text = file.text();
        let total = text.lines().count();
        if total == 0 {
            return Ok(ToolOutput::done("[The file is empty.]", "empty"));
        }
        if first > total {
            return Err(ToolError::Failed(format!(
                "{path} has only {}.",
                count(total, "line", "lines")
            )));
        }

        let (mut content, last) = self.lines_that_fit(&text);
        if last < total {
            let next = if self.numbered {
                format!("view_range=[{}, -1]", last + 1)
            } else {
                format!("offset={}", last + 1)
            };
            content += &format!("\n[Lines {first} to {last} of {total}. Go on with {next}.]");
        }
        if file.has_unknown_encoding {
            content += &format!("\n{NOT_UTF8}");
        }
        Ok(ToolOutput::done(
            content,
            count(last + 1 - first, "line", "lines"),
        ))
    }

    /// With the number of the last one.
    fn lines_that_fit(&self, text: &str) -> (String, usize) {
        let mut content = String::new();
        let mut room = MAX_CHARS;
        let mut last = self.first - 1;
        for line in text.split_inclusive('\n').skip(last).take(self.limit) {
            let Some(left) = room.checked_sub(line.chars().count()) else {
                if content.is_empty() {
                    last += 1;
                    content.extend(line.chars().take(room));
                    content += &format!(
                        "\n[Line {last} is cut off here. See the rest of it with sandbox_bash.]"
                    );
                }
                break;
            };
            room = left;
            last += 1;
            if self.numbered {
                content += &format!("{last:>6}\t");
            }
            content += line;
        }
        (content, last)
    }
}
