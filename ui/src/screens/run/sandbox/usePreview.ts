import { useEffect, useState } from "react";
import { useCommand } from "@/api/queries";

export type Preview = ReturnType<typeof usePreview>;

/** The port that was asked for, and the way to it, which is forgotten when the sandbox stops. */
export function usePreview(isSandboxUp: boolean) {
  const [port, setPort] = useState("");
  const forward = useCommand("forward_port");
  const { reset } = forward;
  useEffect(() => {
    if (!isSandboxUp) reset();
  }, [isSandboxUp, reset]);
  return { port, setPort, forward, isSandboxUp };
}
