import type { PlanStep } from "@/api/generated";

/** Such as "2/5". */
export const planProgress = (plan: PlanStep[]) =>
  `${plan.filter(({ status }) => status === "done").length}/${plan.length}`;
