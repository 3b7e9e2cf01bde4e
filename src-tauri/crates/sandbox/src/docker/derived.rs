//! The images that `install_packages` has made.

use super::{DockerEngine, MAKER_LABEL};
use bollard::query_parameters::{ListImagesOptions, RemoveImageOptions};
use paddock_core::prelude::*;

pub struct DerivedImage {
    pub name: String,
    /// What it adds to the image that it was made from.
    pub bytes: u64,
    pub created_at: Timestamp,
}

impl DockerEngine {
    /// Only this installation's, the newest first.
    pub async fn derived_images(&self, installation: &str) -> Result<Vec<DerivedImage>> {
        let label = format!("{MAKER_LABEL}={installation}");
        let options = ListImagesOptions {
            filters: Some([("label".into(), vec![label])].into()),
            ..Default::default()
        };
        let found = self.client.list_images(Some(options)).await;
        let mut images = Vec::new();
        for image in found.explain(Code::Docker, "Cannot list the images")? {
            // An image that the user has built on one of these has the label too.
            let Some(name) = image
                .repo_tags
                .iter()
                .find(|name| name.starts_with("paddock-derived:"))
            else {
                continue;
            };
            let layers = self.client.image_history(name).await.unwrap_or_default();
            images.push(DerivedImage {
                name: name.clone(),
                bytes: layers
                    .first()
                    .map_or(image.size, |layer| layer.size)
                    .unsigned_abs(),
                created_at: Timestamp::from_millis(image.created * 1000),
            });
        }
        Ok(images)
    }

    /// The engine refuses while a container uses it.
    pub async fn remove_image(&self, name: &str) -> Result<()> {
        let removed = self
            .client
            .remove_image(name, None::<RemoveImageOptions>, None)
            .await;
        removed
            .map(drop)
            .explain(Code::Docker, format!("Cannot remove the image {name}"))
    }
}
