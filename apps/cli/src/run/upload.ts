import { stat } from "node:fs/promises";
import type { Dashboard } from "../client/dashboard";
import { Refused, reasonOf } from "../refused";
import { oneLine } from "../terminal";
import { patiently } from "./patience";
import type { Progress } from "./progress";

/** Gives the build's id. */
export async function uploadBuild(path: string, dashboard: Dashboard, progress: Progress): Promise<string> {
  const file = await stat(path).catch((error: unknown) => {
    throw new Refused(`Cannot read ${path}: ${reasonOf(error)}. Give --app an .ipa file.`);
  });
  if (!file.isFile()) throw new Refused(`${path} is not a file. Give --app an .ipa, exported from Xcode for a device.`);
  const build = await patiently(() => dashboard.upload(path, file.size), progress);
  progress.say(oneLine(`Uploaded ${build.name}: ${build.bundleId} ${build.version}`));
  return build.id;
}
