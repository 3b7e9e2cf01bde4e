import type { JsonValue } from "@/api/generated";
import { isObject } from "./toolArguments";

/** The order of keys does not count. */
export function isSame(left?: JsonValue, right?: JsonValue): boolean {
  if (Array.isArray(left) && Array.isArray(right))
    return left.length === right.length && left.every((item, place) => isSame(item, right[place]));
  if (!isObject(left) || !isObject(right)) return left === right;
  const names = Object.keys(left);
  return (
    names.length === Object.keys(right).length &&
    names.every((name) => isSame(left[name], right[name]))
  );
}
