import { useState } from "react";
import type { Telemetry } from "@/api/generated";
import { CodeField } from "@/components/CodeField";
import { TextField } from "@/components/Field";
import { OptionsForm } from "@/features/options/OptionsForm";
import { addressFault } from "@/lib/faults";
import { formatPairs, parsePairs } from "@/lib/pairs";
import { t } from "@/lib/text";

type Headers = Telemetry["headers"];
const SEPARATOR = ": ";

export function TelemetryForm() {
  return (
    <OptionsForm
      section="telemetry"
      title={t("Traces")}
      lead={t(
        "Sends each run's traces to an OpenTelemetry collector. Nothing is sent while the endpoint is empty.",
      )}
      tidy={(telemetry) => (telemetry?.otlp_endpoint ? telemetry : null)}
    >
      {(telemetry, set) => (
        <>
          <TextField
            label={t("OTLP endpoint")}
            placeholder="http://localhost:4318"
            hint={t("The collector's address for OTLP over HTTP.")}
            fault={addressFault(telemetry?.otlp_endpoint ?? "")}
            value={telemetry?.otlp_endpoint ?? ""}
            onValue={(typed) => set({ headers: {}, ...telemetry, otlp_endpoint: typed.trim() })}
          />
          {telemetry?.otlp_endpoint && (
            <HeadersField
              headers={telemetry.headers}
              onHeaders={(headers) => set({ ...telemetry, headers })}
            />
          )}
        </>
      )}
    </OptionsForm>
  );
}

function HeadersField({
  headers,
  onHeaders,
}: {
  headers: Headers;
  onHeaders: (headers: Headers) => void;
}) {
  // Kept while it is being typed, and for as long as it cannot be read.
  const [typed, setTyped] = useState<string>();
  const text = typed ?? formatPairs(headers, SEPARATOR);
  const { error } = parsePairs(text, SEPARATOR, headers);
  return (
    <CodeField
      label={t("OTLP headers")}
      rows={2}
      placeholder={t("name: value")}
      hint={t(`One on each line. Write \${NAME} to take a secret from the environment.`)}
      fault={error}
      value={text}
      onBlur={() => !error && setTyped(undefined)}
      onValue={(changed) => {
        setTyped(changed);
        onHeaders(parsePairs(changed, SEPARATOR, headers).value ?? headers);
      }}
    />
  );
}
