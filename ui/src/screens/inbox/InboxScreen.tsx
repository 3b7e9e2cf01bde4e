import { Inbox } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Overview, RunSummary } from "@/api/generated";
import { EmptyState } from "@/components/EmptyState";
import { Page } from "@/components/Page";
import { ApprovalCard } from "@/features/approval/ApprovalCard";
import type { CardHandle } from "@/features/approval/cardHandle";
import { callsToApproveTogether } from "@/features/approval/questions";
import { useQuestions } from "@/features/approval/useAnswer";
import { ResumeBanner } from "@/features/resume/ResumeBanner";
import { RunFolder } from "@/features/runs/RunStatus";
import { runName } from "@/features/runs/status";
import { DIALOGS } from "@/lib/keepFocus";
import { rich } from "@/lib/richText";
import { runHref } from "@/lib/route";
import { t } from "@/lib/text";
import { useKeyDown } from "@/lib/useKeyDown";
import { InboxList } from "./InboxList";
import { inboxItems } from "./inboxItems";
import { focusOf, inboxAction } from "./inboxKeys";
import { type Selection, selectedIndex } from "./selection";
import "./InboxScreen.css";

export function InboxScreen({ overview }: { overview: Overview }) {
  const questions = useQuestions(overview.approvals);
  const items = inboxItems(overview, questions);
  // Coming back finds the request that was being answered.
  const [selection, setSelection] = useState<Selection>({
    id: questions.find(({ isBegun }) => isBegun)?.approval.id,
    index: 0,
  });
  const index = selectedIndex(
    items.map(({ id }) => id),
    selection,
  );
  const item = items[index];
  if (selection.id !== item?.id || selection.index !== index) setSelection({ id: item?.id, index });

  const together = item?.approval ? callsToApproveTogether(questions, item.approval.run) : [];
  const timeline = item?.approval && runHref(item.approval.run, "timeline");
  const list = useRef<HTMLDivElement>(null);
  const card = useRef<CardHandle>(null);

  // A key must not answer a request whose command has scrolled out of sight.
  const selected = item?.id;
  useEffect(() => {
    if (selected) list.current?.closest(".page")?.scrollTo(0, 0);
  }, [selected]);

  function select(place: number) {
    if (items[place]) setSelection({ id: items[place].id, index: place });
  }

  useKeyDown((event) => {
    if (!(event.target instanceof Element)) return;
    const action = inboxAction(event, focusOf(event.target));
    if (!action || document.querySelector(DIALOGS)) return;
    event.preventDefault();
    if (action === "next" || action === "previous") {
      list.current?.focus();
      // At once, so that the very next key finds the new card.
      flushSync(() => select(index + (action === "next" ? 1 : -1)));
    } else card.current?.[action]();
  });

  return (
    <Page title={t("Inbox")} lead={t("Everything that waits for you, across all runs.")} isWide>
      <div className={item && "inbox"}>
        <InboxList ref={list} items={items} selected={selected} onSelect={select} />
        {item ? (
          <div key={item.id} className="card stack">
            {item.run && <RunLink run={item.run} />}
            {item.approval && together.length > 0 && (
              <p className="small muted">
                {rich("This run has {{number}} calls waiting. <link>Answer them together</link>", {
                  number: together.length,
                  link: (text) => <a href={timeline}>{text}</a>,
                })}
              </p>
            )}
            {item.approval ? (
              <ApprovalCard
                ref={card}
                approval={item.approval}
                position={index + 1}
                total={questions.length}
                isGone={item.isGone}
                onLeave={() => list.current?.focus()}
              />
            ) : (
              item.run && <ResumeBanner run={item.run} />
            )}
          </div>
        ) : (
          <EmptyState icon={Inbox} title={t("Nothing needs you")}>
            {t(
              "When an agent asks for approval or a run pauses, it shows up here. You can turn to something else meanwhile.",
            )}
          </EmptyState>
        )}
      </div>
    </Page>
  );
}

function RunLink({ run }: { run: RunSummary }) {
  return (
    <p className="inbox-run spread">
      <a className="inbox-task truncate" href={runHref(run.id)}>
        {runName(run)}
      </a>
      <span className="inbox-folder truncate truncate-start small muted">
        <RunFolder run={run} />
      </span>
    </p>
  );
}
