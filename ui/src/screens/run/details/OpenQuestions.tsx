import { useLayoutEffect, useRef } from "react";
import { ApprovalCard } from "@/features/approval/ApprovalCard";
import { ApproveAll } from "@/features/approval/ApproveAll";
import { callsToApproveTogether, type Question } from "@/features/approval/questions";
import "./OpenQuestions.css";

/** Each of a run's questions in full, oldest first. `questions` holds those of every run. */
export function OpenQuestions({ run, questions }: { run: string; questions: Question[] }) {
  const own = questions.filter(({ approval }) => approval.run === run);
  const calls = callsToApproveTogether(questions, run);
  const box = useRef<HTMLDivElement>(null);
  const first = own[0]?.approval.id;
  // The next question is read from its start.
  useLayoutEffect(() => {
    if (first) box.current?.scrollTo(0, 0);
  }, [first]);

  return (
    <div ref={box} className="side-panel-approval" data-several={own.length > 1}>
      {own.map((question) => (
        <ApprovalCard
          key={question.approval.id}
          approval={question.approval}
          position={questions.indexOf(question) + 1}
          total={questions.length}
          isGone={question.isGone}
          isAmongOthers={own.length > 1}
        />
      ))}
      <ApproveAll calls={calls} leavesOthers={calls.length < own.length} />
    </div>
  );
}
