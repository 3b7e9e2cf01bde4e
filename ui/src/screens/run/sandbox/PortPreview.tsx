import { openLocalPort } from "@/api/transport";
import { useAction } from "@/api/useAction";
import { Button } from "@/components/Button";
import { TextField } from "@/components/Field";
import { Form } from "@/components/Form";
import { ProblemNotice } from "@/components/Notice";
import { rich } from "@/lib/richText";
import { t } from "@/lib/text";
import { parsePort } from "./port";
import type { Preview } from "./usePreview";

export function PortPreview({ run, preview }: { run: string; preview: Preview }) {
  const { forward } = preview;
  const port = parsePort(preview.port);
  const open = useAction({ mutationFn: openLocalPort });
  return (
    <Form
      className="stack-tight"
      isBusy={forward.isPending}
      onSubmit={() => port && forward.mutate({ run, port })}
    >
      <TextField
        label={t("Port")}
        hint={
          preview.isSandboxUp
            ? t("Of a server in the sandbox. Only this computer can reach the preview.")
            : t("Open the terminal and start the server there first.")
        }
        required
        inputMode="numeric"
        placeholder="3000"
        fault={preview.port && !port ? t("Give a number from 1 to 65535.") : undefined}
        value={preview.port}
        onValue={preview.setPort}
        beside={
          <Button type="submit" disabled={forward.isPending}>
            {t("Preview")}
          </Button>
        }
      />
      {forward.isSuccess && (
        <div className="actions">
          <p role="status">
            {rich("Port {{port}} is at {{address}}", {
              port: forward.variables.port,
              address: <code>{`http://127.0.0.1:${forward.data}/`}</code>,
            })}
          </p>
          <Button onClick={() => open.mutate(forward.data)}>{t("Open in browser")}</Button>
        </div>
      )}
      <ProblemNotice problem={forward.error ?? open.error} />
    </Form>
  );
}
