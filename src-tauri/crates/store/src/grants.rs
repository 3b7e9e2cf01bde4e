//! The rules that "Always allow" has saved.

use crate::{Store, Stored};
use paddock_core::prelude::*;
use sqlx::{Row, SqliteConnection, sqlite::SqliteRow};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Scope {
    Run,
    Folder,
    Everywhere,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SavedGrant {
    pub id: String,
    pub title: String,
    pub text: String,
    pub scope: Scope,
    /// The run that it was made in, and that run's folder.
    pub run: String,
    pub workspace: String,
    pub created_at: Timestamp,
    pub created_by: String,
    pub expires_at: Option<Timestamp>,
    /// How many questions it has answered since.
    pub uses: u32,
}

impl SavedGrant {
    pub fn reaches(&self, run: &str, workspace: &str) -> bool {
        match self.scope {
            Scope::Run => self.run == run,
            Scope::Folder => self.workspace == workspace,
            Scope::Everywhere => true,
        }
    }

    fn from_row(row: SqliteRow) -> sqlx::Result<Self> {
        Ok(Self {
            id: row.try_get("id")?,
            title: row.try_get("title")?,
            text: row.try_get("text")?,
            scope: row.try_get("scope")?,
            run: row.try_get("run")?,
            workspace: row.try_get("workspace")?,
            created_at: Timestamp::from_millis(row.try_get("created_at")?),
            created_by: row.try_get("created_by")?,
            expires_at: row
                .try_get::<Option<i64>, _>("expires_at")?
                .map(Timestamp::from_millis),
            uses: row.try_get("uses")?,
        })
    }

    pub(crate) async fn insert(&self, connection: &mut SqliteConnection) -> Result<()> {
        sqlx::query(
            "INSERT INTO grants
             (id, title, text, scope, run, workspace, created_at, created_by, expires_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(&self.id)
        .bind(&self.title)
        .bind(&self.text)
        .bind(self.scope)
        .bind(&self.run)
        .bind(&self.workspace)
        .bind(self.created_at.millis())
        .bind(&self.created_by)
        .bind(self.expires_at.map(Timestamp::millis))
        .execute(connection)
        .await
        .writing()
        .map(drop)
    }
}

impl Store {
    /// Those that are neither revoked nor expired at `now`, newest first.
    pub async fn grants(&self, now: Timestamp) -> Result<Vec<SavedGrant>> {
        sqlx::query(
            "SELECT * FROM grants WHERE NOT revoked AND coalesce(expires_at > ?, TRUE)
             ORDER BY rowid DESC",
        )
        .bind(now.millis())
        .try_map(SavedGrant::from_row)
        .fetch_all(&self.readers)
        .await
        .reading()
    }

    /// Also finds one that no longer holds.
    pub async fn grant(&self, id: &str) -> Result<SavedGrant> {
        sqlx::query("SELECT * FROM grants WHERE id = ?")
            .bind(id)
            .try_map(SavedGrant::from_row)
            .fetch_optional(&self.readers)
            .await
            .reading()?
            .ok_or_else(|| Problem::new(Code::NotFound, "There is no such grant."))
    }

    pub async fn save_grant(&self, grant: &SavedGrant) -> Result<()> {
        let mut connection = self.writer.acquire().await.writing()?;
        grant.insert(&mut connection).await
    }

    pub async fn revoke_grant(&self, id: &str) -> Result<()> {
        self.grant(id).await?;
        sqlx::query("UPDATE grants SET revoked = TRUE WHERE id = ?")
            .bind(id)
            .execute(&self.writer)
            .await
            .writing()
            .map(drop)
    }
}
