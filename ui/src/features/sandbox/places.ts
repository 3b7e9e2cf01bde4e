import type { Place } from "@/api/generated";
import { visible } from "@/lib/hiddenCharacters";

type Wording = { label: string; description: string; reach: string };

export const PLACES: Record<Place["kind"], Wording> = {
  docker: {
    label: "Container",
    description: "A new one for this run. Needs Docker.",
    reach: "Only hosts that policy or you allow",
  },
  virtual: {
    label: "Virtual shell",
    description: "For file work. Needs nothing installed.",
    reach: "No network",
  },
  attach: {
    label: "Attached container",
    description: "One of yours that is already running.",
    reach: "Anything on its own network, if it has one; otherwise hosts that policy or you allow",
  },
  ssh: {
    label: "SSH host",
    description: "Another machine, with your account there.",
    reach: "Whatever that machine can reach",
  },
};

/** The folder that a run changes directly, or null if it works on a copy. */
export const folderInPlace = (place: Place) => ("in_place" in place ? place.in_place : null);

export function placeName(place: Place): string {
  switch (place.kind) {
    case "docker":
      return "container";
    case "virtual":
      return "virtual shell";
    case "attach":
      return `attached container ${visible(place.container)}`;
    case "ssh":
      return `SSH host ${visible(place.host)}`;
  }
}
