import { PLUGINS, queryClient } from "@/api/queries";
import { call, signIn } from "@/api/transport";
import { useAction } from "@/api/useAction";
import { Button } from "@/components/Button";
import { ProblemNotice } from "@/components/Notice";
import { t } from "@/lib/text";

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
          {t("Sign in")}
        </Button>
        <span className="muted" role="status">
          {signingIn.isPending && t("Finish signing in in your browser.")}
        </span>
      </div>
    </>
  );
}
