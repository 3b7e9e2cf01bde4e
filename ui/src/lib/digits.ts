// The first use of `Intl` takes a noticeable part of the window's start,
// so the first screen does without it. Korean groups digits as English does.
export const withCommas = (digits: string) =>
  digits.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));

export const grouped = (number: number) => withCommas(String(number));
