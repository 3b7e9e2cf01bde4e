//! `delete_file`.

use crate::{prelude::*, read_file::missing};
use paddock_core::{
    approval::{ChangeKind, Preview},
    diff::Diff,
    sandbox::SandboxError::{IsFolder, Refused},
};

/// Delete one file from the workspace.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct DeleteFile {
    path: String,
}

impl TypedTool for DeleteFile {
    const NAME: &str = "delete_file";
    const KIND: ToolKind = ToolKind::Delete;
    type Needs = ();

    async fn propose(&self, sandbox: &dyn Sandbox) -> Result<Option<Proposal>> {
        let path = &self.path;
        let mut binding = None;
        let diff = match sandbox.read_file(path).await {
            Ok(Some(old)) => {
                binding = Some(paddock_core::digest(&old));
                Diff::between(&old, &[])
            }
            Ok(None) => return Err(missing(path)),
            // A link to a folder can be deleted, and resolves to another path than its own.
            Err(error @ IsFolder(_)) if sandbox.resolve(path).await? == *path => {
                return Err(ToolError::Failed(format!(
                    "{error} delete_file deletes one file."
                )));
            }
            Err(Refused(_) | IsFolder(_)) => {
                Diff::noted("Not shown: this is a link, or no small regular file.".into())
            }
            Err(lost) => return Err(lost.into()),
        };
        let preview = Preview::Change {
            path: path.clone(),
            change: ChangeKind::Deleted,
            diff,
        };
        Ok(Some(Proposal { preview, binding }))
    }

    async fn run(self, _: &(), context: ToolContext<'_>) -> Result<ToolOutput> {
        context.sandbox.delete_file(&self.path).await?;
        Ok(ToolOutput::done(
            format!("Deleted {}.", self.path),
            "deleted",
        ))
    }
}
