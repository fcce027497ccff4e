import { type Job, PHASES, type Variables } from "./job";
import { flattenSteps, type SplitStep } from "./step";

/** `${NAME}`. A doubled dollar, `$${NAME}`, stands for those characters themselves. */
const REFERENCE = /\$(\$?)\{([A-Za-z_][A-Za-z0-9_]*)\}/g;

/** Fills in one pass, so a value that holds `${NAME}` stays text. A name with no value is left as written. */
export function fillText(text: string, values: Variables): string {
  return text.replace(REFERENCE, (whole, escaped: string, name: string) => {
    if (escaped) return whole.slice(1);
    return Object.hasOwn(values, name) ? (values[name] ?? "") : whole;
  });
}

/** Replaces the references that `valueFor` knows, and leaves the rest, escapes too, for `fillText`. */
export function replaceReferences(text: string, valueFor: (name: string) => string | undefined): string {
  return text.replace(REFERENCE, (whole, escaped: string, name: string) =>
    escaped ? whole : (valueFor(name) ?? whole),
  );
}

/** Text that `fillText` gives back unchanged. */
export function literalText(text: string): string {
  return text.replace(REFERENCE, (whole) => `$${whole}`);
}

/** Fills every string in a value, except in nested steps, which are filled when their turn comes. */
export function fillValue<T>(value: T, values: Variables): T {
  if (typeof value === "string") return fillText(value, values) as T;
  if (Array.isArray(value)) return value.map((item) => fillValue(item, values)) as T;
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, key === "steps" ? item : fillValue(item, values)]);
  return Object.fromEntries(entries) as T;
}

export function namesIn(value: unknown): string[] {
  if (typeof value === "string")
    return [...value.matchAll(REFERENCE)].flatMap(([, escaped, name]) => (escaped || !name ? [] : [name]));
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => (key === "steps" ? [] : namesIn(item)));
}

export interface UnfilledNames {
  /** Used outside a `type` step's text, so only a variable can fill them. */
  variables: string[];
  /** Used only as typed text, so a stored secret may fill them. */
  secrets: string[];
}

/** The names that neither the job's defaults nor `vars` fill. */
export function unfilledNames(job: Job, vars: Variables): UnfilledNames {
  const steps = PHASES.flatMap((phase) => flattenSteps(job[phase]));
  const typed = steps.flatMap((step) => (step.action === "type" ? namesIn(step.args.text) : []));
  const outsideText = (step: SplitStep): unknown => (step.action === "type" ? { ...step.args, text: "" } : step.args);
  const elsewhere = new Set(namesIn([job.name, job.phone, steps.map(outsideText)]));
  const unfilled = (name: string): boolean => !Object.hasOwn(vars, name) && !Object.hasOwn(job.vars, name);
  return {
    variables: [...elsewhere].filter(unfilled),
    secrets: [...new Set(typed)].filter((name) => unfilled(name) && !elsewhere.has(name)),
  };
}
