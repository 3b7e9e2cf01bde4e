//! The commands that list what waits for a person, and answer it.

use crate::print::{self, note, say};
use paddock_core::{
    approval::{Approval, Decision, Preview},
    prelude::*,
    summary::Status,
};
use paddock_engine::{Engine, inbox::Response};

pub async fn list_approvals(engine: &Engine, as_json: bool) -> Result<()> {
    let (_, approvals) = waiting(engine).await?;
    if as_json {
        print::json(&approvals);
    } else {
        list(&approvals);
    }
    Ok(())
}

pub async fn list_questions(engine: &Engine, as_json: bool) -> Result<()> {
    let (questions, _) = waiting(engine).await?;
    if !as_json {
        list(&questions);
        return Ok(());
    }
    let mut objects = Vec::new();
    for Approval {
        id, run, preview, ..
    } in questions
    {
        if let Preview::Question { question, options } = preview {
            objects.push(json!({ "id": id, "run": run, "question": question, "options": options }));
        }
    }
    print::json(&objects);
    Ok(())
}

/// The agents' own questions, and the rest.
async fn waiting(engine: &Engine) -> Result<(Vec<Approval>, Vec<Approval>)> {
    let all = engine.inbox.approvals().await?.into_iter();
    Ok(all.partition(|approval| approval.options().is_some()))
}

fn list(approvals: &[Approval]) {
    if approvals.is_empty() {
        note("Nothing is waiting.");
    }
    for approval in approvals {
        say(format!(
            "{}  run {}  {}",
            approval.id,
            approval.run,
            print::question(approval)
        ));
    }
}

pub async fn approve(
    engine: &Engine,
    ids: &[String],
    always: bool,
    whole_command: bool,
) -> Result<()> {
    let pending = engine.inbox.approvals().await?;
    for (position, id) in ids.iter().enumerate() {
        let mut response = Response {
            whole_command,
            ..Decision::Approve.into()
        };
        let answered = async {
            if always {
                response.grant = Some(engine.inbox.narrowest_grant(id).await?);
            }
            respond(engine, id, response).await
        };
        // The grant for an earlier one may have answered it.
        let may_be_covered =
            always && position > 0 && pending.iter().any(|approval| approval.id == *id);
        match answered.await {
            Err(problem) if problem.code == Code::Settled && may_be_covered => {}
            result => result?,
        }
    }
    Ok(())
}

pub async fn answer(engine: &Engine, id: &str, text: &str) -> Result<()> {
    let (_, approvals) = waiting(engine).await?;
    if approvals.iter().any(|approval| approval.id == id) {
        let why = "This is a request for approval, and no question of the agent's.";
        return Err(
            Problem::new(Code::Usage, why).remedy("Use `paddock approve` or `paddock deny`.")
        );
    }
    respond(engine, id, Response::saying(text)).await
}

pub async fn respond(engine: &Engine, id: &str, response: Response) -> Result<()> {
    let approvals = engine.inbox.approvals().await?;
    engine.inbox.answer(id, response, "command line").await?;
    if let Some(Approval { run, .. }) = approvals.iter().find(|approval| approval.id == id)
        && engine.log.run(run).await?.status == Status::Paused
    {
        note(format!(
            "The answer is saved. Go on with: paddock resume {run}"
        ));
    }
    Ok(())
}
