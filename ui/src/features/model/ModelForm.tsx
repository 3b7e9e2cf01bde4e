import { useId } from "react";
import type { ModelSettings } from "@/api/generated";
import { refreshConfiguration, useCommand } from "@/api/queries";
import { Button, SubmitButton } from "@/components/Button";
import { choicesFrom, choicesOf, FieldRow, SelectField, TextField } from "@/components/Field";
import { Form } from "@/components/Form";
import { Notice, ProblemNotice } from "@/components/Notice";
import { addressFault, variableFault } from "@/lib/faults";
import { isSame } from "@/lib/isSame";
import { plural, t } from "@/lib/text";
import { useEdits } from "@/lib/useEdits";
import { initialFields, toDraft } from "./modelFields";
import { PriceFields } from "./PriceFields";
import { BEDROCK, FORMATS, OTHER, PROVIDERS, SUGGESTED_BEDROCK_MODEL } from "./providers";

type Props = {
  /** The model to change. Without it, the form adds one. */
  saved?: ModelSettings;
  takenNames?: string[];
  onClose?: () => void;
};

export function ModelForm({ saved, takenNames = [], onClose }: Props) {
  const { fields, change, bind, forget } = useEdits(
    `model:${saved?.name ?? ""}`,
    initialFields(saved),
    ["key", "keyVariable"],
  );
  const offersId = useId();
  const test = useCommand("list_models");
  const save = useCommand("save_model", () => refreshConfiguration().then(close));
  // The new model is listed a moment before its form closes.
  const isNameTaken = !save.isPending && takenNames.includes(fields.name.trim());
  const isBedrock = fields.api === "bedrock";
  const isOther = fields.provider.name === OTHER.name;
  const connection = { ...toDraft(fields), model: "", price: null, context_window: null };
  // What a test found holds for the address and the key that it tried.
  const isTested = isSame(test.variables?.model, connection);

  function close() {
    forget();
    onClose?.();
  }

  function chooseProvider(name: string) {
    const provider = PROVIDERS.find((candidate) => candidate.name === name) ?? OTHER;
    const keepsName = saved || (fields.name !== "" && fields.name !== fields.provider.name);
    const ownModel = isBedrock && fields.model === SUGGESTED_BEDROCK_MODEL ? "" : fields.model;
    const model = ownModel || (provider === BEDROCK ? SUGGESTED_BEDROCK_MODEL : "");
    change({
      provider,
      api: provider.api,
      address: provider.address,
      name: keepsName ? fields.name : provider.name,
      model,
    });
  }

  return (
    <Form
      className="card stack"
      aria-label={t("Model connection")}
      isBusy={save.isPending}
      onChange={() => save.isError && save.reset()}
      onSubmit={() => save.mutate({ model: toDraft(fields) })}
    >
      <FieldRow>
        <SelectField
          label={t("Provider")}
          options={PROVIDERS.map(({ name, label }) => ({ value: name, label }))}
          value={fields.provider.name}
          onValue={chooseProvider}
        />
        {isOther && (
          <SelectField label={t("API format")} options={choicesFrom(FORMATS)} {...bind("api")} />
        )}
        <TextField
          label={t("Name")}
          required
          readOnly={Boolean(saved)}
          fault={isNameTaken ? t("Another model has this name.") : undefined}
          {...bind("name")}
        />
      </FieldRow>
      {isBedrock && (
        <FieldRow>
          <TextField label={t("Region")} placeholder="us-east-1" {...bind("region")} />
          <TextField
            label={t("AWS profile")}
            hint={t("Optional. Its credentials sign requests when there is no API key.")}
            {...bind("awsProfile")}
          />
        </FieldRow>
      )}
      <TextField
        label={t("Address")}
        required={!isBedrock}
        placeholder={
          isBedrock ? t("Optional: it follows from the region") : "https://example.com/v1"
        }
        fault={addressFault(fields.address)}
        {...bind("address")}
      />
      <FieldRow>
        <TextField
          label={t("API key")}
          type="password"
          hint={
            saved
              ? t("Leave it empty to keep the stored key, unless the address changes.")
              : isBedrock
                ? t("Kept in the system keyring. Optional with AWS credentials.")
                : t("Kept in the system keyring. A local server may need none.")
          }
          {...bind("key")}
        />
        <TextField
          label={t("Key variable")}
          hint={t("Or the name of an environment variable that holds it.")}
          fault={variableFault(fields.keyVariable)}
          {...bind("keyVariable")}
        />
      </FieldRow>
      <TextField
        label={t("Model")}
        required
        list={offersId}
        placeholder={t("The id that the server knows it by")}
        {...bind("model")}
        beside={
          <Button
            disabled={test.isPending || !(isBedrock || fields.address.trim())}
            onClick={() => test.mutate({ model: connection })}
          >
            {test.isPending ? t("Testing…") : t("Test connection")}
          </Button>
        }
      />
      <datalist id={offersId}>
        {isTested && test.data?.map((id) => <option key={id} value={id} />)}
      </datalist>
      {isTested && <ProblemNotice problem={test.error} />}
      {isTested && test.data && <Offers ids={test.data} onChoose={(model) => change({ model })} />}
      <TextField
        label={t("Context window")}
        type="number"
        min={1}
        max={100_000_000}
        hint={t(
          "Optional, in tokens. A long run is compacted before it fills this. Known models have theirs in a bundled table.",
        )}
        {...bind("contextWindow")}
      />
      <PriceFields
        price={fields.price}
        bundled={saved?.model === fields.model ? saved.bundled_price : null}
        onPrice={(price) => change({ price })}
      />
      <ProblemNotice problem={save.error} />
      <div className="actions">
        <SubmitButton disabled={save.isPending || isNameTaken}>{t("Save model")}</SubmitButton>
        {onClose && <Button onClick={close}>{t("Cancel")}</Button>}
      </div>
    </Form>
  );
}

function Offers({ ids, onChoose }: { ids: string[]; onChoose: (id: string) => void }) {
  const picker = (
    <SelectField label={t("On offer")} options={choicesOf(ids)} value="" onValue={onChoose}>
      <option value="" disabled>
        {t("Choose one")}
      </option>
    </SelectField>
  );
  return (
    <Notice tone="green" title={t("Connected")} action={ids.length > 0 && picker}>
      <p>
        {plural(
          ids.length,
          "The server offers {{count}} model.",
          "The server offers {{count}} models.",
        )}
      </p>
    </Notice>
  );
}
