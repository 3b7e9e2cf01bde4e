import type { ReactElement, ReactNode } from "react";
import type { Digest, RunSummary } from "@/api/generated";
import { ChangeBadge } from "@/components/ChangeBadge";
import { FoldedList } from "@/components/FoldedList";
import { Badge } from "@/components/Marks";
import { VisibleCode, VisibleText } from "@/components/VisibleText";
import { engineText } from "@/lib/engineText";
import { endpoint } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { richPlural } from "@/lib/richText";
import { runHref } from "@/lib/route";
import { t } from "@/lib/text";

const MOST_ROWS = 8;

type Leading = { onStep: (index: number) => void };
type Props<List extends keyof Digest> = Pick<Digest, List> & Leading;

export function FailedCommands({ failed, onStep }: Props<"failed">) {
  return (
    <List title={t("Commands that failed")}>
      {failed.map(({ command, result, step, passed_later }) => (
        <Line
          key={`${step} ${command}`}
          text={command}
          step={step}
          isQuiet={passed_later}
          onStep={onStep}
        >
          <Remark
            text={
              passed_later
                ? t("{{result}}, passed later", { result: engineText(result) })
                : engineText(result)
            }
          />
          {!passed_later && <Badge tone="red">{t("Still failing")}</Badge>}
        </Line>
      ))}
    </List>
  );
}

export function Files({ files, run, onStep }: Props<"files"> & { run: RunSummary }) {
  // Older versions did not record which files a step changed.
  if (files.length === 0 && run.changes.files > 0)
    return (
      <Section title={t("Files changed")}>
        <p className="muted">
          {richPlural(
            run.changes.files,
            "See the {{count}} file in <link>Changes</link>.",
            "See the {{count}} files in <link>Changes</link>.",
            { link: (text) => <a href={runHref(run.id, "changes")}>{text}</a> },
          )}
        </p>
      </Section>
    );
  return (
    <List title={t("Files changed")}>
      {files.map(({ path, change, step }) => (
        <Line key={path} text={path} step={step} onStep={onStep}>
          {step === null && <Remark text={t("by a process in the background")} />}
          <ChangeBadge change={change} />
        </Line>
      ))}
    </List>
  );
}

export function Hosts({ hosts, onStep }: Props<"hosts">) {
  return (
    <List title={t("Hosts reached")}>
      {hosts.map((host) => (
        <Line key={endpoint(host)} text={endpoint(host)} step={host.step} onStep={onStep} />
      ))}
    </List>
  );
}

export function Denials({ denied, onStep }: Props<"denied">) {
  return (
    <List title={t("Denied")}>
      {denied.map(({ tool, subject, reason, step }) => (
        <Line key={step} text={`${tool} ${subject}`} step={step} onStep={onStep}>
          <Remark text={reason} />
        </Line>
      ))}
    </List>
  );
}

/** Its children are the line that opens on the commands. */
export function Commands({
  commands,
  onStep,
  children,
}: Props<"commands"> & { children: ReactNode }) {
  if (commands.length === 0) return <p className="muted">{children}</p>;
  return (
    <details>
      <summary className="muted">{children}</summary>
      <FoldedList most={MOST_ROWS}>
        {commands.map(({ command, result, step }) => (
          <Line key={step} text={command} step={step} onStep={onStep}>
            <Remark text={engineText(result)} />
          </Line>
        ))}
      </FoldedList>
    </details>
  );
}

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <h2 className="digest-heading">{title}</h2>
      {children}
    </section>
  );
}

function List({ title, children: rows }: { title: string; children: ReactElement[] }) {
  if (rows.length === 0) return null;
  return (
    <Section title={title}>
      <FoldedList most={MOST_ROWS}>{rows}</FoldedList>
    </Section>
  );
}

type LineProps = Leading & {
  text: string;
  step: number | null;
  isQuiet?: boolean;
  children?: ReactNode;
};

function Line({ text, step, isQuiet = false, onStep, children }: LineProps) {
  return (
    <li>
      <button
        type="button"
        className="digest-line row"
        title={visible(text)}
        disabled={step === null}
        onClick={() => step !== null && onStep(step)}
      >
        <VisibleCode className={isQuiet ? "truncate muted" : "truncate"} text={text} />
        {children}
      </button>
    </li>
  );
}

function Remark({ text }: { text: string }) {
  return (
    <span className="digest-remark truncate small muted" title={visible(text)}>
      <VisibleText text={text} />
    </span>
  );
}
