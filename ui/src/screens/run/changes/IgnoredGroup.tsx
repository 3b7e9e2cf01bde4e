import type { Review, RunSummary } from "@/api/generated";
import { refreshReview, useCommand } from "@/api/queries";
import { ProblemNotice } from "@/components/Notice";
import { VisibleCode } from "@/components/VisibleText";
import { isGoing } from "@/features/runs/status";
import { grouped } from "@/lib/format";
import { withListed } from "@/lib/lists";
import { plural, t } from "@/lib/text";
import { MOST_PATHS } from "./PathGroup";
import "./PathGroup.css";

export function IgnoredGroup({ run, review }: { run: RunSummary; review: Review }) {
  const include = useCommand("include_ignored", () => refreshReview(run.id));

  const paths = [...new Set([...review.ignored, ...review.included])].sort();
  if (paths.length === 0) return null;

  const included = include.isPending ? include.variables.paths : review.included;
  const ticked = new Set(included);
  // Disabling the boxes meanwhile would take the focus from them.
  const choose = (chosen: string[]) =>
    !include.isPending && include.mutate({ run: run.id, paths: chosen });
  return (
    <details>
      <summary>
        {t("Ignored")}{" "}
        <span className="muted">
          ({grouped(paths.length)}
          {ticked.size > 0 && `, ${t("{{number}} included", { number: grouped(ticked.size) })}`})
        </span>
      </summary>
      <fieldset
        className="path-group stack-tight"
        aria-label={t("Ignored paths")}
        aria-busy={include.isPending}
        disabled={isGoing(run)}
      >
        <p className="small muted">
          {t(
            "New paths that ignore rules cover. Tick one to bring it into the files above, where it can be applied.",
          )}
          {isGoing(run) && ` ${t("Stop the run or let it finish first.")}`}
        </p>
        <ProblemNotice problem={include.error} />
        <label className="path-choice row">
          <input
            type="checkbox"
            checked={ticked.size === paths.length}
            onChange={(event) => choose(event.target.checked ? paths : [])}
          />
          {t("All ignored paths")}
        </label>
        <ul className="path-list plain-list">
          {paths.slice(0, MOST_PATHS).map((path) => (
            <li key={path}>
              <label className="path-choice row">
                <input
                  type="checkbox"
                  checked={ticked.has(path)}
                  onChange={(event) => choose(withListed(included, path, event.target.checked))}
                />
                <VisibleCode text={path} />
              </label>
            </li>
          ))}
          {paths.length > MOST_PATHS && (
            <li className="muted">
              {plural(
                paths.length - MOST_PATHS,
                "{{count}} more path not shown",
                "{{count}} more paths not shown",
              )}
            </li>
          )}
        </ul>
      </fieldset>
    </details>
  );
}
