import { type Problem, SANDBOX_KINDS } from "@/api/generated";
import { useCommandQuery } from "@/api/queries";
import { Button } from "@/components/Button";
import { Checkbox } from "@/components/Checkbox";
import { ChoiceCards } from "@/components/ChoiceCards";
import { Facts } from "@/components/Facts";
import { TextField } from "@/components/Field";
import { DockerProblem } from "@/features/sandbox/DockerProblem";
import { Protections } from "@/features/sandbox/Protections";
import { kindOf } from "@/features/sandbox/places";
import { engineText } from "@/lib/engineText";
import { capitalized } from "@/lib/format";
import { t } from "@/lib/text";
import { type PlaceFields, toPlace } from "./placeFields";

const CHOICES = SANDBOX_KINDS.map(({ name, noun, description }) => ({
  value: name,
  label: capitalized(engineText(noun)),
  description: engineText(description),
}));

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
  const kind = kindOf(place);
  const ownFields = kind?.fields ?? [];
  const textFields = ownFields.filter(({ ticked }) => ticked === null);
  const isElsewhere = ownFields.length > 0;
  const protections = useCommandQuery(
    "protections",
    { place },
    {
      // Asking connects, so someone else's container or machine is only asked by the button.
      enabled: !isElsewhere,
      gcTime: 0,
    },
  );

  const setField = (name: string, text: string) =>
    onChange({ typed: { ...fields.typed, [name]: text } });
  const check = (
    <Button
      disabled={ownFields.some(({ name, required }) => required && !place[name])}
      onClick={() => protections.refetch({ cancelRefetch: false })}
    >
      {protections.isFetching ? t("Checking…") : t("Check")}
    </Button>
  );
  return (
    <ChoiceCards
      legend={t("Sandbox")}
      name="sandbox"
      choices={CHOICES}
      chosen={fields.kind}
      onChoose={(kind) => onChange({ kind })}
    >
      {textFields.map(({ name, label, hint, required }, position) => (
        <TextField
          key={name}
          label={engineText(label)}
          hint={engineText(hint)}
          required={required}
          value={fields.typed?.[name] ?? ""}
          onValue={(text) => setField(name, text)}
          beside={position === textFields.length - 1 ? check : undefined}
        />
      ))}
      {ownFields.map(
        ({ name, label, hint, ticked }) =>
          ticked !== null && (
            <Checkbox
              key={name}
              label={engineText(label)}
              hint={engineText(hint)}
              checked={place[name] === ticked}
              onChecked={(isTicked) => setField(name, isTicked ? ticked : "")}
            />
          ),
      )}
      {kind?.works_in_place && (
        <>
          <Checkbox
            label={t("Work on the files that are already there")}
            hint={t("No Apply and no undo: each change takes effect at once.")}
            checked={fields.isInPlace}
            onChecked={(isInPlace) => onChange({ isInPlace })}
          />
          {fields.isInPlace && (
            <TextField
              label={t("Folder there")}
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
      {isElsewhere && protections.isError && <div ref={reveal} />}
      {protections.isSuccess && (
        <div ref={isElsewhere ? reveal : undefined}>
          <Facts>
            <Protections protections={protections.data} />
          </Facts>
        </div>
      )}
    </ChoiceCards>
  );
}
