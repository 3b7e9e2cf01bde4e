import type { PluginStatus } from "@/api/generated";
import { refreshOptions } from "@/api/options";
import { useTildePath } from "@/api/queries";
import { call, openPluginFolder, pickFolder } from "@/api/transport";
import { useAction } from "@/api/useAction";
import { Button } from "@/components/Button";
import { ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { rich } from "@/lib/richText";
import { t } from "@/lib/text";
import { PluginCard } from "./PluginCard";

export function OwnPlugins({ plugins, folder }: { plugins: PluginStatus[]; folder: string }) {
  const withTilde = useTildePath();
  const open = useAction({ mutationFn: openPluginFolder });
  const add = useAction({
    async mutationFn() {
      const picked = await pickFolder();
      if (picked === null) return;
      await call("add_plugin", { folder: picked });
      await refreshOptions();
    },
  });
  return (
    <Section
      title={t("Your plugins")}
      action={
        <div className="actions">
          <Button variant="quiet" onClick={refreshOptions}>
            {t("Look again")}
          </Button>
          <Button onClick={() => open.mutate()}>{t("Open folder")}</Button>
          <Button disabled={add.isPending} onClick={() => add.mutate()}>
            {t("Add plugin")}
          </Button>
        </div>
      }
    >
      <ProblemNotice problem={add.error} />
      <ProblemNotice problem={open.error} />
      {plugins.length === 0 && (
        <p className="card muted">
          {rich(
            "No plugins yet. A plugin is a folder with a {{file}} that names its hooks and tools. Adding one copies it into {{folder}}.",
            { file: <code>plugin.toml</code>, folder: <code>{withTilde(folder)}</code> },
          )}
        </p>
      )}
      {plugins.map((plugin) => (
        <PluginCard key={plugin.name} plugin={plugin} />
      ))}
    </Section>
  );
}
