//! Masking secrets and personal data.
//! Each value gets a label of its own, by which it can be put back.

mod files;
mod personal;
mod secrets;

pub use files::MaskedSandbox;
pub use secrets::{Secrets, is_secret_name};

use paddock_core::{
    event::Ending,
    hooks::{AdvicePoint, AfterToolCall, Flow, HookProvider, Plugin, PluginContext},
    prelude::*,
    text::count,
    tool_kind::ToolKind,
};
use regex::Regex;
use std::{collections::HashMap, ops::Range, sync::LazyLock};

/// The number tells a label from text that only speaks of masking.
static LABEL: LazyLock<Regex> = LazyLock::new(|| fixed(r"(\[masked [a-z ]+\])#[0-9a-f]{8}"));

#[expect(
    clippy::expect_used,
    reason = "the patterns are constants, and the tests below use each"
)]
fn fixed(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// Where a value lies, and what kind it is.
type Found = (Range<usize>, &'static str);

/// Where a pattern has a group named `value`, only that is masked.
fn values<'a>(pattern: &'a Regex, text: &'a str) -> impl Iterator<Item = regex::Match<'a>> {
    pattern
        .captures_iter(text)
        .map(|found| found.name("value").unwrap_or(found.get_match()))
}

#[derive(Clone, Default)]
pub struct Masker {
    pub secrets: Secrets,
    pub personal_data: bool,
    pub patterns: Vec<Regex>,
    /// The keys that Paddock holds, which are masked whatever else is.
    pub keys: Vec<String>,
    /// Keeps a label's number from giving a short value away. Without one, labels have no number.
    pub salt: Option<String>,
}

impl Masker {
    pub fn mask(&self, text: &str) -> String {
        self.mask_noting(text, &mut |_, _| {})
    }

    /// Bytes that are not UTF-8 stay as they are. `note` hears of each label and its value.
    fn mask_bytes(&self, bytes: &[u8], note: &mut dyn FnMut(&str, &str)) -> Vec<u8> {
        let mut masked = Vec::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            masked.extend(self.mask_noting(chunk.valid(), note).bytes());
            masked.extend(chunk.invalid());
        }
        masked
    }

    /// Labels that are there already are not searched, or a pattern could match inside one.
    fn mask_noting(&self, text: &str, note: &mut dyn FnMut(&str, &str)) -> String {
        let mut masked = String::with_capacity(text.len());
        let mut labels = LABEL.captures_iter(text);
        for part in LABEL.split(text) {
            let mut done = 0;
            for (place, kind) in self.find(part) {
                let value = part.get(place.clone()).unwrap_or_default();
                let label = self.label(kind, value);
                note(&label, value);
                masked += part.get(done..place.start).unwrap_or_default();
                masked += &label;
                done = place.end;
            }
            masked += part.get(done..).unwrap_or_default();
            if let Some((whole, [unnumbered])) = labels.next().map(|label| label.extract()) {
                masked += if self.salt.is_some() {
                    whole
                } else {
                    unnumbered
                };
            }
        }
        masked
    }

    /// In order, with those that overlap joined.
    fn find(&self, text: &str) -> Vec<Found> {
        let mut found: Vec<Found> = Vec::new();
        for key in &self.keys {
            for (at, _) in text.match_indices(key) {
                found.push((at..at + key.len(), "secret"));
            }
        }
        for place in self.secrets.find(text) {
            found.push((place, "secret"));
        }
        if self.personal_data {
            found.extend(personal::find(text));
        }
        for pattern in &self.patterns {
            found.extend(values(pattern, text).map(|value| (value.range(), "value")));
        }
        found.retain(|(place, _)| !place.is_empty());
        found.sort_by_key(|(place, _)| place.start);
        found.dedup_by(|(later, _), (earlier, _)| {
            let overlaps = later.start < earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        found
    }

    fn label(&self, kind: &str, value: &str) -> String {
        match &self.salt {
            Some(salt) => format!(
                "[masked {kind}]#{:.8}",
                paddock_core::digest(format!("{salt}\n{value}"))
            ),
            None => format!("[masked {kind}]"),
        }
    }

    /// Puts back the values that `old` held.
    /// `None` if `new` has a label that stands for none of them.
    fn restore(&self, new: &[u8], old: &[u8]) -> Option<Vec<u8>> {
        let mut known = HashMap::new();
        self.mask_bytes(old, &mut |label, value| {
            known.insert(label.to_owned(), value.to_owned());
        });
        for label in LABEL.find_iter(&String::from_utf8_lossy(old)) {
            known.insert(label.as_str().to_owned(), label.as_str().to_owned());
        }
        let mut restored = Vec::with_capacity(new.len());
        for chunk in new.utf8_chunks() {
            let mut labels = LABEL.find_iter(chunk.valid());
            for part in LABEL.split(chunk.valid()) {
                restored.extend(part.bytes());
                if let Some(label) = labels.next() {
                    restored.extend(known.get(label.as_str())?.bytes());
                }
            }
            restored.extend(chunk.invalid());
        }
        Some(restored)
    }
}

#[async_trait]
impl HookProvider for Masker {
    fn name(&self) -> &str {
        "masking"
    }

    async fn after_tool_call(&self, event: &mut AfterToolCall<'_>) -> Result<Flow> {
        event.output.content = self.mask(&event.output.content);
        Ok(match LABEL.find_iter(&event.output.content).count() {
            0 => Flow::Continue,
            masked => Flow::Note(format!(
                "masked {} in the result",
                count(masked, "value", "values")
            )),
        })
    }
}

/// Refuses a call that would use a label as if it were the value.
/// Only a file tool can put the value back.
pub struct LabelGuard;

impl HookProvider for LabelGuard {
    fn name(&self) -> &str {
        "masking"
    }
}

#[async_trait]
impl Plugin for LabelGuard {
    async fn advise(
        &self,
        point: AdvicePoint<'_>,
        context: &PluginContext<'_>,
    ) -> Result<Flow, Ending> {
        let AdvicePoint::ToolCall(call) = point else {
            return Ok(Flow::Continue);
        };
        let kind = call.stands_for().unwrap_or(call.kind);
        let has_own_tools = context.run().summary.setup.agent.is_some();
        let restores = matches!(kind, ToolKind::Write | ToolKind::Edit) && !has_own_tools;
        if restores || !LABEL.is_match(&call.input.to_string()) {
            return Ok(Flow::Continue);
        }
        let advice = if has_own_tools {
            "Change only the text around it."
        } else {
            "Change the file with edit_file, which keeps the value."
        };
        Ok(Flow::Cancel(format!(
            "the call holds the label of a masked value. {advice}"
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALUE: &str = "Zq7hV2mK9xTw4Lp8Rb5nY8cJ3dFg6HsA1eUi";

    fn masker(secrets: Secrets) -> Masker {
        Masker {
            secrets,
            salt: Some("salt".into()),
            ..Masker::default()
        }
    }

    fn private_key(line_end: &str) -> String {
        let edge = |word| format!("-----{word} PRIVATE KEY-----");
        [
            edge("BEGIN"),
            VALUE.repeat(2),
            VALUE.repeat(2),
            VALUE.into(),
            edge("END"),
        ]
        .join(line_end)
    }

    #[test]
    fn what_is_surely_a_secret_is_masked_and_comes_back_whole() {
        let masker = masker(Secrets::Sure);
        for text in [
            format!("client = Github(\"ghp_{VALUE}\")"),
            format!("postgres://app:{VALUE}@db.example.org/app"),
            format!("db:\n  password: {VALUE}\n"),
            format!("./app.conf:3:db_password={VALUE}"),
            format!("     1\taws_secret_access_key = {VALUE}"),
            format!("{{\"client_secret\": \"{VALUE}\"}}"),
            format!("//example.org/:_authToken={VALUE}"),
            format!("curl -H 'Authorization: Bearer {VALUE}'"),
            format!("eyJ{VALUE}.eyJ{VALUE}.{VALUE}"),
            private_key("\n"),
            private_key("\\n"),
            private_key("\r\n+"),
            private_key("\n").split_once('\n').unwrap().1.to_owned(),
        ] {
            let masked = masker.mask(&text);
            assert!(!masked.contains(VALUE), "{masked}");
            assert_eq!(masked.lines().count(), text.lines().count());
            assert_eq!(masker.mask(&masked), masked);
            assert_eq!(
                masker.restore(masked.as_bytes(), text.as_bytes()).unwrap(),
                text.as_bytes()
            );
        }
    }

    #[test]
    fn code_that_holds_no_secret_is_left_alone() {
        let code = concat!(
            "HEADER = \"-----BEGIN ",
            "PRIVATE KEY-----\"\ndef is_key(text): return text.startswith(HEADER)\n",
            "path = hf_hub_download_with_retries_and_backoff(name)\n",
            ".sk-fading-circle-container-large { width: 4em }\n",
            "token = base64EncodedAccessToken\npassword: String,\nself.password = password\n",
            "token = request.headers.get(name)\n",
            "MAX_TOKEN=4096\nAPI_KEY=${API_KEY}\n\"jsonwebtoken\": \"^19.10.200\"\n",
        );
        assert_eq!(masker(Secrets::Likely).mask(code), code);
        let fixtures = "login(password=\"wrong-password\")\n\
            postgres://postgres:postgres@localhost\nAKIAIOSFODNN7EXAMPLE\n";
        assert_eq!(masker(Secrets::Sure).mask(fixtures), fixtures);
    }

    #[test]
    fn the_wider_setting_masks_weak_passwords_too() {
        for text in [
            "DB_PASSWORD=hunter",
            "db_password=hunter22",
            "  password: hunter-two",
            "secret = 'hunter-two'",
            "PASSWORD=ab$hunter",
        ] {
            assert!(
                !masker(Secrets::Likely).mask(text).contains("hunter"),
                "{text}"
            );
        }
    }

    #[test]
    fn a_label_is_written_only_where_its_value_was() {
        let masker = Masker {
            keys: vec!["own key".into()],
            ..masker(Secrets::None)
        };
        let masked = masker.mask("try own key");
        assert_eq!(masker.restore(masked.as_bytes(), b"another file"), None);
        assert_eq!(
            masker.restore(b"[masked secret] \xff", b"").unwrap(),
            b"[masked secret] \xff"
        );
        assert_eq!(Masker::default().mask(&masked), "try [masked secret]");
    }

    #[test]
    fn personal_data_is_told_from_other_numbers() {
        let masker = Masker {
            personal_data: true,
            ..Masker::default()
        };
        let text = "a@example.org 4111 1111 1111 1111, 4111 1111 1111 1112, 078-05-1120, \
            (202) 555-0143, DE89 3704 0044 0532 0130 00";
        let masked = "[masked email address] [masked card number], 4111 1111 1111 1112, \
            [masked identity number], [masked phone number], [masked account number]";
        assert_eq!(masker.mask(text), masked);
    }
}
