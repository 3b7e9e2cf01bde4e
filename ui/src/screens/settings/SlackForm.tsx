import { useRef } from "react";
import type { SlackDraft } from "@/api/generated";
import { refreshConfiguration, useCommand } from "@/api/queries";
import { Button, SubmitButton } from "@/components/Button";
import { FieldRow, TextField } from "@/components/Field";
import { Form } from "@/components/Form";
import { ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { isSame } from "@/lib/isSame";
import { splitNames } from "@/lib/lists";
import { rich } from "@/lib/richText";
import { t } from "@/lib/text";
import { useEdits } from "@/lib/useEdits";

export function SlackForm({ slack }: { slack: SlackDraft | null }) {
  const { fields, isEdited, bind, forget } = useEdits(
    "slack",
    {
      channel: slack?.channel ?? "",
      approvers: slack?.approvers.join(", ") ?? "",
      app_token: "",
      bot_token: "",
    },
    ["app_token", "bot_token"],
  );
  const sent = useRef(fields);
  const save = useCommand("save_slack", (_, { slack: saved }) =>
    refreshConfiguration().then(() => forget(saved ? sent.current : undefined)),
  );
  const outcome = slack ? t("Saved") : t("Turned off");
  const token = {
    type: "password",
    required: !slack,
    hint: slack ? t("Leave it empty to keep the one in the keyring.") : t("Goes to the keyring."),
  };

  function submit() {
    sent.current = fields;
    save.mutate({
      slack: {
        channel: fields.channel,
        approvers: splitNames(fields.approvers),
        app_token: fields.app_token.trim() || null,
        bot_token: fields.bot_token.trim() || null,
      },
    });
  }

  return (
    <Section title="Slack">
      <Form className="card stack" isBusy={save.isPending} onSubmit={submit}>
        <p className="muted">
          {rich(
            "Answer requests from a Slack channel. You need a Slack app with Socket Mode and interactivity, an app token with {{appScope}}, and a bot token with {{botScope}}. The commands and diffs that need approval are sent to Slack.",
            { appScope: <code>connections:write</code>, botScope: <code>chat:write</code> },
          )}
        </p>
        <FieldRow>
          <TextField
            label={t("Slack channel")}
            required
            placeholder="C0123456789"
            hint={t("The channel's id.")}
            {...bind("channel")}
          />
          <TextField
            label={t("Who may answer")}
            required
            placeholder="U0123456789"
            hint={t("Member ids, separated by commas.")}
            {...bind("approvers")}
          />
        </FieldRow>
        <FieldRow>
          <TextField
            label={t("App token")}
            placeholder="xapp-…"
            {...token}
            {...bind("app_token")}
          />
          <TextField
            label={t("Bot token")}
            placeholder="xoxb-…"
            {...token}
            {...bind("bot_token")}
          />
        </FieldRow>
        {(!save.variables?.slack || isSame(sent.current, fields)) && (
          <ProblemNotice problem={save.error} />
        )}
        <div className="actions">
          <SubmitButton disabled={save.isPending}>{t("Save Slack")}</SubmitButton>
          {slack && (
            <Button disabled={save.isPending} onClick={() => save.mutate({ slack: null })}>
              {t("Turn off")}
            </Button>
          )}
          {isEdited && <Button onClick={() => forget()}>{t("Revert")}</Button>}
          <span className="muted" role="status">
            {isEdited ? t("Not saved yet") : save.isSuccess && outcome}
          </span>
        </div>
      </Form>
    </Section>
  );
}
