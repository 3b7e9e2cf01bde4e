// Sentences that hold elements. Only the sentence is parsed, and never a value that goes into it.

import { createElement, Fragment, type ReactElement, type ReactNode } from "react";
import { grouped } from "./digits";
import { pluralOptions, translate } from "./text";

/** A node for each `{{name}}`, and a function for each `<name>words</name>`. */
type Parts = Record<string, ReactNode | ((text: string) => ReactNode)>;

const SLOT = /\{\{(\w+)\}\}|<(\w+)>(.*?)<\/\2>/g;

export function rich(text: string, parts: Parts): ReactElement {
  return fill(translate(text, { skipInterpolation: true }), parts);
}

export function richPlural(count: number, one: string, other: string, parts: Parts): ReactElement {
  const options = { ...pluralOptions(count, one, other), skipInterpolation: true };
  return fill(translate(other, options), { ...parts, count: grouped(count) });
}

function fill(sentence: string, parts: Parts): ReactElement {
  const nodes: ReactNode[] = [];
  let end = 0;
  for (const match of sentence.matchAll(SLOT)) {
    const [slot, placeholder, tag = "", words = ""] = match;
    const part = parts[placeholder ?? tag];
    nodes.push(sentence.slice(end, match.index), typeof part === "function" ? part(words) : part);
    end = match.index + slot.length;
  }
  return createElement(Fragment, null, ...nodes, sentence.slice(end));
}
