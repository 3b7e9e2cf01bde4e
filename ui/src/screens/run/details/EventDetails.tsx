import { useQuery } from "@tanstack/react-query";
import { call } from "../../../api/transport";
import { CodeBlock } from "../../../components/CodeBlock";
import { ProblemNotice } from "../../../components/Notice";
import { prettyJson } from "../../../lib/format";

export function EventDetails({ run, seq }: { run: string; seq: number }) {
  const { data: json, error } = useQuery({
    queryKey: ["event", run, seq],
    queryFn: () => call("event", { run, seq }).then(prettyJson),
    gcTime: 0,
  });
  return json ? <CodeBlock label="Event" text={json} /> : <ProblemNotice problem={error} />;
}
