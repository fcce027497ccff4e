import { namesIn } from "../../job";
import { Refusal } from "../problem";
import { type DraftJob, type Scope, withDefaults } from "../reading";
import { type Entry, isBlank, type Node } from "../tree";
import { readAnyText, readFields, readText, readTexts, readVariables } from "../values";
import { readCommands } from "./commands";
import { respellExpressions } from "./text";

/** The last three describe the flow or tune another platform, and change nothing on an iPhone. */
const HEADER_KEYS = [
  "appId",
  "name",
  "tags",
  "env",
  "onFlowStart",
  "onFlowComplete",
  "properties",
  "jsEngine",
  "androidWebViewHierarchy",
] as const;
const UNSUPPORTED_IN_HEADER = { url: "it makes this a flow for a web browser. Use appId." };

/** Maestro sets no limit on a flow, and a job must have one. */
const FLOW_TIMEOUT_SECONDS = 3600;

/** The outermost flow's `env` gives defaults. A subflow's own overrides what it was handed, as in Maestro. */
function withEnv(env: Entry | undefined, outer: Scope): Scope {
  const file = outer.files.at(-1) ?? "";
  const filename = file.slice(file.lastIndexOf("/") + 1).replace(/\.ya?ml$/i, "");
  let scope: Scope = { ...outer, bound: new Map([...outer.bound, ["MAESTRO_FILENAME", filename]]) };
  if (!env) return scope;
  const read = (variable: Entry): string => {
    const value = isBlank(variable.value) ? "" : readAnyText(variable, scope);
    const isConstant = outer.files.length > 1 || namesIn(value).length > 0;
    const given = new Map([[variable.key, value]]);
    // Each value may use those above it.
    scope = isConstant ? { ...scope, bound: new Map([...scope.bound, ...given]) } : withDefaults(scope, given);
    scope.reading.spend(scope.bound.size, variable.at);
    return value;
  };
  outer.reading.attempt(() => readVariables(env, read));
  return scope;
}

/** A Maestro flow: a header, which a subflow may leave out, and its commands. */
export function readFlow(header: Node | undefined, commands: Node | undefined, outer: Scope): DraftJob {
  const { reading } = outer;
  const fields = header
    ? readFields({ key: "a flow", at: header.at, value: header }, outer, HEADER_KEYS, UNSUPPORTED_IN_HEADER)
    : {};
  const withVariables = withEnv(fields.env, { ...outer, respell: respellExpressions });
  const text = (entry: Entry | undefined): string | undefined =>
    entry && reading.attempt(() => readText(entry, withVariables));
  const scope = { ...withVariables, flow: { appId: text(fields.appId) ?? outer.flow?.appId } };
  if (!commands)
    throw new Refusal(
      header?.at ?? { line: 1, column: 1 },
      'the flow has no commands. Put "---" under its header, and then a list of them.',
    );

  const { tags } = fields;
  const setup = readCommands(fields.onFlowStart, scope);
  const steps = readCommands({ key: "a flow", at: commands.at, value: commands }, scope);
  const teardown = readCommands(fields.onFlowComplete, scope);
  const isSubflow = outer.files.length > 1;
  const draft = {
    at: commands.at,
    header: {
      name: text(fields.name),
      tags: tags && reading.attempt(() => readTexts(tags, scope)),
      timeout_seconds: FLOW_TIMEOUT_SECONDS,
    },
    setup,
    checks: [],
  };
  // A subflow's hook runs when that subflow ends, and not with the job's teardown.
  return isSubflow ? { ...draft, steps: [...steps, ...teardown], teardown: [] } : { ...draft, steps, teardown };
}
