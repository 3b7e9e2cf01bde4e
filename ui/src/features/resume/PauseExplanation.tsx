import type { Pause, RunSummary } from "@/api/generated";
import { useOverview } from "@/api/queries";
import { count, money } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { useNow } from "@/lib/useNow";
import { explainPeriodBudget } from "./periodBudget";

export function PauseExplanation({ run, pause }: { run: RunSummary; pause: Pause }) {
  switch (pause.reason) {
    case "budget":
      return (
        `The next step needs a total of ${money(pause.needed_usd)}. ` +
        `Nothing is spent until you raise the budget.`
      );
    case "day_budget":
      return <PeriodBudget period="day" limit={pause.limit_usd} at={run.updated_at} />;
    case "month_budget":
      return <PeriodBudget period="month" limit={pause.limit_usd} at={run.updated_at} />;
    case "loop":
      return (
        `The agent made ${pause.calls.length === 1 ? "this call" : "these calls"} ` +
        `${count(pause.repeats, "time")} with the same results. ` +
        `Let it go on, or tell it what to do instead.`
      );
    case "steering":
      return (
        "The agent was corrected several times in a row, last with the guidance below. " +
        "Let it try again, or tell it what to do instead."
      );
    case "unknown_price":
      return (
        `Paddock needs the price of “${visible(pause.model)}” to keep to the budget, ` +
        `in US dollars per million tokens. Zero is valid for a model that costs nothing.`
      );
    case "step_limit":
      return (
        `The agent has taken ${count(pause.steps, "step")}. ` +
        `Check that it is getting somewhere before it goes on.`
      );
    case "unknown_outcome":
      return (
        `Paddock ended while ${visible(pause.tool)} was running. ` +
        `The call may have had effects, and Paddock will not repeat it.`
      );
    case "interrupted":
      return "Paddock ended while this run was going. It can go on from its last step.";
    case "answered":
      return "The request was answered while the run was not going.";
    case "timed_out":
      return "Nobody answered in time, so the call is denied. The agent is told when it goes on.";
    case "unanswered":
      return "The agent needs an approval, and nobody was there to give it.";
    case "cut_off":
      return (
        "The model's answer keeps being cut off at its output limit. " +
        "Let it try again, or ask for the work in smaller parts."
      );
    case "no_answer":
      return (
        "The model keeps giving neither an answer nor a tool call. " +
        "Let it try again, or choose a model that can call tools."
      );
    case "filtered":
      return (
        "The model, or its provider's filter, refused to finish the reply. " +
        "Let it try again, or put the request another way."
      );
    case "truncated":
      return (
        `The server read only ${count(pause.tokens, "token")} and dropped the start of the ` +
        `conversation, so its reply was not used. Raise the server's context length, and set the ` +
        `model's context window to match. Resuming summarises the conversation.`
      );
  }
}

function PeriodBudget({
  period,
  limit,
  at,
}: {
  period: "day" | "month";
  limit: number;
  at: string;
}) {
  const { data: overview } = useOverview();
  const now = useNow();
  if (!overview) return null;
  const standing =
    period === "day"
      ? { limit: overview.day_budget_usd, spent: overview.spent_today_usd }
      : { limit: overview.month_budget_usd, spent: overview.spent_this_month_usd };
  return explainPeriodBudget(period, { limit, at: new Date(at) }, standing, new Date(now));
}
