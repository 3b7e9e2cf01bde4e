import type { Place } from "@/api/generated";
import { folderInPlace, kindOf } from "@/features/sandbox/places";

/** The sandbox as it is typed. Each kind's fields are kept while another is chosen. */
export type PlaceFields = {
  kind: string;
  typed?: Record<string, string>;
  isInPlace: boolean;
  folder: string;
};

export function toFields(place: Place): PlaceFields {
  const folder = folderInPlace(place);
  const fields = kindOf(place)?.fields ?? [];
  return {
    kind: place.kind,
    typed: Object.fromEntries(fields.map(({ name }) => [name, String(place[name] ?? "")])),
    isInPlace: folder !== null,
    folder: folder ?? "",
  };
}

export function toPlace({ kind, typed, isInPlace, folder }: PlaceFields): Place {
  const declared = kindOf({ kind });
  const place: Place = { kind };
  for (const { name } of declared?.fields ?? []) place[name] = typed?.[name]?.trim() ?? "";
  if (declared?.works_in_place && isInPlace) place.in_place = folder.trim();
  return place;
}
