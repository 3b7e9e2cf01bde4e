import { expect, test } from "vitest";

/** A folder may import from its own layer and from those before it. */
const LAYERS = [["locales"], ["api", "lib"], ["components"], ["features"], ["screens"]];
const OWN_IMPORT = /(?:from |import |import\()"((?:\.|@\/)[^"]*)"/g;

const sources = import.meta.glob<string>("./**/*.{ts,tsx}", {
  query: "?raw",
  import: "default",
  eager: true,
});

const imports = Object.entries(sources).flatMap(([file, text]) => {
  const importer = new URL(file, "file:///");
  return Array.from(text.matchAll(OWN_IMPORT), ([, path = ""]) => ({
    from: importer.pathname,
    to: new URL(path.replace("@", ""), importer).pathname,
  }));
});

/** The files beside this one put the window together, and so come last. */
function layerOf(path: string): number {
  const layer = LAYERS.findIndex((folders) => folders.some((name) => path.startsWith(`/${name}/`)));
  return layer < 0 ? LAYERS.length : layer;
}

const screenOf = (path: string) => /^\/screens\/([^/]+)\//.exec(path)?.[1];

test("the imports are found", () => {
  expect(imports).toContainEqual({ from: "/start.tsx", to: "/App" });
  expect(imports).toContainEqual({ from: "/components/Notice.tsx", to: "/api/generated" });
});

test("nothing imports from a layer above its own", () => {
  const isSource = (path: string) => !path.endsWith(".svg");
  const upward = imports.filter(({ from, to }) => isSource(to) && layerOf(to) > layerOf(from));
  expect(upward).toEqual([]);
});

test("no screen imports another screen", () => {
  const across = imports.filter(
    ({ from, to }) =>
      screenOf(from) && to.startsWith("/screens/") && screenOf(to) !== screenOf(from),
  );
  expect(across).toEqual([]);
});
