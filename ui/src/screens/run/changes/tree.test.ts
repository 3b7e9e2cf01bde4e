import { expect, test } from "vitest";
import { treeRows } from "./tree";

const drawn = (paths: string[], folded: string[] = []) =>
  treeRows(paths, folded).map(({ name, depth }) => " ".repeat(depth) + name);

const paths = ["README", "src/b10", "src/b2", "src/deep/er/c", "docs/api/d"];

test("folders come first, and one that holds only a folder shares its row", () => {
  expect(drawn(paths)).toEqual([
    "docs/api",
    " d",
    "src",
    " deep/er",
    "  c",
    " b2",
    " b10",
    "README",
  ]);
});

test("a folded folder hides what it holds", () => {
  expect(drawn(paths, ["src/", "docs/api/"])).toEqual(["docs/api", "src", "README"]);
});

test("a file and the folder that replaces it are told apart", () => {
  expect(treeRows(["a", "a/b"], []).map(({ path }) => path)).toEqual(["a/", "a/b", "a"]);
});
