import { type RefObject, useEffect, useState } from "react";
import { plural, t } from "@/lib/text";
import "./OutOfView.css";

type Outside = { above: number; below: number; marks: number };

/**
 * Says how much of a scrolling box lies outside its view. The box opens on its first marked part.
 */
export function OutOfView({ box }: { box: RefObject<HTMLElement | null> }) {
  const [{ above, below, marks }, setOutside] = useState<Outside>({ above: 0, below: 0, marks: 0 });

  useEffect(() => {
    const element = box.current;
    if (!element) return undefined;
    const measure = () => setOutside(outsideOf(element));
    showNextMark(element, element.querySelector(".marked"));
    const observer = new ResizeObserver(measure);
    for (const part of [element, element.firstElementChild]) if (part) observer.observe(part);
    element.addEventListener("scroll", measure, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", measure);
    };
  }, [box]);

  if (above + below === 0) return null;
  const sides = [
    above > 0 && plural(above, "{{count}} line above", "{{count}} lines above"),
    below > 0 && plural(below, "{{count}} line below", "{{count}} lines below"),
  ];
  return (
    <p className="out-of-view spread small">
      <span>{t("Out of view: {{sides}}", { sides: sides.filter(Boolean).join(", ") })}</span>
      {marks > 0 && (
        <button
          type="button"
          className="out-of-view-marks"
          onClick={() => box.current && showNextMark(box.current)}
        >
          {plural(marks, "Show {{count}} marked part", "Show {{count}} marked parts")}
        </button>
      )}
    </p>
  );
}

function outsideOf(box: HTMLElement): Outside {
  const line = Number.parseFloat(getComputedStyle(box.firstElementChild ?? box).lineHeight) || 20;
  const lines = (pixels: number) => Math.max(0, Math.round(pixels / line));
  return {
    above: lines(box.scrollTop),
    below: lines(box.scrollHeight - box.clientHeight - box.scrollTop),
    marks: hiddenMarks(box).length,
  };
}

/** Those whose first line is not in view. */
function hiddenMarks(box: HTMLElement): Element[] {
  const view = box.getBoundingClientRect();
  return [...box.querySelectorAll(".marked")].filter((mark) => {
    const start = mark.getClientRects()[0];
    return start !== undefined && (start.top < view.top - 1 || start.bottom > view.bottom + 1);
  });
}

/** Scrolls the box alone, since the page must not move under the pointer. */
function showNextMark(box: HTMLElement, wanted?: Element | null) {
  const hidden = hiddenMarks(box);
  const offset = (mark: Element) =>
    mark.getBoundingClientRect().top - box.getBoundingClientRect().top;
  const next = wanted ?? hidden.find((mark) => offset(mark) > 0) ?? hidden[0];
  if (next && hidden.includes(next)) box.scrollTop += offset(next) - box.clientHeight / 3;
}
