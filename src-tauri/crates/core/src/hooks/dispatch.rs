//! Asking the providers, in order, and what becomes of their answers.

use super::events::{Flow, HookEvent, HookProvider, Timing};
use crate::{
    event::{Ending, EventKind, Pause},
    journal::Journal,
    prelude::*,
    wait::UntimedWait,
};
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
    /// A pause has none: it says nothing against what it holds up.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Cancel(why) | Self::Broken(why) | Self::Steer(why) | Self::Abort(why) => {
                Some(why)
            }
            Self::Pause(_) => None,
        }
    }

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
    pub fn record(self, journal: &Journal) -> Vec<Objection> {
        for event in self.events {
            journal.record(event);
        }
        self.objections
    }

    /// For an event at which any objection ends the invocation.
    pub fn require(self, journal: &Journal) -> Result<(), Ending> {
        end_on_first(self.record(journal))
    }

    /// For an event that is fired a second time, whose notes and guidance are on record already.
    pub fn require_again(self) -> Result<(), Ending> {
        end_on_first(self.objections)
    }
}

fn end_on_first(objections: Vec<Objection>) -> Result<(), Ending> {
    match objections.into_iter().next() {
        Some(objection) => Err(objection.into()),
        None => Ok(()),
    }
}

/// Waits for a provider's answer. One that panics or takes too long is broken.
pub(crate) async fn guarded<T>(
    provider: &dyn HookProvider,
    waits: &UntimedWait,
    answer: impl Future<Output = T>,
) -> Result<T, Objection> {
    let broken = |how| Objection::Broken(format!("{} {how}", provider.name()));
    let answer = AssertUnwindSafe(answer).catch_unwind();
    match waits.timeout(provider.timeout(), answer).await {
        Some(Ok(answer)) => Ok(answer),
        Some(Err(_)) => Err(broken("crashed")),
        None => Err(broken("did not answer in time")),
    }
}

pub(crate) async fn fire<E: HookEvent>(
    mut providers: Vec<&dyn HookProvider>,
    event: &mut E,
) -> Answers {
    if E::TIMING == Timing::After {
        providers.reverse();
    }
    let mut answers = Answers::default();
    for provider in providers {
        let name = provider.name();
        let answer = guarded(provider, &UntimedWait::default(), event.deliver(provider)).await;
        let objection = match answer {
            Ok(Ok(Flow::Note(text))) => {
                answers.events.push(EventKind::HookActed {
                    hook: name.into(),
                    text,
                });
                continue;
            }
            Ok(Ok(Flow::Steer(advice))) if E::TIMING != Timing::BeforeCall => {
                let text = format!("GUIDANCE: {name}: {advice}");
                answers.events.push(EventKind::NoticeQueued { text });
                continue;
            }
            Ok(Ok(flow)) => Objection::of(name, flow),
            Ok(Err(problem)) => Some(Objection::Broken(format!(
                "{name} failed: {}",
                problem.message
            ))),
            Err(broken) => Some(broken),
        };
        let Some(objection) = objection else { continue };
        if !matches!(objection, Objection::Pause(_)) {
            event.objected();
        }
        answers.objections.push(objection);
        if E::TIMING != Timing::After {
            break;
        }
    }
    answers
}
