import type { HookRule, RuleAction, RuleSubject } from "@/api/generated";

export const BLANK_RULE: HookRule = {
  on: "arguments",
  tools: [],
  argument: null,
  pattern: "",
  action: "deny",
  message: null,
  replacement: null,
};

export const isOnTools = (on: RuleSubject) => on === "arguments" || on === "result";

export const actionsOn = (on: RuleSubject): RuleAction[] =>
  on === "answer" ? ["steer", "abort"] : ["deny", "steer", "rewrite", "abort"];

export const actionFor = (on: RuleSubject, wanted: RuleAction) =>
  actionsOn(on).includes(wanted) ? wanted : "steer";

/** Drops what the form hides for this subject and action, which the engine would refuse. */
export function tidyRule(rule: HookRule): HookRule {
  return {
    ...rule,
    tools: isOnTools(rule.on) ? rule.tools : [],
    argument: (rule.on === "arguments" && rule.argument?.trim()) || null,
    message: rule.message || null,
    replacement: rule.action === "rewrite" ? (rule.replacement ?? "") : null,
  };
}
