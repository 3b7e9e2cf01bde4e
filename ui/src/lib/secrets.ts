const SHAPES = [
  /\b(?:sk|pk|rk|xox[a-z]|xapp|gh[pousr]|github_pat|glpat|hf|npm|pypi|tvly)[-_][\w-]{8,}/,
  /\b(?:AKIA|ASIA|ABSK|AIza|eyJ)[\w-]{12,}/,
  /PRIVATE KEY-----/,
  /\bBearer\s+[\w.~+/-]{8,}/i,
  /:\/\/[^\s/:@]+:[^\s/@]+@/,
  /(?:key|token|secret|password)\\?["']?\s*[=:]\s*\\?["']?[\w+/-]{8,}/i,
  // A long word with digits and both cases.
  /\b(?=\w{0,80}\d)(?=\w{0,80}[a-z])(?=\w{0,80}[A-Z])[A-Za-z\d]{24,}\b/,
];

/** Whether text that is not meant for a key seems to hold one all the same. */
export const seemsSecret = (text: string) => SHAPES.some((shape) => shape.test(text));
