import type { Problem } from "@/api/generated";
import { useCommandQuery } from "@/api/queries";
import { Button } from "@/components/Button";
import { Checkbox } from "@/components/Checkbox";
import { ChoiceCards } from "@/components/ChoiceCards";
import { Facts } from "@/components/Facts";
import { TextField } from "@/components/Field";
import { DockerProblem } from "@/features/sandbox/DockerProblem";
import { Protections } from "@/features/sandbox/Protections";
import { PLACES } from "@/features/sandbox/places";
import { type PlaceFields, toPlace } from "./placeFields";

const KINDS = ["docker", "virtual", "attach", "ssh"] as const;
const CHOICES = KINDS.map((value) => ({ value, ...PLACES[value] }));
const TARGETS = {
  attach: {
    field: "container",
    label: "Container name",
    hint: "Check it to see which protections it has and lacks.",
  },
  ssh: {
    field: "host",
    label: "Host",
    hint: "As you would give it to ssh. Check connects, and shows what holds there.",
  },
} as const;

/** The answer to Check would otherwise appear below the window's edge. */
const reveal = (element: HTMLElement | null) => void element?.scrollIntoView({ block: "nearest" });

type Props = {
  fields: PlaceFields;
  /** Shown elsewhere, and so not repeated here. */
  shownProblem: Problem | null;
  onChange: (changed: Partial<PlaceFields>) => void;
};

export function SandboxPicker({ fields, shownProblem, onChange }: Props) {
  const place = toPlace(fields);
  const target =
    fields.kind === "attach" || fields.kind === "ssh" ? TARGETS[fields.kind] : undefined;
  const protections = useCommandQuery(
    "protections",
    { place },
    {
      // Asking connects, so someone else's container or machine is only asked by the button.
      enabled: !target,
      gcTime: 0,
    },
  );

  return (
    <ChoiceCards
      legend="Sandbox"
      name="sandbox"
      choices={CHOICES}
      chosen={fields.kind}
      onChoose={(kind) => onChange({ kind })}
    >
      {target && (
        <>
          <TextField
            label={target.label}
            hint={target.hint}
            required
            value={fields[target.field]}
            onValue={(typed) => onChange({ [target.field]: typed })}
            beside={
              <Button
                disabled={!fields[target.field].trim()}
                onClick={() => protections.refetch({ cancelRefetch: false })}
              >
                {protections.isFetching ? "Checking…" : "Check"}
              </Button>
            }
          />
          <Checkbox
            label="Work on the files that are already there"
            hint="No Apply and no undo: each change takes effect at once."
            checked={fields.isInPlace}
            onChecked={(isInPlace) => onChange({ isInPlace })}
          />
          {fields.isInPlace && (
            <TextField
              label="Folder there"
              required
              placeholder="/srv/project"
              value={fields.folder}
              onValue={(folder) => onChange({ folder })}
            />
          )}
        </>
      )}
      {protections.error?.message !== shownProblem?.message && (
        <DockerProblem
          problem={protections.error}
          onVirtualShell={() => onChange({ kind: "virtual" })}
        />
      )}
      {protections.isSuccess && (
        <div ref={target && reveal}>
          <Facts>
            <Protections protections={protections.data} />
          </Facts>
        </div>
      )}
    </ChoiceCards>
  );
}
