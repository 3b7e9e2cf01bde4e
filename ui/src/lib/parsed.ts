/** What was typed, or in words why it cannot be read. */
export type Parsed<Value> =
  { value: Value; error?: undefined } | { value?: undefined; error: string };
