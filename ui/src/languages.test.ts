// The texts as each language draws them.

import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { afterEach, describe, expect, test, vi } from "vitest";
import type { Step } from "./api/generated";
import { chooseLanguage } from "./lib/language";

const ODD_NAME = "<b>x</b> {{a}} $t(y) &amp; $t(Cancel) {{count}} {{folder}} <link>z</link> $& $1";
const drawn = (text: string) => renderToStaticMarkup(text);

/** As in the window: first the language, then the modules that use it. */
async function load(language: string) {
  vi.resetModules();
  await (await import("./lib/text")).loadLanguage([language]);
  return {
    ...(await import("./lib/text")),
    ...(await import("./lib/richText")),
    ...(await import("./lib/engineText")),
    ...(await import("./lib/format")),
    ...(await import("./lib/screens")),
    ...(await import("./features/runs/stepWords")),
  };
}

afterEach(() => vi.unstubAllGlobals());

test("the system's first language decides", () => {
  for (const tag of ["ko", "ko-KR", "ko_KR", "ko_KR.UTF-8", "KO-kr"])
    expect(chooseLanguage([tag, "en"])).toBe("ko");
  for (const tags of [[], ["en-US"], ["C"], ["kok-IN"], ["en", "ko"], ["ja", "ko"]])
    expect(chooseLanguage(tags)).toBe("en");
});

test("English has its plurals, without the catalogue or Intl", async () => {
  const asked: PropertyKey[] = [];
  const watched = new Proxy(Intl, {
    get(target, name) {
      asked.push(name);
      return Reflect.get(target, name);
    },
  });
  vi.stubGlobal("Intl", watched);
  const { t, plural, enginePhrases, engineText } = await load("en-US");
  expect([0, 1, 1200].map((n) => plural(n, "{{count}} file", "{{count}} files"))).toEqual([
    "0 files",
    "1 file",
    "1,200 files",
  ]);
  expect(t("Saved", { context: "money" })).toBe("Saved");
  expect(t("Set-up: {{command}}", { command: "a.b" })).toBe("Set-up: a.b");
  expect(engineText("3 files")).toBe("3 files");
  expect({ enginePhrases, asked }).toEqual({ enginePhrases: [], asked: [] });
});

test("Korean reaches constant tables, plurals, times and dates", async () => {
  const { t, plural, SCREENS, ago, shortDay } = await load("ko-KR");
  expect(SCREENS[0].label).toBe("새 실행");
  expect([1, 1200].map((n) => plural(n, "{{count}} file", "{{count}} files"))).toEqual([
    "파일 1개",
    "파일 1,200개",
  ]);
  expect([t("Saved"), t("Saved", { context: "money" })]).toEqual(["저장됨", "절감액"]);
  expect(ago("2026-03-04T12:00:00Z", Date.parse("2026-03-04T12:05:00Z"))).toBe("5분 전");
  expect(shortDay("2026-03-04")).toBe("3월 4일");
});

describe.each([
  {
    language: "en",
    rule: "Rule for X in X",
    moved: "Moved to X. The two are applied together.",
    files: "X of 2 files",
    see: "See the 2 files in <a>Changes</a>.",
    call: "Call X?",
  },
  {
    language: "ko",
    rule: "X의 X 규칙",
    moved: "X 경로로 이동했습니다. 둘은 함께 적용됩니다.",
    files: "파일 2개 중 X개",
    see: "<a>변경 사항</a>에서 파일 2개를 확인하세요.",
    call: "X 도구를 호출할까요?",
  },
])("in $language", ({ language, rule, moved, files, see, call }) => {
  const withName = (sentence: string) => sentence.split("X").join(ODD_NAME);

  test("a value stays text", async () => {
    const { t, plural, rich, engineText } = await load(language);
    expect(
      t("Rule for {{title}} in {{folder}}", { title: ODD_NAME, folder: ODD_NAME, a: "!" }),
    ).toBe(withName(rule));
    expect(plural(2, "", "{{chosen}} of {{count}} files", { chosen: ODD_NAME })).toBe(
      withName(files),
    );
    const sentence = rich("Moved to {{path}}. The two are applied together.", {
      path: ODD_NAME,
      a: "!",
    });
    expect(renderToStaticMarkup(sentence)).toBe(drawn(withName(moved)));
    expect(engineText(withName("Call X?"))).toBe(withName(call));
  });

  test("a link takes its place in the sentence", async () => {
    const { richPlural } = await load(language);
    const sentence = richPlural(2, "", "See the {{count}} files in <link>Changes</link>.", {
      link: (text) => createElement("a", null, text),
    });
    expect(renderToStaticMarkup(sentence)).toBe(see);
  });
});

test("the engine's set phrases are translated, and the rest stays", async () => {
  const { engineText } = await load("ko");
  const phrases = {
    "Keep what this step changed?": "이 단계의 변경 사항을 유지할까요?",
    "1,200 in (50% cached) · 30 out": "입력 1,200(캐시 50%) · 출력 30",
    "denied by no-secrets": "no-secrets 규칙으로 거부됨",
    "denied by ann (window)": "ann 거부(window)",
    "some files": "some files",
    constructor: "constructor",
    "": "",
    [ODD_NAME]: ODD_NAME,
  };
  expect(Object.keys(phrases).map(engineText)).toEqual(Object.values(phrases));
});

test("what a user or an agent wrote in a step is not looked up", async () => {
  const { stepTitle, stepSubject, stepResult, stepVerdict } = await load("ko");
  const step = (fields: Partial<Step>) => ({ subject: "2 files", ...fields }) as Step;
  expect(stepSubject(step({ kind: "note", title: "Applied" }))).toBe("파일 2개");
  expect(stepSubject(step({ kind: "message", title: "You" }))).toBe("2 files");
  expect(stepSubject(step({ kind: "sandbox", title: "Set-up" }))).toBe("2 files");
  expect(stepSubject(step({ kind: "tool", title: "Applied" }))).toBe("2 files");
  expect(stepTitle(step({ kind: "tool", title: "Applied" }))).toBe("Applied");
  expect(stepResult(step({ tool_kind: "mcp", result: "kept" }))).toBe("kept");
  expect(stepVerdict(step({ verdict: "denied by ann (window): kept" }))).toBe(
    "ann 거부(window): kept",
  );
});
