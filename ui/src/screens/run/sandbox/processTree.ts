import type { Process } from "@/api/generated";

type Row = Process & { depth: number };

/** Each process after its parent. One whose parent is not listed is a root. */
export function processTree(processes: Process[]): Row[] {
  const rows = new Map<number, Row>();
  function visit(process: Process, depth: number) {
    if (rows.has(process.pid)) return;
    rows.set(process.pid, { ...process, depth });
    for (const child of processes) if (child.parent === process.pid) visit(child, depth + 1);
  }
  const listed = new Set(processes.map(({ pid }) => pid));
  const roots = processes.filter(({ parent }) => !listed.has(parent));
  // The list is not read in one instant, so a reused id can make a circle that has no root.
  for (const process of [...roots, ...processes]) visit(process, 0);
  return [...rows.values()];
}
