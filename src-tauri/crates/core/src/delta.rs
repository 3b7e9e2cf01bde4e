//! What is shown while it happens, and never stored.

#[derive(Debug, Clone, PartialEq)]
pub enum Delta {
    Text(String),
    Thinking(String),
    Output(String),
    Progress {
        label: String,
        fraction: Option<f64>,
    },
    /// The progress of an image's download, which can take minutes.
    Download {
        label: String,
        fraction: Option<f64>,
    },
}
