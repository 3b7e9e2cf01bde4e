import type { Place } from "@/api/generated";
import { folderInPlace } from "@/features/sandbox/places";

/** The sandbox as it is typed. Each kind's fields are kept while another is chosen. */
export type PlaceFields = {
  kind: Place["kind"];
  container: string;
  host: string;
  isInPlace: boolean;
  folder: string;
};

export function toFields(place: Place): PlaceFields {
  const folder = folderInPlace(place);
  return {
    kind: place.kind,
    container: place.kind === "attach" ? place.container : "",
    host: place.kind === "ssh" ? place.host : "",
    isInPlace: folder !== null,
    folder: folder ?? "",
  };
}

export function toPlace({ kind, container, host, isInPlace, folder }: PlaceFields): Place {
  const in_place = isInPlace ? folder.trim() : null;
  if (kind === "attach") return { kind, container: container.trim(), in_place };
  if (kind === "ssh") return { kind, host: host.trim(), in_place };
  return { kind };
}
