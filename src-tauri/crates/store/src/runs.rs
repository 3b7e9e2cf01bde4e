//! Questions about runs that the projections answer.

use crate::{Store, Stored, from_json};
use paddock_core::summary::RunSummary;
use paddock_core::text::visible;
use paddock_core::{Code, Problem, Result};

impl Store {
    pub async fn run(&self, id: &str) -> Result<RunSummary> {
        let query = sqlx::query_scalar("SELECT summary FROM runs WHERE id = ?").bind(id);
        let missing = || {
            Problem::new(Code::NotFound, format!("There is no run \"{}\".", visible(id)))
                .remedy("`paddock runs` lists them.")
        };
        from_json(query.fetch_optional(&self.readers).await.reading()?.ok_or_else(missing)?)
    }

    /// Newest first. `search` is looked for in the task and the folder, in any letter case.
    pub async fn runs(&self, search: &str, limit: u32) -> Result<Vec<RunSummary>> {
        sqlx::query_scalar("SELECT summary FROM runs WHERE instr(searchable, ?) ORDER BY created_at DESC LIMIT ?")
            .bind(search.trim().to_lowercase())
            .bind(limit)
            .fetch_all(&self.readers)
            .await
            .reading()?
            .into_iter()
            .map(from_json)
            .collect()
    }

    pub async fn last_run_in(&self, workspace: &str) -> Result<Option<RunSummary>> {
        let query = sqlx::query_scalar(
            "SELECT summary FROM runs WHERE instr(searchable, ?) AND summary ->> '$.setup.workspace' = ?
             ORDER BY created_at DESC LIMIT 1",
        );
        let query = query.bind(workspace.to_lowercase()).bind(workspace);
        query.fetch_optional(&self.readers).await.reading()?.map(from_json).transpose()
    }

    /// Runs that are going, waiting or paused, newest first.
    pub async fn unfinished_runs(&self) -> Result<Vec<RunSummary>> {
        let query = sqlx::query_scalar(
            "SELECT summary FROM runs WHERE status IN ('running', 'waiting', 'paused') ORDER BY created_at DESC",
        );
        query.fetch_all(&self.readers).await.reading()?.into_iter().map(from_json).collect()
    }
}
