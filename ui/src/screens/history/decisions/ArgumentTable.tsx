import type { CallRecord, JsonValue } from "@/api/generated";
import { VisibleText } from "@/components/VisibleText";
import { isSame } from "@/lib/isSame";
import { plural, t } from "@/lib/text";
import { argumentsOf, differingSpan } from "./compare";

const STRETCH_CHARACTERS = 160;
const MOST_ARGUMENTS = 20;

export function ArgumentTable({
  record: { proposed, asked, edited, executed },
}: {
  record: CallRecord;
}) {
  // A hook can rewrite a call before anyone is asked.
  const wasRewritten = asked !== null && !isSame(asked, proposed) && !isSame(asked, edited);
  const stages = Object.entries({
    [t("Proposed")]: proposed,
    ...(wasRewritten && { [t("Asked")]: asked }),
    [t("Edited")]: edited,
    [t("Executed")]: executed,
  }).map(([title, input]) => ({ title, values: input === null ? undefined : argumentsOf(input) }));
  const present = stages.flatMap(({ values }) => values ?? []);
  const names = [...new Set(present.flatMap((values) => [...values.keys()]))];
  if (names.length === 0) return <p className="small muted">{t("No arguments")}</p>;

  return (
    <table className="arguments">
      <thead>
        <tr>
          <th>
            <span className="visually-hidden">{t("Argument")}</span>
          </th>
          {stages.map(({ title }) => (
            <th key={title}>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {names.slice(0, MOST_ARGUMENTS).map((name) => (
          <tr key={name}>
            <th scope="row">
              <Clipped text={name} />
            </th>
            {stages.map(({ title, values }) => {
              if (!values)
                return (
                  <td key={title} className="muted">
                    –
                  </td>
                );
              // Each stage is compared with the one before it, and the first with the second.
              const neighbour = present[present.indexOf(values) - 1] ?? present[1] ?? values;
              return (
                <td key={title}>
                  <Value value={values.get(name)} other={neighbour.get(name)} />
                </td>
              );
            })}
          </tr>
        ))}
        {names.length > MOST_ARGUMENTS && (
          <tr>
            <td colSpan={stages.length + 1} className="muted">
              {plural(
                names.length - MOST_ARGUMENTS,
                "{{count}} more argument in the step's details",
                "{{count}} more arguments in the step's details",
              )}
            </td>
          </tr>
        )}
      </tbody>
    </table>
  );
}

function Value({ value, other }: { value?: JsonValue; other?: JsonValue }) {
  if (value === undefined) return <em className="muted">{t("not given")}</em>;
  // Quotes tell "1" from 1.
  const isPlain = typeof value === "string" && (other === undefined || typeof other === "string");
  const spell = isPlain ? String : JSON.stringify;
  const text = spell(value);
  if (isSame(value, other))
    return (
      <code className="verbatim">
        <Clipped text={text} />
      </code>
    );
  const { from, to } = differingSpan(text, other === undefined ? "" : spell(other));
  return (
    <code className="verbatim">
      <Clipped text={text.slice(0, from)} />
      <mark className="marked" title={t("Differs")}>
        <Clipped text={text.slice(from, to)} />
      </mark>
      <Clipped text={text.slice(to)} />
    </code>
  );
}

function Clipped({ text }: { text: string }) {
  const half = STRETCH_CHARACTERS / 2;
  if (text.length <= STRETCH_CHARACTERS + half) return <VisibleText text={text} />;
  return (
    <>
      <VisibleText text={text.slice(0, half)} />
      <em className="muted">
        {" "}
        {plural(
          text.length - STRETCH_CHARACTERS,
          "… {{count}} character left out …",
          "… {{count}} characters left out …",
        )}{" "}
      </em>
      <VisibleText text={text.slice(-half)} />
    </>
  );
}
