//! Getting an image onto the engine.

use super::DockerEngine;
use bollard::errors::Error;
use bollard::query_parameters::CreateImageOptions;
use futures::StreamExt;
use paddock_core::delta::Delta;
use paddock_core::prelude::*;
use std::collections::HashMap;

/// The client puts the name into a URL as it is.
pub fn check_image_name(image: &str) -> Result<()> {
    if image.is_empty()
        || image.contains("..")
        || !image
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "._-/:@".contains(c))
    {
        return Err(Problem::new(
            Code::Config,
            format!("\"{image}\" is not the name of an image."),
        )
        .remedy("Write it like python:3.13-bookworm."));
    }
    Ok(())
}

impl DockerEngine {
    pub async fn has_image(&self, image: &str) -> Result<bool> {
        check_image_name(image)?;
        match self.client.inspect_image(image).await {
            Err(Error::DockerResponseServerError {
                status_code: 404, ..
            }) => Ok(false),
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
        let tagged = image
            .rsplit('/')
            .next()
            .is_some_and(|name| name.contains([':', '@']));
        let options = CreateImageOptions {
            from_image: Some(image.into()),
            tag: (!tagged).then(|| "latest".into()),
            ..Default::default()
        };
        let mut updates = self.client.create_image(Some(options), None, None);
        let mut layers = HashMap::new();
        while let Some(update) = updates.next().await {
            let update = update.map_err(|error| pull_failed(image, error))?;
            let (Some(layer), Some(status)) = (update.id, update.status) else {
                continue;
            };
            let bytes = update
                .progress_detail
                .and_then(|detail| detail.current.zip(detail.total));
            match (status.as_str(), bytes) {
                ("Downloading", Some(bytes)) => drop(layers.insert(layer, bytes)),
                // A busy engine passes on only a layer's latest state, so any later one counts.
                ("Extracting", Some((_, total))) => drop(layers.insert(layer, (total, total))),
                ("Download complete" | "Pull complete", _) => drop(
                    layers
                        .entry(layer)
                        .and_modify(|(done, total)| *done = *total),
                ),
                _ => continue,
            }
            let (done, total) = layers
                .values()
                .fold((0, 0), |sum, layer| (sum.0 + layer.0, sum.1 + layer.1));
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
