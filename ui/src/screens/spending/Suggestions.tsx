import type { Suggestion } from "@/api/generated";
import { refresh, useCommand, useTildePath } from "@/api/queries";
import { CodeBlock } from "@/components/CodeBlock";
import { Badge } from "@/components/Marks";
import { Notice, ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { chooseTab } from "@/components/PageTabs";
import { VisibleText } from "@/components/VisibleText";
import { ConsentButton } from "@/features/approval/ConsentButton";
import { count } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { pageHref } from "@/lib/route";

export function Suggestions({ suggestions }: { suggestions: Suggestion[] }) {
  const withTilde = useTildePath();
  const adopt = useCommand("adopt_grant", () => refresh("spending", "grants"));
  const save = ({ run, call, offer }: Suggestion) =>
    adopt.mutate({
      run,
      call,
      grant: { text: offer.text, scope: "folder", expires_in_seconds: null },
    });

  return (
    <Section title="Grants that would save prompts">
      <ProblemNotice problem={adopt.error} />
      {adopt.isSuccess && (
        <Notice tone="green" title="The grant is saved">
          <p>
            You can revoke it under{" "}
            <a href={pageHref("policies")} onClick={() => chooseTab("policies", "grants")}>
              Grants
            </a>
            .
          </p>
        </Notice>
      )}
      {suggestions.length === 0 && (
        <p className="card muted">
          None for now. When you keep approving the same kind of call, a rule for it is offered
          here.
        </p>
      )}
      {suggestions.map((suggestion) => {
        const { offer, workspace, prompts, objections } = suggestion;
        const folder = visible(withTilde(workspace));
        return (
          <div key={`${workspace} ${offer.text}`} className="suggestion card stack-tight">
            <div className="spread">
              <div>
                <h3>
                  <VisibleText text={offer.title} />
                </h3>
                <p className="small muted">
                  Would have answered {count(prompts, "prompt")} in {folder}. It lasts until you
                  revoke it.{" "}
                  {objections > 0 && <Badge tone="amber">{objections} denied or edited</Badge>}
                </p>
              </div>
              <ConsentButton disabled={adopt.isPending} onConsent={() => save(suggestion)}>
                Save for this folder
              </ConsentButton>
            </div>
            <CodeBlock
              label={`Rule for ${visible(offer.title)} in ${folder}`}
              text={offer.text}
              whole
            />
          </div>
        );
      })}
    </Section>
  );
}
