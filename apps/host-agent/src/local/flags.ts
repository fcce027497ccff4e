import { VARIABLE_NAME, type Variables } from "@truetap/protocol";
import { Refused } from "../refused";

export interface RunFlags {
  wda?: string;
  udid?: string;
  var?: string[];
  secret?: string[];
  app?: string;
  evidence?: string;
  model?: string;
  models?: string;
  data: string;
  json?: boolean;
}

export function parseVars(values: readonly string[]): Variables {
  return Object.fromEntries(
    values.map((value) => {
      const name = value.slice(0, Math.max(0, value.indexOf("=")));
      if (VARIABLE_NAME.test(name)) return [name, value.slice(name.length + 1)];
      throw new Refused(
        `--var needs NAME=VALUE, with a name of letters, digits and underscores, not ${JSON.stringify(name || value)}.`,
      );
    }),
  );
}

/** From the environment, since anyone on the Mac can read a command line. */
export function readSecrets(names: readonly string[]): Variables {
  return Object.fromEntries(
    [...new Set(names)].map((name) => {
      if (!VARIABLE_NAME.test(name)) throw new Refused("--secret takes only the name of an environment variable.");
      const value = process.env[name];
      if (!value) throw new Refused(`--secret ${name} reads the environment variable ${name}, which is not set.`);
      // xcodebuild would inherit it, and copy it into its log.
      delete process.env[name];
      return [name, value];
    }),
  );
}
