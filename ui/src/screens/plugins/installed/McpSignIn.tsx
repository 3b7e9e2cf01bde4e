import { PLUGINS, queryClient } from "@/api/queries";
import { call, signIn } from "@/api/transport";
import { useAction } from "@/api/useAction";
import { Button } from "@/components/Button";
import { ProblemNotice } from "@/components/Notice";

export function McpSignIn({ server }: { server: string }) {
  const signingIn = useAction({
    mutationFn: () => signIn(server).then(() => call("plugins", { start: true })),
    onSuccess: (started) => queryClient.setQueryData(PLUGINS.queryKey, started),
  });
  return (
    <>
      <ProblemNotice problem={signingIn.error} />
      <div className="actions">
        <Button disabled={signingIn.isPending} onClick={() => signingIn.mutate()}>
          Sign in
        </Button>
        <span className="muted" role="status">
          {signingIn.isPending && "Finish signing in in your browser."}
        </span>
      </div>
    </>
  );
}
