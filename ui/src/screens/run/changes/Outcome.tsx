import type { Applied } from "../../../api/generated";
import { Notice } from "../../../components/Notice";
import { count } from "../../../lib/format";
import { PathList } from "./PathGroup";

export function Outcome({
  verb,
  applied,
  skipped,
  blocked = 0,
  undecided = 0,
}: Applied & { verb: string; blocked?: number; undecided?: number }) {
  return (
    <Notice
      tone={skipped.length + blocked + undecided > 0 ? "amber" : "green"}
      title={`${verb} ${count(applied.length, "file")}`}
    >
      {blocked > 0 && <p>{count(blocked, "file")} below cannot be applied.</p>}
      {undecided > 0 && <p>Left for you to choose below: {count(undecided, "file")}.</p>}
      {skipped.length > 0 && (
        <>
          <p>Skipped {count(skipped.length, "file")}:</p>
          <PathList entries={skipped} />
        </>
      )}
    </Notice>
  );
}
