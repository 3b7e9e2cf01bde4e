//! Asking the providers, in order, and what becomes of their answers.

use super::{Flow, HookEvent, HookProvider};
use crate::event::{Ending, EventKind, Pause};
use crate::journal::Journal;
use crate::{Code, Problem};
use futures::FutureExt;
use std::panic::AssertUnwindSafe;

/// An answer that holds something up, with the provider's name in its text.
#[derive(Debug, Clone)]
pub(crate) enum Objection {
    Cancel(String),
    /// The provider failed. That cancels too, but says nothing against what it was asked about.
    Broken(String),
    Steer(String),
    Pause(Pause),
    Abort(String),
}

impl Objection {
    pub fn of(name: &str, flow: Flow) -> Option<Self> {
        match flow {
            Flow::Continue | Flow::Note(_) => None,
            Flow::Pause(pause) => Some(Self::Pause(pause)),
            Flow::Cancel(why) => Some(Self::Cancel(format!("{name}: {why}"))),
            Flow::Steer(advice) => Some(Self::Steer(format!("{name}: {advice}"))),
            Flow::Abort(why) => Some(Self::Abort(format!("{name}: {why}"))),
        }
    }
}

impl From<Objection> for Ending {
    fn from(objection: Objection) -> Self {
        match objection {
            Objection::Pause(pause) => pause.into(),
            Objection::Cancel(why)
            | Objection::Broken(why)
            | Objection::Steer(why)
            | Objection::Abort(why) => Problem::new(Code::Hook, why).into(),
        }
    }
}

#[derive(Default)]
#[must_use]
pub(crate) struct Answers {
    objections: Vec<Objection>,
    /// Notes for the timeline, and guidance for the model.
    events: Vec<EventKind>,
}

impl Answers {
    pub fn record(self, journal: &mut Journal) -> Vec<Objection> {
        self.events
            .into_iter()
            .for_each(|event| journal.record(event));
        self.objections
    }

    /// For an event that is fired a second time, whose notes and guidance are on record already.
    pub fn require_again(self) -> Result<(), Ending> {
        self.objections
            .into_iter()
            .next()
            .map_or(Ok(()), |objection| Err(objection.into()))
    }

    /// For an event at which any objection ends the invocation.
    pub fn require(self, journal: &mut Journal) -> Result<(), Ending> {
        self.record(journal)
            .into_iter()
            .next()
            .map_or(Ok(()), |objection| Err(objection.into()))
    }
}

/// An objection to a "before" event is final. An "after" event reaches everyone, so that costs are
/// settled and results masked whatever the others say.
pub(crate) async fn fire<E: HookEvent>(
    mut providers: Vec<&dyn HookProvider>,
    event: &mut E,
) -> Answers {
    if E::AFTER {
        providers.reverse();
    }
    let mut answers = Answers::default();
    for provider in providers {
        let name = provider.name();
        let answer = tokio::time::timeout(
            provider.timeout(),
            AssertUnwindSafe(event.deliver(provider)).catch_unwind(),
        );
        let cancel = |why: String| Objection::Broken(format!("{name} {why}"));
        match answer.await {
            Ok(Ok(Ok(Flow::Note(text)))) => answers.events.push(EventKind::HookActed {
                hook: name.into(),
                text,
            }),
            Ok(Ok(Ok(Flow::Steer(advice)))) if !E::GUIDANCE_CANCELS => {
                answers.events.push(EventKind::NoticeQueued {
                    text: format!("GUIDANCE: {name}: {advice}"),
                })
            }
            Ok(Ok(Ok(flow))) => answers.objections.extend(Objection::of(name, flow)),
            Ok(Ok(Err(problem))) => answers
                .objections
                .push(cancel(format!("failed: {}", problem.message))),
            Ok(Err(_)) => answers.objections.push(cancel("crashed".into())),
            Err(_) => answers
                .objections
                .push(cancel("did not answer in time".into())),
        }
        if answers
            .objections
            .iter()
            .any(|objection| !matches!(objection, Objection::Pause(_)))
        {
            event.objected();
        }
        if !E::AFTER && !answers.objections.is_empty() {
            break;
        }
    }
    answers
}
