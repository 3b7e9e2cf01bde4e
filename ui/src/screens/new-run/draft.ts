import type { Preset } from "@/api/generated";
import { formatContext } from "@/features/policy/context";
import type { Environment } from "./environment";
import { type PlaceFields, toFields } from "./placeFields";

/** What is left out follows the defaults in Settings, or for the policy the folder's. */
export type Draft = {
  folder: string;
  task: string;
  /** Empty for the built-in one. */
  agent?: string;
  model?: string;
  policy?: string;
  budget?: string;
  context?: string;
  environment?: Environment;
  place?: PlaceFields;
};

/** A preset without a folder or a task keeps what was typed. */
export function withPreset({ folder, task }: Draft, preset: Preset): Draft {
  return {
    folder: preset.workspace ?? folder,
    task: preset.task ?? task,
    agent: preset.agent ?? undefined,
    model: preset.model ?? undefined,
    policy: preset.policy ?? undefined,
    budget: preset.budget_usd?.toString(),
    context: formatContext(preset.context),
    place: preset.place ? toFields(preset.place) : undefined,
  };
}
