export type TreeRow = { kind: "folder" | "file"; path: string; name: string; depth: number };

type Folder = { folders: Map<string, Folder>; files: string[] };

const byName = new Intl.Collator(undefined, { numeric: true }).compare;

/** Folders before files, without what lies in the `folded` ones. A folder's path ends in "/". */
export function treeRows(paths: string[], folded: string[]): TreeRow[] {
  const rows: TreeRow[] = [];

  function list({ folders, files }: Folder, prefix: string, depth: number) {
    for (const [first, outer] of [...folders].sort(([a], [b]) => byName(a, b))) {
      const [name, folder] = joined(first, outer);
      const path = `${prefix}${name}/`;
      rows.push({ kind: "folder", path, name, depth });
      if (!folded.includes(path)) list(folder, path, depth + 1);
    }
    for (const name of files.sort(byName))
      rows.push({ kind: "file", path: prefix + name, name, depth });
  }

  list(nest(paths), "", 0);
  return rows;
}

function nest(paths: string[]): Folder {
  const root: Folder = { folders: new Map(), files: [] };
  for (const path of paths) {
    const names = path.split("/");
    const file = names.pop() ?? path;
    let folder = root;
    for (const name of names) {
      const inner: Folder = folder.folders.get(name) ?? { folders: new Map(), files: [] };
      folder.folders.set(name, inner);
      folder = inner;
    }
    folder.files.push(file);
  }
  return root;
}

/** A folder that holds only a folder shares its row. */
function joined(name: string, folder: Folder): [string, Folder] {
  const [only] = folder.folders;
  if (!only || folder.folders.size > 1 || folder.files.length > 0) return [name, folder];
  return joined(`${name}/${only[0]}`, only[1]);
}
