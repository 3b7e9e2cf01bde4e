import { useMemo, useState } from "react";
import type { JsonValue, SentMessage, SentToModel, Speaker } from "@/api/generated";
import { useCommandQuery } from "@/api/queries";
import { CodeBlock } from "@/components/CodeBlock";
import { FormDialog } from "@/components/FormDialog";
import { ProblemNotice } from "@/components/Notice";
import { Pager } from "@/components/Pager";
import { Segmented } from "@/components/Segmented";
import { VisibleText } from "@/components/VisibleText";
import { grouped, prettyJson } from "@/lib/format";
import { plural, t } from "@/lib/text";
import "./SentDialog.css";

const PAGE_MESSAGES = 20;
const OPENING_CHARACTERS = 120;
const SPEAKERS: Record<Speaker, string> = {
  user: t("You"),
  agent: t("Agent"),
  paddock: "Paddock",
  tool: t("Tool"),
};
const PARTS = {
  messages: t("Messages"),
  system: t("System"),
  tools: t("Tools"),
  body: t("Raw body"),
};

export function SentDialog({
  run,
  step,
  onClose,
}: {
  run: string;
  step: number;
  onClose: () => void;
}) {
  const { data: sent, error } = useCommandQuery(
    "sent_to_model",
    { run, step },
    {
      staleTime: Infinity,
      gcTime: 0,
    },
  );
  const [part, setPart] = useState<keyof typeof PARTS>("messages");
  return (
    <FormDialog
      title={t("What the model was sent")}
      isBusy={false}
      onSubmit={onClose}
      onClose={onClose}
    >
      <div className="spread">
        <Segmented
          label={t("Part of the request")}
          options={PARTS}
          value={part}
          onValue={setPart}
        />
        {sent && (
          <span className="small muted">
            {plural(
              sent.messages.length,
              "{{count}} message · up to {{tokens}} tokens out",
              "{{count}} messages · up to {{tokens}} tokens out",
              { tokens: grouped(sent.max_output_tokens) },
            )}
          </span>
        )}
      </div>
      <div key={part} className="sent stack-tight">
        <ProblemNotice problem={error} />
        {!sent && !error && <p className="muted">{t("Reading the log…")}</p>}
        {sent && part === "messages" && <Messages messages={sent.messages} />}
        {sent && part === "system" && <CodeBlock label={t("System prompt")} text={sent.system} />}
        {sent && part === "tools" && <Tools tools={sent.tools} />}
        {sent && part === "body" && <Body body={sent.body} />}
      </div>
    </FormDialog>
  );
}

function Messages({ messages }: { messages: SentMessage[] }) {
  const [page, setPage] = useState(0);
  const end = messages.length - page * PAGE_MESSAGES;
  const start = Math.max(0, end - PAGE_MESSAGES);
  return (
    <>
      <Pager page={page} hasOlder={start > 0} onPage={setPage} />
      {messages.slice(start, end).map(({ speaker, text }, place) => {
        const name = `${start + place + 1}. ${SPEAKERS[speaker]}`;
        return <Folded key={name} name={name} opening={text} text={text} />;
      })}
    </>
  );
}

function Tools({ tools }: { tools: JsonValue[] }) {
  if (tools.length === 0) return <p className="muted">{t("No tools were offered.")}</p>;
  return tools.map((tool) => {
    const { name, description } = tool as { name: string; description: string };
    return <Folded key={name} name={name} opening={description} text={prettyJson(tool)} />;
  });
}

function Body({ body }: Pick<SentToModel, "body">) {
  const text = useMemo(() => prettyJson(body), [body]);
  if (body === null)
    return (
      <p className="muted">
        {t("The body cannot be formed, because this model is no longer set up.")}
      </p>
    );
  return (
    <>
      <p className="small muted">{t("Formed with the model's settings as they are now.")}</p>
      <CodeBlock label={t("Request body")} text={text} />
    </>
  );
}

/** Its text is only drawn while it is open. */
function Folded({ name, opening, text }: { name: string; opening: string; text: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="stack-details" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="truncate">
        <strong>
          <VisibleText text={name} />
        </strong>{" "}
        <span className="muted">
          <VisibleText text={opening.slice(0, OPENING_CHARACTERS)} />
        </span>
      </summary>
      {isOpen && <CodeBlock label={name} text={text} />}
    </details>
  );
}
