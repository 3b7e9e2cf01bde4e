//! What all of supervision works with: the journal, the settings in force, the stop signal.

use crate::{
    event::{Ending, EventKind},
    hooks::{AdvicePoint, Flow, Objection, PluginContext, SideModel, guarded},
    inbox::Inbox,
    journal::Journal,
    lock,
    settings::{Guards, Settings},
};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};
use tokio_util::sync::CancellationToken;

pub struct ActiveRun {
    pub journal: Arc<Journal>,
    pub settings: Arc<dyn Settings>,
    /// As the settings were when they were last followed. Their plugins have been started.
    pub guards: Mutex<Arc<Guards>>,
    pub inbox: Arc<dyn Inbox>,
    pub stop: CancellationToken,
    /// The calls about which nobody is to be asked any more, each with the reason.
    pub abandoned: Mutex<HashMap<String, String>>,
}

impl ActiveRun {
    pub(crate) fn guards(&self) -> Arc<Guards> {
        lock(&self.guards).clone()
    }

    /// Takes over what the user has changed. Everything that judges a step does this first.
    pub(crate) async fn follow_settings(&self) -> Result<Arc<Guards>, Ending> {
        let now = self.unless_stopped(self.settings.guards()).await??;
        let before = self.guards();
        if Arc::ptr_eq(&now, &before) {
            return Ok(now);
        }
        self.journal.hide(&now.keys);
        let started = before.registry.plugins();
        for plugin in now.registry.plugins() {
            if !started.iter().any(|started| Arc::ptr_eq(started, plugin)) {
                self.unless_stopped(plugin.init(&self.journal.state()))
                    .await??;
            }
        }
        *lock(&self.guards) = now.clone();
        Ok(now)
    }

    /// Gives up on `work` as soon as the run is stopped.
    pub(crate) async fn unless_stopped<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> Result<T, Ending> {
        tokio::select! {
            biased;
            () = self.stop.cancelled() => Err(Ending::Stopped),
            result = work => Ok(result),
        }
    }

    pub(crate) fn plugin_context<'a>(
        &'a self,
        guards: &'a Guards,
        model: Option<&'a dyn SideModel>,
    ) -> PluginContext<'a> {
        PluginContext {
            journal: &self.journal,
            sandbox: guards.sandbox.as_ref(),
            model,
            waits: Default::default(),
        }
    }

    /// Asks each plugin in turn, until one objects.
    pub(crate) async fn advise(
        &self,
        guards: &Guards,
        point: AdvicePoint<'_>,
        model: Option<&dyn SideModel>,
    ) -> Result<Option<Objection>, Ending> {
        let context = self.plugin_context(guards, model);
        for plugin in guards.registry.plugins() {
            let advice = plugin.advise(point, &context);
            let flow = match guarded(plugin.as_ref(), &context.waits, advice).await {
                Ok(flow) => flow?,
                Err(broken) => return Ok(Some(broken)),
            };
            match flow {
                Flow::Continue => {}
                Flow::Note(text) => self.journal.record(EventKind::HookActed {
                    hook: plugin.name().into(),
                    text,
                }),
                Flow::Steer(text) if !matches!(point, AdvicePoint::ToolCall(_)) => {
                    self.journal.record(EventKind::NoticeQueued { text })
                }
                flow => return Ok(Objection::of(plugin.name(), flow)),
            }
        }
        Ok(None)
    }
}
