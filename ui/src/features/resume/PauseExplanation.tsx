import type { Pause, RunSummary } from "@/api/generated";
import { useOverview } from "@/api/queries";
import { money } from "@/lib/format";
import { visible } from "@/lib/hiddenCharacters";
import { plural, t } from "@/lib/text";
import { useNow } from "@/lib/useNow";
import { explainPeriodBudget } from "./periodBudget";

export function PauseExplanation({ run, pause }: { run: RunSummary; pause: Pause }) {
  switch (pause.reason) {
    case "budget":
      return t(
        "The next step needs a total of {{amount}}. Nothing is spent until you raise the budget.",
        { amount: money(pause.needed_usd) },
      );
    case "day_budget":
      return <PeriodBudget period="day" limit={pause.limit_usd} at={run.updated_at} />;
    case "month_budget":
      return <PeriodBudget period="month" limit={pause.limit_usd} at={run.updated_at} />;
    case "loop":
      return pause.calls.length === 1
        ? plural(
            pause.repeats,
            "The agent made this call {{count}} time with the same results. Let it go on, or tell it what to do instead.",
            "The agent made this call {{count}} times with the same results. Let it go on, or tell it what to do instead.",
          )
        : plural(
            pause.repeats,
            "The agent made these calls {{count}} time with the same results. Let it go on, or tell it what to do instead.",
            "The agent made these calls {{count}} times with the same results. Let it go on, or tell it what to do instead.",
          );
    case "steering":
      return t(
        "The agent was corrected several times in a row, last with the guidance below. Let it try again, or tell it what to do instead.",
      );
    case "unknown_price":
      return t(
        "Paddock needs the price of “{{model}}” to keep to the budget, in US dollars per million tokens. Zero is valid for a model that costs nothing.",
        { model: visible(pause.model) },
      );
    case "step_limit":
      return plural(
        pause.steps,
        "The agent has taken {{count}} step. Check that it is getting somewhere before it goes on.",
        "The agent has taken {{count}} steps. Check that it is getting somewhere before it goes on.",
      );
    case "unknown_outcome":
      return t(
        "Paddock ended while {{tool}} was running. The call may have had effects, and Paddock will not repeat it.",
        { tool: visible(pause.tool) },
      );
    case "interrupted":
      return t("Paddock ended while this run was going. It can go on from its last step.");
    case "answered":
      return t("The request was answered while the run was not going.");
    case "timed_out":
      return t(
        "Nobody answered in time, so the call is denied. The agent is told when it goes on.",
      );
    case "unanswered":
      return t("The agent needs an approval, and nobody was there to give it.");
    case "cut_off":
      return t(
        "The model's answer keeps being cut off at its output limit. Let it try again, or ask for the work in smaller parts.",
      );
    case "no_answer":
      return t(
        "The model keeps giving neither an answer nor a tool call. Let it try again, or choose a model that can call tools.",
      );
    case "filtered":
      return t(
        "The model, or its provider's filter, refused to finish the reply. Let it try again, or put the request another way.",
      );
    case "truncated":
      return plural(
        pause.tokens,
        "The server read only {{count}} token and dropped the start of the conversation, so its reply was not used. Raise the server's context length, and set the model's context window to match. Resuming summarises the conversation.",
        "The server read only {{count}} tokens and dropped the start of the conversation, so its reply was not used. Raise the server's context length, and set the model's context window to match. Resuming summarises the conversation.",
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
