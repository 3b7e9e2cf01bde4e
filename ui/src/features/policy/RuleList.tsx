import type { Rule } from "@/api/generated";
import { CodeBlock } from "@/components/CodeBlock";
import { VisibleText } from "@/components/VisibleText";
import { t } from "@/lib/text";

export function RuleList({ rules, open = false }: { rules: Rule[]; open?: boolean }) {
  return (
    <div className="stack-tight">
      {rules.map((rule) => (
        <details key={rule.name + rule.text} open={open}>
          <summary>
            <VisibleText text={rule.name} />
          </summary>
          <CodeBlock label={t("Rule")} text={rule.text} />
        </details>
      ))}
    </div>
  );
}
