//! Lenient reading of JSON: a field that is absent, null or of another type reads as empty.

use serde_json::Value;

pub(crate) trait Fields {
    fn at(&self, pointer: &str) -> &Value;

    fn present(&self, pointer: &str) -> Option<&Value> {
        Some(self.at(pointer)).filter(|value| !value.is_null())
    }

    fn text(&self, pointer: &str) -> &str {
        self.at(pointer).as_str().unwrap_or_default()
    }

    fn first_text(&self, pointers: &[&str]) -> Option<&str> {
        let mut texts = pointers.iter().map(|pointer| self.text(pointer));
        texts.find(|text| !text.is_empty())
    }

    fn number(&self, pointer: &str) -> Option<u64> {
        self.at(pointer).as_u64()
    }

    fn list(&self, pointer: &str) -> &[Value] {
        self.at(pointer).as_array().map_or(&[], Vec::as_slice)
    }
}

impl Fields for Value {
    fn at(&self, pointer: &str) -> &Value {
        self.pointer(pointer).unwrap_or(&Value::Null)
    }
}
