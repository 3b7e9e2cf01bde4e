import type { Suggestion } from "@/api/generated";
import { refresh, useCommand, useTildePath } from "@/api/queries";
import { CodeBlock } from "@/components/CodeBlock";
import { Badge } from "@/components/Marks";
import { Notice, ProblemNotice } from "@/components/Notice";
import { Section } from "@/components/Page";
import { chooseTab } from "@/components/PageTabs";
import { VisibleText } from "@/components/VisibleText";
import { ConsentButton } from "@/features/approval/ConsentButton";
import { offerTitle } from "@/features/policy/offerTitle";
import { visible } from "@/lib/hiddenCharacters";
import { rich } from "@/lib/richText";
import { pageHref } from "@/lib/route";
import { plural, t } from "@/lib/text";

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
    <Section title={t("Grants that would save prompts")}>
      <ProblemNotice problem={adopt.error} />
      {adopt.isSuccess && (
        <Notice tone="green" title={t("The grant is saved")}>
          <p>
            {rich("You can revoke it under <link>Grants</link>.", {
              link: (text) => (
                <a href={pageHref("policies")} onClick={() => chooseTab("policies", "grants")}>
                  {text}
                </a>
              ),
            })}
          </p>
        </Notice>
      )}
      {suggestions.length === 0 && (
        <p className="card muted">
          {t(
            "None for now. When you keep approving the same kind of call, a rule for it is offered here.",
          )}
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
                  <VisibleText text={offerTitle(offer)} />
                </h3>
                <p className="small muted">
                  {plural(
                    prompts,
                    "Would have answered {{count}} prompt in {{folder}}. It lasts until you revoke it.",
                    "Would have answered {{count}} prompts in {{folder}}. It lasts until you revoke it.",
                    { folder },
                  )}{" "}
                  {objections > 0 && (
                    <Badge tone="amber">
                      {t("{{number}} denied or edited", { number: objections })}
                    </Badge>
                  )}
                </p>
              </div>
              <ConsentButton disabled={adopt.isPending} onConsent={() => save(suggestion)}>
                {t("Save for this folder")}
              </ConsentButton>
            </div>
            <CodeBlock
              label={t("Rule for {{title}} in {{folder}}", {
                title: visible(offerTitle(offer)),
                folder,
              })}
              text={offer.text}
              whole
            />
          </div>
        );
      })}
    </Section>
  );
}
