import type { ReactNode } from "react";
import type { Options, PluginStatus } from "@/api/generated";
import { useSaveOptions } from "@/api/options";
import { useTildePath } from "@/api/queries";
import { Fact, Facts } from "@/components/Facts";
import { ProblemNotice } from "@/components/Notice";
import { Switch } from "@/components/Switch";
import { VisibleCode, VisibleText } from "@/components/VisibleText";
import { visible } from "@/lib/hiddenCharacters";
import { withListed } from "@/lib/lists";
import { t } from "@/lib/text";
import { Lifecycle } from "./Lifecycle";
import "./PluginCard.css";

type Props = { plugin: PluginStatus; actions?: ReactNode; children?: ReactNode };

export function PluginCard({ plugin, actions, children }: Props) {
  const { name, enabled, hooks, tools } = plugin;
  const save = useSaveOptions();
  return (
    <div className="card stack-tight" data-plugin={name} data-stage={plugin.stage}>
      <div className="spread">
        <h3>
          <VisibleText text={name} />
        </h3>
        <div className="plugin-actions actions">
          {actions}
          <Switch
            label={visible(name)}
            isOn={enabled}
            onSwitch={(isOn) => save.mutate((saved) => switched(saved, plugin, isOn))}
          />
        </div>
      </div>
      <About plugin={plugin} />
      <Lifecycle plugin={plugin} />
      <ProblemNotice problem={plugin.problem} />
      {children}
      <ProblemNotice problem={save.error} />
      {hooks.length + tools.length > 0 && (
        <Facts>
          <Names name={t("Hooks")} names={hooks} />
          <Names name={t("Tools")} names={tools} />
        </Facts>
      )}
    </div>
  );
}

function Names({ name, names }: { name: string; names: string[] }) {
  return (
    names.length > 0 && (
      <Fact name={name}>
        <VisibleCode text={names.join(", ")} />
      </Fact>
    )
  );
}

function switched(
  { plugins, mcp }: Options,
  { kind, name }: PluginStatus,
  isOn: boolean,
): Partial<Options> {
  if (kind === "mcp") {
    const server = mcp[name];
    return server ? { mcp: { ...mcp, [name]: { ...server, disabled: !isOn } } } : {};
  }
  return { plugins: { ...plugins, disabled: withListed(plugins.disabled, name, !isOn) } };
}

export function About({ plugin: { description, source } }: { plugin: PluginStatus }) {
  const withTilde = useTildePath();
  return (
    <div>
      {description && (
        <p>
          <VisibleText text={description} />
        </p>
      )}
      <VisibleCode className="muted" text={withTilde(source)} />
    </div>
  );
}
