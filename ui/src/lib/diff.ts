export type DiffLine = {
  kind: "hunk" | "added" | "removed" | "context" | "remark";
  text: string;
  oldNumber?: number;
  newNumber?: number;
  /** The carriage return is not part of `text`. */
  endsInReturn?: boolean;
};

const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;

/** Reads unified hunks that have no file header. Only a line feed ends a line. */
export function parseDiff(hunks: string): DiffLine[] {
  const lines = hunks.split("\n");
  if (lines.at(-1) === "") lines.pop();
  let oldNumber = 0;
  let newNumber = 0;

  return lines.map((line): DiffLine => {
    const header = HUNK_HEADER.exec(line);
    if (header) {
      oldNumber = Number(header[1]);
      newNumber = Number(header[2]);
      return { kind: "hunk", text: line };
    }
    const endsInReturn = line.endsWith("\r");
    const content = { text: line.slice(1, endsInReturn ? -1 : undefined), endsInReturn };
    switch (line[0]) {
      case "+":
        return { kind: "added", ...content, newNumber: newNumber++ };
      case "-":
        return { kind: "removed", ...content, oldNumber: oldNumber++ };
      case " ":
        return { kind: "context", ...content, oldNumber: oldNumber++, newNumber: newNumber++ };
      default:
        return { kind: "remark", text: line };
    }
  });
}
