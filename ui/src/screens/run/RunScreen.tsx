import * as Tabs from "@radix-ui/react-tabs";
import { type KeyboardEvent, useCallback, useEffect, useLayoutEffect, useState } from "react";
import type { Approval, RunView } from "@/api/generated";
import { ProblemNotice } from "@/components/Notice";
import { Page } from "@/components/Page";
import { isGoing } from "@/features/runs/status";
import { folderInPlace, isConnected } from "@/features/sandbox/places";
import { focusRunTab } from "@/lib/focus";
import { goesBack } from "@/lib/keys";
import { rich } from "@/lib/richText";
import { navigate, pageHref, type RunTab, runHref, toRunTab } from "@/lib/route";
import { t } from "@/lib/text";
import { Composer } from "./Composer";
import { ConnectedNotice } from "./ConnectedNotice";
import { Changes } from "./changes/Changes";
import { InPlace } from "./changes/NoChanges";
import { useReview } from "./changes/useReview";
import { Conversation } from "./conversation/Conversation";
import { SidePanel } from "./details/SidePanel";
import { Digest } from "./digest/Digest";
import { Plan } from "./Plan";
import { RunBanner } from "./RunBanner";
import { RunHeader } from "./RunHeader";
import { RunTabs } from "./RunTabs";
import { useRunView } from "./runFeed";
import { Sandbox } from "./sandbox/Sandbox";
import type { Selection } from "./selection";
import { shownTab } from "./shownTab";
import { type Level, Timeline } from "./timeline/Timeline";
import { useLinkedStep } from "./useLinkedStep";
import { useMarkSeen } from "./useMarkSeen";
import "./RunScreen.css";

type Props = { tab?: RunTab; seq?: number; approvals: Approval[] };

export function RunScreen({ run, ...props }: Props & { run: string }) {
  const { view, isTail = false, problem } = useRunView(run);
  if (!view)
    return (
      problem && (
        <Page title={t("This run cannot be shown")}>
          <ProblemNotice problem={problem} />
          <p>
            {rich("Every run that is kept is in <link>History</link>.", {
              link: (text) => <a href={pageHref("history")}>{text}</a>,
            })}
          </p>
        </Page>
      )
    );
  return (
    <>
      <ProblemNotice problem={problem} />
      <LoadedRun view={view} isTail={isTail} {...props} />
    </>
  );
}

function LoadedRun({
  view,
  isTail,
  tab: askedTab,
  seq,
  approvals,
}: Props & { view: RunView; isTail: boolean }) {
  const { summary: run } = view;
  const folder = folderInPlace(run.setup.place);
  const isAtRest = !isGoing(run);
  const tab = shownTab(askedTab, isAtRest);
  // The address keeps the choice, so that the tab stays when the run comes to rest.
  useLayoutEffect(() => {
    if (tab !== askedTab) location.replace(runHref(run.id, tab));
  }, [run.id, tab, askedTab]);
  useMarkSeen(run);
  const [level, setLevel] = useState<Level>("steps");
  const [chosen, setSelection] = useState<Selection>();
  // The digest can choose a step before the earlier ones are here, and a tail counts differently.
  const selection = isTail ? undefined : chosen;
  const linked = useLinkedStep(run.id, isTail ? undefined : seq, setSelection);
  const select = isTail ? undefined : setSelection;
  // A step's details have no bearing on the changes, which need the width.
  useEffect(() => {
    if (tab === "changes") setSelection(undefined);
  }, [tab]);
  const { review, problem, counts } = useReview(view, tab === "changes");

  const closeDetails = useCallback(() => {
    if (!document.activeElement?.closest(".run-pane")) focusRunTab();
    setSelection(undefined);
  }, []);
  const openTab = useCallback(
    (name: string) => navigate(runHref(run.id, toRunTab(name))),
    [run.id],
  );

  function showStep(index: number) {
    setSelection({ kind: "step", index });
    setLevel("steps");
    openTab("timeline");
  }

  function onKeyDown({ nativeEvent, target }: KeyboardEvent) {
    // Escape in a field or a confirmation is not meant for the details.
    const isBrowsing =
      target instanceof Element && target.closest(".run-pane, .side-panel-details");
    if (selection && isBrowsing && goesBack(nativeEvent)) closeDetails();
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it hears Escape from the controls in it
    <div
      className="run"
      onKeyDown={onKeyDown}
      data-run={run.id}
      data-run-status={run.status}
      data-tab={tab}
      data-examining={tab === "timeline" && (level === "waterfall" || selection !== undefined)}
    >
      <Tabs.Root className="run-body" value={tab} onValueChange={openTab}>
        <RunHeader run={run} steps={view.steps} />
        {run.plan.length > 0 && <Plan steps={run.plan} />}
        <RunTabs
          {...counts}
          hasDigest={isAtRest}
          level={tab === "timeline" ? level : undefined}
          onLevel={setLevel}
        />
        {isTail && (
          <p className="run-loading small muted" role="status">
            {t("Loading earlier steps…")}
          </p>
        )}
        <Tabs.Content className="run-pane" value="digest" tabIndex={-1}>
          <Digest run={run} onStep={showStep} />
        </Tabs.Content>
        <Tabs.Content className="run-pane" value="timeline" tabIndex={-1}>
          <Timeline
            key={`${isTail} ${linked}`}
            level={level}
            view={view}
            selection={selection}
            onSelect={select}
          />
        </Tabs.Content>
        <Tabs.Content className="run-pane" value="conversation" tabIndex={-1}>
          <Conversation key={String(isTail)} view={view} onSelect={select} />
        </Tabs.Content>
        <Tabs.Content className="run-pane" value="changes" tabIndex={-1}>
          {folder === null ? (
            <Changes run={run} review={review} problem={problem} />
          ) : (
            <InPlace folder={folder} />
          )}
        </Tabs.Content>
        {/* Always mounted, so that its terminal outlasts a look at another tab. */}
        <Tabs.Content
          className="run-pane"
          value="sandbox"
          tabIndex={-1}
          forceMount
          hidden={tab !== "sandbox"}
        >
          <Sandbox
            run={run}
            steps={view.steps}
            protections={view.protections}
            isShown={tab === "sandbox"}
          />
        </Tabs.Content>
        <div className="run-foot stack">
          <RunBanner run={run} tab={tab} />
          {isConnected(run.setup.place) ? (
            <ConnectedNotice run={run} protections={view.protections} />
          ) : (
            <Composer run={run} unread={view.queued.length} />
          )}
        </div>
      </Tabs.Root>
      <SidePanel
        run={run}
        steps={view.steps}
        approvals={approvals}
        selection={selection}
        onClose={closeDetails}
      />
    </div>
  );
}
