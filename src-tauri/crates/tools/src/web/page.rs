//! Turning what a server sent into text for the model.

use crate::{prelude::*, text_file::NOT_UTF8};
use paddock_core::encoding::decode;

/// The converter recurses, so a page that is nested deeper than any real one is refused.
const MAX_NESTING: usize = 400;

const CONVERTER_STACK_BYTES: usize = 64 << 20;

const NOT_CONTENT: [&str; 11] = [
    "head", "script", "style", "nav", "footer", "aside", "noscript", "svg", "template", "iframe",
    "img",
];

pub(super) async fn readable(content_type: &str, bytes: &[u8]) -> Result<String> {
    let media_type = content_type.parse().unwrap_or(mime::TEXT_PLAIN);
    let charset = media_type.get_param(mime::CHARSET);
    let decoded = decode(bytes, charset.map(|name| name.as_str()));
    let mut text = decoded.text;
    if text.contains('\0') {
        return Err(ToolError::Failed(format!(
            "This is not text ({content_type}). Download it with sandbox_bash."
        )));
    }

    if content_type.contains("html") {
        let why = "The page cannot be turned into text. Download it with sandbox_bash.";
        text = convert_on_own_stack(text)
            .await
            .ok_or(ToolError::Failed(why.into()))?;
    }
    if decoded.is_damaged && decoded.is_utf8 {
        text = format!("{NOT_UTF8}\n{text}");
    }
    Ok(text)
}

async fn convert_on_own_stack(html: String) -> Option<String> {
    let (sender, converted) = tokio::sync::oneshot::channel();
    let thread = std::thread::Builder::new().stack_size(CONVERTER_STACK_BYTES);
    thread.spawn(move || sender.send(markdown(&html))).ok()?;
    tokio::time::timeout(super::ANSWER_TIME, converted)
        .await
        .ok()?
        .ok()?
}

fn markdown(html: &str) -> Option<String> {
    let converter = htmd::HtmlToMarkdown::builder()
        .skip_tags(NOT_CONTENT.into())
        .build();
    let tree = converter.html_to_tree(html).ok()?;
    if nests_deeper(&tree.root(), MAX_NESTING) {
        return None;
    }
    converter.convert(&tree).ok()
}

fn nests_deeper(node: &htmd::node::Node<'_>, levels: usize) -> bool {
    levels == 0
        || node
            .children()
            .iter()
            .any(|child| nests_deeper(&child, levels - 1))
}
