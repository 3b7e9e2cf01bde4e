import type { ModelSettings } from "@/api/generated";

export const modelChoices = (models: ModelSettings[] = []) =>
  models.map(({ name, model }) => ({ value: name, label: `${name} (${model})` }));
