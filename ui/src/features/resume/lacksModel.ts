import type { Settings, Setup } from "@/api/generated";

/** The tour brings its own model, and settings that cannot be read list none. */
export function lacksModel({ tour, model }: Setup, { problem, models }: Settings): boolean {
  return !tour && !problem && !models.some(({ name }) => name === model);
}
