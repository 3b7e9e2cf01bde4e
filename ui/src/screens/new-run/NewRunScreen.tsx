import { useState } from "react";
import type { FolderSettings, Overview, Settings } from "@/api/generated";
import { refresh, useCommand } from "@/api/queries";
import { Button, SubmitButton } from "@/components/Button";
import { Checkbox } from "@/components/Checkbox";
import { MoneyField } from "@/components/Field";
import { Form } from "@/components/Form";
import { Notice } from "@/components/Notice";
import { Page } from "@/components/Page";
import { ConfigurationProblem } from "@/features/options/ConfigurationProblem";
import { ContextField } from "@/features/policy/ContextField";
import { parseContext } from "@/features/policy/context";
import { useAttachments } from "@/features/prompt/useAttachments";
import { DockerProblem } from "@/features/sandbox/DockerProblem";
import { folderInPlace, hasImage } from "@/features/sandbox/places";
import { TourOffer } from "@/features/tour/TourOffer";
import { amountFault } from "@/lib/faults";
import { visible } from "@/lib/hiddenCharacters";
import { submitsForm } from "@/lib/keys";
import { rich } from "@/lib/richText";
import { navigate, pageHref, runHref } from "@/lib/route";
import { shortcutLabel } from "@/lib/shortcuts";
import { t } from "@/lib/text";
import { useDraft } from "@/lib/useDraft";
import { AgentFields, chooseAgent } from "./AgentFields";
import { type Draft, withPreset } from "./draft";
import { type Environment, USUAL_ENVIRONMENT, useFolderOutlook } from "./environment";
import { FolderDialog } from "./FolderDialog";
import { FolderField } from "./FolderField";
import { FolderNotices } from "./FolderNotices";
import { FolderOffers } from "./FolderOffers";
import { FolderSummary } from "./FolderSummary";
import { ContainerFields, MoreOptions } from "./MoreOptions";
import { PolicyPicker } from "./PolicyPicker";
import { PresetList, SavePreset } from "./Presets";
import { type PlaceFields, toFields, toPlace } from "./placeFields";
import { SandboxPicker } from "./SandboxPicker";
import { SinceYouLooked } from "./SinceYouLooked";
import { TaskField } from "./TaskField";
import "./NewRunScreen.css";

type Props = { overview: Overview; settings: Settings; preset?: string };

export function NewRunScreen({ overview, settings, preset }: Props) {
  const { models, policies, defaults } = settings;
  const [draft, setDraft] = useDraft<Draft>("new-run", { folder: "", task: "" });
  const [isSavingPreset, setSavingPreset] = useState(false);
  const [editedFolder, setEditedFolder] = useState<FolderSettings>();
  const attachments = useAttachments("new-run", forgetRefusal);

  const start = useCommand("start_run", (run, sent) => {
    attachments.forget(sent.run.attachments);
    setDraft(({ folder, agent }) => ({ folder, agent, task: "" }));
    void refresh("settings");
    navigate(runHref(run, "timeline"));
  });

  const { agent, model } = chooseAgent(settings, draft);
  const policy = policies.find(({ name }) => name === draft.policy)?.name;
  // Without a pick none is sent, and the engine takes the folder's default.
  const pickedPolicies = policy ? [policy] : [];
  const missing = [
    draft.agent !== agent && draft.agent,
    draft.model !== model && draft.model,
    draft.policy !== policy && draft.policy,
  ].filter(Boolean);
  const budget = draft.budget ?? defaults.run_budget;
  const context = parseContext(draft.context ?? "").value;
  const environment = draft.environment ?? USUAL_ENVIRONMENT;
  const outlook = useFolderOutlook(draft.folder, pickedPolicies, context, forgetRefusal);
  const changeEnvironment = (changed: Partial<Environment>) =>
    change({ environment: { ...environment, ...changed } });
  // Consent to reveal one folder's history must not pass to another.
  const changeFolder = (folder: string) =>
    change({ folder, environment: { ...environment, with_history: false } });

  const placeFields = draft.place ?? toFields(settings.place);
  const place = toPlace(placeFields);
  const isNewContainer = hasImage(place);
  const isOnCopy = folderInPlace(place) === null;

  const usesIgnored = isOnCopy && environment.with_ignored;
  const keepsHome = environment.keep_home ?? outlook?.keep_home;
  const usesContainerFields = isNewContainer && (environment.image || keepsHome);

  const changePlace = (changed: Partial<PlaceFields>) =>
    change({ place: { ...placeFields, ...changed } });

  function forgetRefusal() {
    if (start.isError) start.reset();
  }

  function change(changed: Partial<Draft>) {
    setDraft((current) => ({ ...current, ...changed }));
    forgetRefusal();
  }

  /** An earlier pick on this screen would hide what has just been saved for the folder. */
  function followFolder({ policy, image }: FolderSettings) {
    if (policy !== editedFolder?.policy) change({ policy: undefined });
    if (image !== editedFolder?.image) changeEnvironment({ image: null });
  }

  function submit() {
    const { task, folder: workspace } = draft;
    if (!context) return;
    const chosen = isNewContainer ? environment : { ...environment, image: null, keep_home: null };
    start.mutate({
      run: {
        task,
        attachments: attachments.toSend(),
        workspace,
        agent,
        model,
        policies: pickedPolicies,
        budget: budget.trim() || null,
        context,
        place,
        ...chosen,
      },
    });
  }

  return (
    <Page
      above={<SinceYouLooked overview={overview} />}
      title={t("New run")}
      lead={
        isOnCopy
          ? t("The agent works on a copy. Your folder changes only when you apply what it did.")
          : t(
              "The agent works directly on the files in the sandbox. There is no Apply and no undo.",
            )
      }
    >
      <ConfigurationProblem settings={settings} />
      {models.length === 0 && !settings.problem && (
        <Notice tone="amber" title={t("No model is connected")}>
          <p>
            {rich("Add one in <link>Settings</link>. What you type here is kept.", {
              link: (text) => <a href={pageHref("settings")}>{text}</a>,
            })}
          </p>
        </Notice>
      )}
      <PresetList
        linked={preset}
        onChoose={(chosen) => setDraft((current) => withPreset(current, chosen))}
      />
      {missing.length > 0 && (
        <Notice
          tone="amber"
          title={visible(t("Not set up: {{names}}", { names: missing.join(", ") }))}
        >
          <p>
            {t("The default is chosen instead. Check the policy and the model before you start.")}
          </p>
        </Notice>
      )}
      <Form
        isBusy={start.isPending || attachments.isReading}
        onSubmit={submit}
        onKeyDown={(event) => {
          if (!submitsForm(event.nativeEvent)) return;
          event.preventDefault();
          event.currentTarget.requestSubmit();
        }}
      >
        <div>
          <FolderField
            recent={settings.recent_folders}
            folder={draft.folder}
            onFolder={changeFolder}
          />
          <FolderSummary
            settings={outlook?.settings}
            onEdit={() => setEditedFolder(outlook?.settings)}
          />
        </div>
        {outlook && isOnCopy && (
          <FolderNotices
            outlook={outlook}
            environment={environment}
            hasImage={isNewContainer}
            onChange={changeEnvironment}
            onFolder={changeFolder}
          />
        )}
        <TaskField
          folder={draft.folder}
          task={draft.task}
          attachments={attachments}
          onTask={(task) => change({ task })}
        />
        {/* Below the task, which would otherwise move from under the pointer as they arrive. */}
        {outlook && isOnCopy && (
          <FolderOffers folder={draft.folder} outlook={outlook} isNewContainer={isNewContainer} />
        )}
        <PolicyPicker
          policies={policies}
          chosen={policy ?? outlook?.policy ?? defaults.policy}
          onChoose={(name) => change({ policy: name })}
        />
        <AgentFields settings={settings} draft={draft} onChange={change}>
          <MoneyField
            label={t("Budget")}
            hint={t("The run pauses before it would spend more.")}
            placeholder={defaults.run_budget}
            value={budget}
            onValue={(typed) => change({ budget: typed })}
          />
        </AgentFields>
        <SandboxPicker fields={placeFields} shownProblem={start.error} onChange={changePlace} />

        <MoreOptions inUse={Boolean(draft.context || usesIgnored || usesContainerFields)}>
          {isNewContainer && (
            <ContainerFields
              folder={draft.folder}
              outlook={outlook}
              environment={environment}
              onChange={changeEnvironment}
            />
          )}
          {isOnCopy && (
            <Checkbox
              label={t("Include ignored files")}
              hint={t(
                "Also copies what git ignores, such as installed packages. Secret files still stay out.",
              )}
              checked={environment.with_ignored}
              onChecked={(with_ignored) => changeEnvironment({ with_ignored })}
            />
          )}
          <ContextField
            hint={t("Optional pairs such as role=admin, which policies read as context.session.")}
            value={draft.context ?? ""}
            onValue={(typed) => change({ context: typed })}
          />
        </MoreOptions>
        <div className="start-bar stack-tight">
          <DockerProblem
            problem={
              start.error?.code === "docker" && place.kind === "virtual" ? null : start.error
            }
            onVirtualShell={() => changePlace({ kind: "virtual" })}
          />
          <div className="actions">
            <SubmitButton disabled={start.isPending}>{t("Start run")}</SubmitButton>
            <span className="small muted">{shortcutLabel("Enter")}</span>
            <Button
              variant="quiet"
              disabled={!context || amountFault(budget) !== undefined}
              onClick={() => setSavingPreset(true)}
            >
              {t("Save as preset")}
            </Button>
          </div>
        </div>
      </Form>
      {isSavingPreset && context && (
        <SavePreset
          preset={{
            task: draft.task || null,
            workspace: draft.folder.trim() || null,
            agent,
            model,
            policy: policy ?? null,
            budget_usd: budget.trim() || null,
            context,
            place,
          }}
          onClose={() => setSavingPreset(false)}
        />
      )}
      {editedFolder && (
        <FolderDialog
          folder={draft.folder}
          saved={editedFolder}
          policies={policies}
          onSaved={followFolder}
          onClose={() => setEditedFolder(undefined)}
        />
      )}
      <TourOffer />
    </Page>
  );
}
