//! Putting all of a reply's questions at once, so that a person need come only once.
//!
//! Nothing is cleared here. At its turn, a call that has a question crosses the whole gate as a
//! resumed one does, and is asked about again unless it is still what the person saw.

use super::{
    call::CallGate,
    question::ask,
    subject::{Judged, Subject},
};
use crate::{message::ToolCall, settings::Guards, tool::Proposal};

impl CallGate<'_> {
    pub(super) async fn ask_ahead(&self) {
        let guards = self.run.guards();
        if !guards.asks_ahead {
            return;
        }
        let state = self.run.journal.state();
        let calls = state.open_calls.iter().map(|open| &open.call);
        let mut passed_over = Vec::new();
        for call in calls.skip_while(|call| call.id != self.call.id).skip(1) {
            passed_over.push(call);
            if state.question_about(&call.id).is_none()
                && let Some((judged, proposal)) = self.foresee_question(call, &guards).await
            {
                // The timeline has the calls in the order in which they are recorded.
                for call in passed_over.drain(..) {
                    self.record_proposal(call);
                }
                judged.record(self.run);
                ask(self.run, &judged.question(self.run, proposal));
            }
        }
    }

    /// `None` also for a call that cannot be shown yet, such as an edit of a file still to be made.
    async fn foresee_question(
        &self,
        call: &ToolCall,
        guards: &Guards,
    ) -> Option<(Judged, Proposal)> {
        let tool = guards
            .tool(&call.name)
            .filter(|_| call.malformed.is_none())?;
        let sandbox = guards.sandbox.as_ref();
        let subject = Subject {
            id: call.id.clone(),
            action: call.name.clone(),
            kind: tool.spec().kind,
            input: tool.normalise(&call.input, sandbox).await.ok()?,
            fingerprint: tool.fingerprint().map(str::to_owned),
            ..Subject::default()
        };
        let judged = subject.weigh(self.run, guards).await;
        if !judged.needs_person() || self.follows_a_call_on_its_file(call) {
            return None;
        }
        let proposal = tool.propose(&judged.subject.input, sandbox).await.ok()?;
        Some((judged, proposal))
    }

    /// Its diff would be out of date by its turn, and the person would be asked twice.
    fn follows_a_call_on_its_file(&self, call: &ToolCall) -> bool {
        let Some(path) = call.input.get("path") else {
            return false;
        };
        let state = self.run.journal.state();
        let mut earlier = state
            .open_calls
            .iter()
            .take_while(|open| open.call.id != call.id);
        earlier.any(|open| open.call.input.get("path") == Some(path))
    }
}
