import type { Overview } from "@/api/generated";
import { refresh, useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { FoldedList } from "@/components/FoldedList";
import { Dot } from "@/components/Marks";
import { ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { RunStatus } from "@/features/runs/RunStatus";
import { runName } from "@/features/runs/status";
import { runHref } from "@/lib/route";
import { plural, t } from "@/lib/text";
import { type News, newsOf } from "./news";
import "./SinceYouLooked.css";

/** Few enough to leave the form below in view. */
const MOST_ROWS = 4;

export function SinceYouLooked({ overview }: { overview: Overview }) {
  const markSeen = useCommand("mark_seen", () => refresh("overview"));
  const news = newsOf(overview);
  if (news.length === 0) return null;
  // A question stays until it is answered, so marking its run would change nothing here.
  const canMark = news.some(({ questions }) => questions === 0);
  const runs = overview.unseen.map(({ id }) => id);
  return (
    <Section
      title={t("Since you last looked")}
      action={
        canMark && (
          <Button
            variant="quiet"
            disabled={markSeen.isPending}
            onClick={() => markSeen.mutate({ runs })}
          >
            {t("Mark all as seen")}
          </Button>
        )
      }
    >
      <ProblemNotice problem={markSeen.error} />
      <div className="news framed">
        <FoldedList most={MOST_ROWS}>
          {news.map((item) => (
            <NewsRow key={item.run.id} {...item} />
          ))}
        </FoldedList>
      </div>
    </Section>
  );
}

function NewsRow({ run, questions }: News) {
  return (
    <li>
      <a className="news-row spread" href={runHref(run.id)}>
        <span className="truncate">{runName(run)}</span>
        <span className="news-status small muted">
          {questions > 0 ? (
            <>
              <Dot tone="amber" />
              {plural(questions, "{{count}} question waiting", "{{count}} questions waiting")}
            </>
          ) : (
            <RunStatus run={run} />
          )}
        </span>
      </a>
    </li>
  );
}
