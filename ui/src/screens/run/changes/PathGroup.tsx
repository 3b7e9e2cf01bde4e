import { VisibleCode, VisibleText } from "@/components/VisibleText";
import { grouped } from "@/lib/format";
import { plural } from "@/lib/text";
import "./PathGroup.css";

export const MOST_PATHS = 500;

type Entry = { path: string; reason?: string };

export function PathGroup({
  title,
  explanation,
  entries,
}: {
  title: string;
  explanation: string;
  entries: Entry[];
}) {
  if (entries.length === 0) return null;
  return (
    <details>
      <summary>
        {title} <span className="muted">({grouped(entries.length)})</span>
      </summary>
      <div className="path-group stack-tight">
        <p className="small muted">{explanation}</p>
        <PathList entries={entries} />
      </div>
    </details>
  );
}

export function PathList({ entries }: { entries: Entry[] }) {
  return (
    <ul className="path-list plain-list">
      {entries.slice(0, MOST_PATHS).map(({ path, reason }) => (
        <li key={path}>
          <VisibleCode text={path} />
          {reason && (
            <span className="muted">
              {" "}
              · <VisibleText text={reason} />
            </span>
          )}
        </li>
      ))}
      {entries.length > MOST_PATHS && (
        <li className="muted">
          {plural(
            entries.length - MOST_PATHS,
            "{{count}} more path not shown",
            "{{count}} more paths not shown",
          )}
        </li>
      )}
    </ul>
  );
}
