import { KeyRound } from "lucide-react";
import type { ListedGrant } from "@/api/generated";
import { refresh, useCommand, useCommandQuery, useTildePath } from "@/api/queries";
import { Button } from "@/components/Button";
import { CodeBlock } from "@/components/CodeBlock";
import { EmptyState } from "@/components/EmptyState";
import { Fact, Facts } from "@/components/Facts";
import { ProblemNotice } from "@/components/Notice";
import { offerTitle } from "@/features/policy/offerTitle";
import { SCOPE_NAMES } from "@/features/policy/scopes";
import { dateTime } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { rich } from "@/lib/richText";
import { runHref } from "@/lib/route";
import { plural, t } from "@/lib/text";
import { useArmed } from "@/lib/useArmed";

export function GrantList() {
  // No update announces that a grant has expired.
  const { data: grants, error } = useCommandQuery("grants", {}, { refetchInterval: 60_000 });
  return (
    <div className="stack">
      <ProblemNotice problem={error} />
      {grants?.length === 0 && (
        <EmptyState icon={KeyRound} title={t("No grants")}>
          {t(
            "When an agent asks, “Save rule and approve” makes a grant, which answers such questions for you until it expires. A grant never overrides a denial.",
          )}
        </EmptyState>
      )}
      {grants?.map((listed, place) => (
        <GrantCard key={listed.grant.id} place={place} {...listed} />
      ))}
    </div>
  );
}

function GrantCard({ grant, task, place }: ListedGrant & { place: number }) {
  const withTilde = useTildePath();
  const isArmed = useArmed(String(place));
  const revoke = useCommand("revoke_grant", () => refresh("grants"));
  return (
    <article className="card stack">
      <div className="spread">
        <div className="truncate">
          <h2 className="truncate">{visible(offerTitle(grant))}</h2>
          <p className="small muted">
            {plural(grant.uses, "Used {{count}} time", "Used {{count}} times")}
          </p>
        </div>
        <Button
          variant="danger"
          disabled={!isArmed || revoke.isPending}
          onClick={() => revoke.mutate({ id: grant.id })}
        >
          {t("Revoke")}
        </Button>
      </div>
      <CodeBlock label={t("Rule")} text={grant.text} />
      <Facts>
        <Fact name={t("Scope")}>
          {SCOPE_NAMES[grant.scope]}
          {grant.scope === "folder" && (
            <span className="muted"> · {visible(withTilde(grant.workspace))}</span>
          )}
        </Fact>
        <Fact name={t("Origin")}>
          {rich("Saved by {{person}} on {{time}}, in {{run}}", {
            person: visible(grant.created_by),
            time: dateTime(grant.created_at),
            run: <a href={runHref(grant.run)}>{visible(task) || t("a run")}</a>,
          })}
        </Fact>
        <Fact name={t("Expires")}>
          {grant.expires_at ? dateTime(grant.expires_at) : t("Never")}
        </Fact>
      </Facts>
      <ProblemNotice problem={revoke.error} />
    </article>
  );
}
