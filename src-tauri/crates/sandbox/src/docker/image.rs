//! Getting an image onto the engine.

use super::{DockerEngine, is_made_of, is_not_found};
use bollard::{errors::Error, query_parameters::CreateImageOptions};
use futures::StreamExt;
use paddock_core::{delta::Delta, prelude::*};
use std::collections::HashMap;

pub fn check_image_name(image: &str) -> Result<()> {
    if image.is_empty() || image.contains("..") || !is_made_of(image, "._-/:@") {
        let why = format!("\"{image}\" is not the name of an image.");
        return Err(Problem::new(Code::Config, why).remedy("Write it like python:3.13-bookworm."));
    }
    Ok(())
}

/// In bytes.
struct Progress {
    done: i64,
    total: i64,
}

impl DockerEngine {
    pub async fn has_image(&self, image: &str) -> Result<bool> {
        check_image_name(image)?;
        match self.client.inspect_image(image).await {
            Err(error) if is_not_found(&error) => Ok(false),
            found => found
                .map(|_| true)
                .explain(Code::Docker, format!("Cannot look for the image {image}")),
        }
    }

    pub async fn ensure_image(&self, image: &str, report: &(dyn Fn(Delta) + Sync)) -> Result<()> {
        if self.has_image(image).await? {
            return Ok(());
        }
        report(Delta::Download {
            label: format!("Downloading {image}"),
            fraction: None,
        });
        // Without a tag the engine would fetch every tag there is.
        let name = image.rsplit('/').next().unwrap_or_default();
        let tagged = name.contains([':', '@']);
        let options = CreateImageOptions {
            from_image: Some(image.into()),
            tag: (!tagged).then(|| "latest".into()),
            ..Default::default()
        };
        let mut updates = self.client.create_image(Some(options), None, None);
        let mut layers = HashMap::<String, Progress>::new();
        while let Some(update) = updates.next().await {
            let update = update.map_err(|error| pull_failed(image, error))?;
            let (Some(layer), Some(status)) = (update.id, update.status) else {
                continue;
            };
            let bytes = update
                .progress_detail
                .and_then(|detail| detail.current.zip(detail.total));
            match (status.as_str(), bytes) {
                ("Downloading", Some((done, total))) => {
                    layers.insert(layer, Progress { done, total });
                }
                // A busy engine passes on only a layer's latest state, so any later one counts.
                ("Extracting", Some((_, total))) => {
                    layers.insert(layer, Progress { done: total, total });
                }
                ("Download complete" | "Pull complete", _) => {
                    if let Some(layer) = layers.get_mut(&layer) {
                        layer.done = layer.total;
                    }
                }
                _ => continue,
            }
            let done: i64 = layers.values().map(|layer| layer.done).sum();
            let total: i64 = layers.values().map(|layer| layer.total).sum();
            let label = format!("Downloading {image}: {} of {} MB", done >> 20, total >> 20);
            report(Delta::Download {
                label,
                fraction: (total > 0).then(|| done as f64 / total as f64),
            });
        }
        Ok(())
    }
}

fn pull_failed(image: &str, error: Error) -> Problem {
    let cause = match error {
        Error::DockerResponseServerError { message, .. }
        | Error::DockerStreamError { error: message } => message,
        other => other.to_string(),
    };
    Problem::new(
        Code::Docker,
        format!("Cannot download the image {image}: {cause}"),
    )
    .remedy("Check its name and the connection. Fetch a private image with `docker pull` first.")
}
