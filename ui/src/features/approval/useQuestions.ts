import type { Approval } from "../../api/generated";
import { useDraft } from "../../lib/useDraft";
import type { BegunAnswers } from "./questions";
import { questionsOf } from "./questions";

export const useBegunAnswers = () => useDraft<BegunAnswers>("answers", {});

export const useQuestions = (pending: Approval[]) => questionsOf(pending, useBegunAnswers()[0]);
