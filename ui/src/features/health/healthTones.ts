import type { Health } from "../../api/generated";
import type { Tone } from "../../components/Marks";

export const HEALTH_TONES: Record<Health, Tone> = {
  good: "green",
  limited: "amber",
  broken: "red",
};
