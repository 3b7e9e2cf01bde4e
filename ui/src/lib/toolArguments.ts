import type { JsonValue } from "@/api/generated";
import type { Parsed } from "./parsed";
import { t } from "./text";

type JsonObject = { [key in string]: JsonValue };
type Argument = { name: string; isText: boolean; isList: boolean; isRequired: boolean };
/** What has been typed, by argument. */
export type Typed = Record<string, string>;

export function isObject(value: JsonValue | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The required ones first, in the schema's order. */
export function argumentsOfSchema(schema: JsonValue): Argument[] {
  if (!isObject(schema) || !isObject(schema.properties)) return [];
  const required = Array.isArray(schema.required) ? schema.required : [];
  const rank = ({ name, isRequired }: Argument) =>
    isRequired ? required.indexOf(name) : required.length;
  return Object.entries(schema.properties)
    .map(([name, property]) => ({
      name,
      isText: isObject(property) && [property.type].flat().includes("string"),
      isList: isObject(property) && [property.type].flat().includes("array"),
      isRequired: required.includes(name),
    }))
    .sort((first, second) => rank(first) - rank(second));
}

function parseJson(text: string, fault: string): Parsed<JsonValue> {
  try {
    return { value: JSON.parse(text) as JsonValue };
  } catch {
    return { error: fault };
  }
}

export function parseObject(text: string): Parsed<JsonObject> {
  const { value, error } = parseJson(text, t("The arguments must be valid JSON."));
  return isObject(value)
    ? { value }
    : { error: error ?? t("The arguments must be a JSON object.") };
}

/** An optional argument that is left empty is left out. */
export function parseArguments(fields: Argument[], typed: Typed): Parsed<JsonObject> {
  const input: JsonObject = {};
  for (const { name, isText, isRequired } of fields) {
    const text = typed[name] ?? "";
    if (text === "" && !isRequired) continue;
    const parsed: Parsed<JsonValue> = isText
      ? { value: text }
      : parseJson(text, t("“{{name}}” must be valid JSON.", { name }));
    if (parsed.error !== undefined) return parsed;
    input[name] = parsed.value;
  }
  return { value: input };
}

/** Whether the argument names a place. A line break would join such a name unseen. */
export const isOneLine = (name: string) =>
  /(^|_)(path|file|filename|dir|directory|folder|glob|url|host|port)$/i.test(name);
