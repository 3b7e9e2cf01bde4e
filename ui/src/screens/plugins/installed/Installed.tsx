import { useQuery } from "@tanstack/react-query";
import type { PluginKind, Settings } from "@/api/generated";
import { PLUGINS, queryClient, useCommand, useTildePath } from "@/api/queries";
import { Button } from "@/components/Button";
import { Notice, ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { VisibleText } from "@/components/VisibleText";
import { rich } from "@/lib/richText";
import { t } from "@/lib/text";
import { McpServers } from "./McpServers";
import { OwnPlugins } from "./OwnPlugins";
import { About } from "./PluginCard";

export function Installed({ settings }: { settings: Settings }) {
  const withTilde = useTildePath();
  const plugins = useQuery(PLUGINS);
  const start = useCommand("plugins", (started) =>
    queryClient.setQueryData(PLUGINS.queryKey, started),
  );
  const ofKind = (kind: PluginKind) => plugins.data?.filter((plugin) => plugin.kind === kind) ?? [];
  const skills = ofKind("skill");

  if (settings.problem)
    return <p className="muted">{t("Plugins are listed once the configuration can be read.")}</p>;
  return (
    <div className="stack">
      <Notice
        tone="blue"
        title={t("Hook commands and MCP servers run on this computer, outside the sandbox")}
        action={
          <Button onClick={() => !start.isPending && start.mutate({ start: true })}>
            {start.isPending ? t("Starting…") : t("Start each once")}
          </Button>
        }
      >
        <p>
          {t(
            "They can do whatever you can, so add only those that you trust. A remote server receives what the agent sends it.",
          )}
        </p>
      </Notice>
      <ProblemNotice problem={start.error ?? plugins.error} />
      {plugins.data && (
        <>
          <OwnPlugins plugins={ofKind("own")} folder={settings.plugin_folder} />
          <McpServers servers={ofKind("mcp")} />
          <Section title={t("Skills")}>
            {skills.length === 0 && (
              <p className="card muted">
                {rich(
                  "No skills yet. A skill is a folder with a {{file}}, which the agent reads when it needs it. Put one in {{folder}}.",
                  {
                    file: <code>SKILL.md</code>,
                    folder: <code>{withTilde(settings.skill_folder)}</code>,
                  },
                )}
              </p>
            )}
            {skills.map((skill) => (
              <div key={skill.source} className="card stack-tight">
                <h3>
                  <VisibleText text={skill.name} />
                </h3>
                <About plugin={skill} />
                <ProblemNotice problem={skill.problem} />
              </div>
            ))}
          </Section>
        </>
      )}
    </div>
  );
}
