//! Statements that go to the database's thread in one trip, which takes longer than most of them.

use crate::Stored;
use paddock_core::prelude::*;
use sqlx::{
    Arguments, AssertSqlSafe, Encode, Sqlite, SqliteConnection, Type, sqlite::SqliteArguments,
};

#[derive(Default)]
pub(crate) struct Batch {
    sql: String,
    arguments: SqliteArguments,
    failure: Option<sqlx::error::BoxDynError>,
}

impl Batch {
    /// Its parameters must have no numbers, since they are counted through the whole batch.
    pub fn add(&mut self, sql: &'static str) -> &mut Self {
        self.sql.extend([sql, ";"]);
        self
    }

    pub fn bind<'a>(&mut self, value: impl Encode<'a, Sqlite> + Type<Sqlite>) -> &mut Self {
        if let Err(error) = self.arguments.add(value) {
            self.failure = Some(error);
        }
        self
    }

    pub async fn run(self, connection: &mut SqliteConnection) -> Result<()> {
        if let Some(error) = self.failure {
            return Err(sqlx::Error::Encode(error)).writing();
        }
        let query = sqlx::query_with(AssertSqlSafe(self.sql), self.arguments);
        query.execute(connection).await.writing().map(drop)
    }
}
