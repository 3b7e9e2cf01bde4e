import { type UseMutationOptions, useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { RepeatGuard } from "@/lib/repeatGuard";
import type { Problem } from "./generated";

/**
 * A mutation that one action of a person sets off once.
 * Disabling its button is not enough: that takes a render,
 * and a quick command is over between two clicks.
 */
export function useAction<Result, Params = void>(
  options: Omit<UseMutationOptions<Result, Problem, Params>, "onSettled">,
) {
  const [guard] = useState(() => new RepeatGuard());
  const name = (params: Params) => JSON.stringify([params]);
  const mutation = useMutation({
    ...options,
    onSettled: (_, problem, params) => guard.end(name(params), !problem, performance.now()),
  });
  return {
    ...mutation,
    mutate(params: Params) {
      if (guard.begin(name(params), performance.now())) mutation.mutate(params);
    },
  };
}
