//! Finding runs and calls.

use crate::{CallVerdict, Store, Stored, words};
use paddock_core::{
    event::Event,
    prelude::*,
    summary::{RunSummary, Status},
};
use sqlx::{QueryBuilder, Sqlite};

/// Everything that is set must hold.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Filter {
    /// Words that must all occur in a run's prompts, replies, arguments or results.
    /// Double quotes keep several together.
    pub text: Option<String>,
    pub workspace: Option<String>,
    pub status: Option<Status>,
    pub model: Option<String>,
    /// These three describe one and the same call.
    pub tool: Option<String>,
    pub verdict: Option<CallVerdict>,
    pub rule: Option<String>,
    /// Only calls that ran with nobody looking: those allowed by policy or a grant.
    pub unattended: Option<bool>,
    /// When the run started, or for a call when it was made.
    pub from: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

/// The values that a filter can take.
#[derive(Debug, Serialize, TS)]
pub struct FilterChoices {
    pub workspaces: Vec<String>,
    pub models: Vec<String>,
    pub tools: Vec<String>,
    pub rules: Vec<String>,
}

#[derive(sqlx::FromRow)]
pub struct CallRow {
    pub id: i64,
    pub run: String,
    pub call: String,
    pub at: i64,
    pub tool: String,
    pub verdict: CallVerdict,
    pub rules: String,
    pub reason: String,
    /// As JSON.
    pub outcome: Option<String>,
    pub asked_at: Option<i64>,
    pub answered_at: Option<i64>,
    pub proposed_seq: i64,
    pub asked_seq: Option<i64>,
    pub edited_seq: Option<i64>,
    pub executed_seq: Option<i64>,
}

impl Filter {
    fn on_runs(&self, query: &mut QueryBuilder<Sqlite>) {
        for term in words::terms(self.text.as_deref().unwrap_or_default()) {
            query
                .push(" AND (instr(runs.searchable, ")
                .push_bind(&term)
                .push(") OR runs.id = ")
                .push_bind(&term)
                .push(
                    " OR runs.id IN (SELECT run FROM passages WHERE id IN
                     (SELECT rowid FROM passage_text WHERE passage_text MATCH ",
                )
                .push_bind(words::phrase(&term))
                .push(")))");
        }
        if let Some(workspace) = &self.workspace {
            query.push(" AND runs.workspace = ").push_bind(workspace);
        }
        if let Some(model) = &self.model {
            query.push(" AND runs.model = ").push_bind(model);
        }
        if let Some(status) = self.status {
            query.push(" AND runs.status = ").push_bind(status.name());
        }
    }

    fn concerns_calls(&self) -> bool {
        self.tool.is_some()
            || self.verdict.is_some()
            || self.rule.is_some()
            || self.unattended == Some(true)
    }

    fn on_calls(&self, query: &mut QueryBuilder<Sqlite>) {
        if let Some(tool) = &self.tool {
            query.push(" AND calls.tool = ").push_bind(tool);
        }
        if let Some(verdict) = self.verdict {
            query.push(" AND calls.verdict = ").push_bind(verdict);
        }
        if let Some(rule) = &self.rule {
            query
                .push(" AND instr(calls.rules, ")
                .push_bind(format!("\n{rule}\n"))
                .push(")");
        }
        if self.unattended == Some(true) {
            query.push(" AND calls.verdict IN ('allowed', 'granted')");
        }
    }

    fn on_time(&self, query: &mut QueryBuilder<Sqlite>, column: &str) {
        query
            .push(format_args!(" AND {column} BETWEEN "))
            .push_bind(self.from.map_or(i64::MIN, Timestamp::millis))
            .push(" AND ")
            .push_bind(self.until.map_or(i64::MAX, Timestamp::millis));
    }
}

impl Store {
    /// Newest first.
    pub async fn search(&self, filter: &Filter, limit: u32) -> Result<Vec<RunSummary>> {
        if filter.concerns_calls() || filter.text.as_ref().is_some_and(|text| !text.is_empty()) {
            self.update_index().await?;
        }
        let mut query =
            QueryBuilder::new("SELECT summary FROM runs INDEXED BY runs_for_search WHERE TRUE");
        filter.on_time(&mut query, "created_at");
        filter.on_runs(&mut query);
        if filter.concerns_calls() {
            query.push(" AND EXISTS (SELECT 1 FROM calls WHERE calls.run = runs.id");
            filter.on_calls(&mut query);
            query.push(")");
        }
        query
            .push(" ORDER BY created_at DESC LIMIT ")
            .push_bind(limit);
        self.fetch_json(query.build_query_scalar()).await
    }

    /// Newest first, from below the id `before`.
    pub async fn calls(
        &self,
        filter: &Filter,
        before: Option<i64>,
        limit: u32,
    ) -> Result<Vec<CallRow>> {
        self.update_index().await?;
        let mut query = QueryBuilder::new(
            "SELECT calls.* FROM calls CROSS JOIN runs ON runs.id = calls.run WHERE calls.id < ",
        );
        query.push_bind(before.unwrap_or(i64::MAX));
        filter.on_time(&mut query, "calls.at");
        filter.on_calls(&mut query);
        filter.on_runs(&mut query);
        query
            .push(" ORDER BY calls.id DESC LIMIT ")
            .push_bind(limit)
            .build_query_as()
            .fetch_all(&self.readers)
            .await
            .reading()
    }

    /// The calls that a person has answered since then, newest first.
    pub async fn answered_calls(&self, since: Timestamp) -> Result<Vec<CallRow>> {
        self.update_index().await?;
        sqlx::query_as(
            "SELECT * FROM calls WHERE asked_at >= ?
             AND verdict IN ('approved', 'edited', 'refused') ORDER BY asked_at DESC",
        )
        .bind(since.millis())
        .fetch_all(&self.readers)
        .await
        .reading()
    }

    /// The events of the first passage of a run in which a term occurs.
    pub async fn passage_with(&self, run: &str, term: &str) -> Result<Vec<Event>> {
        let query = sqlx::query_scalar(
            "SELECT json FROM events, (
                 SELECT first_seq, last_seq FROM passages WHERE run = ?1 AND EXISTS (
                     SELECT 1 FROM passage_text WHERE passage_text MATCH ?2 AND rowid = passages.id
                 ) ORDER BY id LIMIT 1
             ) WHERE run = ?1 AND seq BETWEEN first_seq AND last_seq ORDER BY seq",
        )
        .bind(run)
        .bind(words::phrase(term));
        self.fetch_json(query).await
    }

    pub async fn filter_choices(&self) -> Result<FilterChoices> {
        self.update_index().await?;
        let distinct = async |query: &'static str| {
            sqlx::query_scalar::<_, String>(query)
                .fetch_all(&self.readers)
                .await
                .reading()
        };
        let lists = distinct("SELECT DISTINCT rules FROM calls").await?;
        let rules: std::collections::BTreeSet<_> = lists
            .iter()
            .flat_map(|list| list.lines())
            .filter(|rule| !rule.is_empty())
            .map(str::to_owned)
            .collect();
        Ok(FilterChoices {
            workspaces: distinct("SELECT DISTINCT workspace FROM runs ORDER BY 1").await?,
            models: distinct("SELECT DISTINCT model FROM runs ORDER BY 1").await?,
            tools: distinct("SELECT DISTINCT tool FROM calls ORDER BY 1 LIMIT 500").await?,
            rules: rules.into_iter().collect(),
        })
    }
}
