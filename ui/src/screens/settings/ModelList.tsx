import type { ModelSettings, Settings } from "@/api/generated";
import { refreshConfiguration, useCommand } from "@/api/queries";
import { Button } from "@/components/Button";
import { CodeBlock } from "@/components/CodeBlock";
import { Confirm } from "@/components/Confirm";
import { Badge } from "@/components/Marks";
import { Notice, ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { ModelForm } from "@/features/model/ModelForm";
import { initialFields, toDraft } from "@/features/model/modelFields";
import { exactMoney } from "@/lib/format";
import { plural, t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";

export function ModelList({ settings }: { settings: Settings }) {
  const [isAdding, setAdding] = useDraft("adding-model", false);
  const { models } = settings;
  return (
    <Section
      title={t("Models")}
      action={
        <Button disabled={isAdding} onClick={() => setAdding(true)}>
          {t("Add model")}
        </Button>
      }
    >
      {isAdding && (
        <ModelForm takenNames={models.map(({ name }) => name)} onClose={() => setAdding(false)} />
      )}
      {models.length === 0 && !isAdding && (
        <p className="card muted">
          {settings.problem
            ? t("Models are listed once the configuration can be read.")
            : t("No model is connected yet.")}
        </p>
      )}
      {models.map((model) => (
        <ModelCard key={model.name} model={model} defaults={settings.defaults} />
      ))}
    </Section>
  );
}

function ModelCard({ model, defaults }: { model: ModelSettings; defaults: Settings["defaults"] }) {
  const [isEditing, setEditing] = useDraft(`editing-model:${model.name}`, false);
  const remove = useCommand("remove_model", refreshConfiguration);
  const makeDefault = useCommand("save_defaults", refreshConfiguration);
  const test = useCommand("list_models");
  const { name } = model;
  const isDefault = defaults.model === name;

  if (isEditing) return <ModelForm saved={model} onClose={() => setEditing(false)} />;
  return (
    <div className="card stack-tight">
      <div className="spread">
        <h3 className="actions">
          {name} {isDefault && <Badge tone="blue">{t("Default")}</Badge>}
        </h3>
        <div className="actions">
          {!isDefault && (
            <Button
              variant="quiet"
              onClick={() => makeDefault.mutate({ defaults: { ...defaults, model: name } })}
            >
              {t("Make default")}
            </Button>
          )}
          <Button
            variant="quiet"
            disabled={test.isPending}
            onClick={() => test.mutate({ model: toDraft(initialFields(model)) })}
          >
            {test.isPending ? t("Testing…") : t("Test connection")}
          </Button>
          <Button
            variant="quiet"
            onClick={() => {
              test.reset();
              setEditing(true);
            }}
          >
            {t("Edit")}
          </Button>
          <Confirm
            title={t("Remove {{name}}?", { name })}
            consequence={t("Its stored key is removed too. Runs that used it stay in the history.")}
            verb={t("Remove model")}
            onConfirm={() => remove.mutate({ name })}
          >
            <Button variant="quiet">{t("Remove")}</Button>
          </Confirm>
        </div>
      </div>
      <div className="muted">
        <p className="truncate">
          {t("{{model}} at {{address}}", {
            model: model.model,
            address: model.base_url || ["Amazon Bedrock", model.region].filter(Boolean).join(", "),
          })}
        </p>
        <p>{describePrice(model)}</p>
      </div>
      <ProblemNotice problem={remove.error ?? makeDefault.error ?? test.error} />
      {test.data && (
        <Notice tone="green" title={t("Connected")}>
          <p>
            {plural(
              test.data.length,
              "The server offers {{count}} model.",
              "The server offers {{count}} models.",
            )}
          </p>
          {test.data.length > 0 && (
            <CodeBlock
              label={t("Models that {{name}} offers", { name })}
              text={test.data.join("\n")}
            />
          )}
        </Notice>
      )}
    </div>
  );
}

function describePrice({ price: own, bundled_price: bundled }: ModelSettings): string {
  const price = own ?? bundled;
  if (!price) return t("The price is not known. A run will ask for it.");
  const rates = { input: exactMoney(price.input), output: exactMoney(price.output) };
  return own
    ? t("{{input}} in, {{output}} out per million tokens", rates)
    : t("{{input}} in, {{output}} out per million tokens (bundled price)", rates);
}
