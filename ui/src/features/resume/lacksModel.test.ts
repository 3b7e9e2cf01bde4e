import { expect, test } from "vitest";
import type { Settings, Setup } from "@/api/generated";
import { lacksModel } from "./lacksModel";

const settings = { problem: null, models: [{ name: "kept" }] } as Settings;
const using = (model: string, tour = false) => ({ model, tour }) as Setup;

test("a model is lacking only if readable settings do not name it", () => {
  expect(lacksModel(using("gone"), settings)).toBe(true);
  expect(lacksModel(using("kept"), settings)).toBe(false);
  expect(lacksModel(using("scripted", true), settings)).toBe(false);
  const problem = { code: "config", message: "Broken", remedy: null } as const;
  expect(lacksModel(using("gone"), { ...settings, problem })).toBe(false);
});
