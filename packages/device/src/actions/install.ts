import type { StepArgs } from "@truetap/protocol";
import type { AppLibrary } from "../phone";
import { requireBundleId } from "./apps";
import type { Build, StepContext } from "./context";
import { alreadySo, type Proof, Unproven } from "./proof";
import { reachState } from "./write";

/** Neither the app nor the phone's input is at fault, so the run is not scored. */
function cannotInstall(cause: string, saw: string, next: string): Unproven {
  return new Unproven({
    verdict: "unknown",
    cause,
    summary: `could not start: ${saw}`,
    expected: "a build, and a Mac to install it from",
    saw,
    next,
  });
}

async function prepareInstall(step: StepContext, name: string | null): Promise<[AppLibrary, Build]> {
  const { apps } = step.phone;
  if (!apps)
    throw cannotInstall(
      "cannot_install",
      "a phone that is reached by its URL has no app list",
      "run it on a phone cabled to its host, or with --udid",
    );
  try {
    if (!step.run.builds) throw new Error("the run was given no build");
    return [apps, await step.run.builds.resolve(name)];
  } catch (error) {
    throw cannotInstall("build_unavailable", (error as Error).message, "upload the build, or give it with --app");
  }
}

/** Null when the list could not be had, which is not the same as an app that is not on it. */
async function listedVersion(step: StepContext, apps: AppLibrary, bundleId: string): Promise<string | false | null> {
  const installed = await apps.list().catch(() => null);
  const version = installed && (installed.find((app) => app.bundleId === bundleId)?.version ?? false);
  step.log("read", describeListing(bundleId, version));
  return version;
}

function describeListing(bundleId: string, version: string | false | null): string {
  if (version === null) return "the app list could not be read";
  return version === false
    ? `the phone does not list ${bundleId}`
    : `the phone lists ${bundleId} at version ${version}`;
}

async function changeListing(
  step: StepContext,
  apps: AppLibrary,
  bundleId: string,
  wanted: string | false,
  command: () => Promise<void>,
): Promise<string> {
  let version: string | false | null = null;
  const via = async (): Promise<string> => {
    await command();
    return "devicectl exited 0";
  };
  const read = async (): Promise<true | null> => {
    version = await listedVersion(step, apps, bundleId);
    return version === wanted || null;
  };
  await reachState(
    step,
    [{ name: wanted === false ? "uninstall" : "install", detail: bundleId, via, anywhere: true }],
    read,
    () => ({
      cause: "no_effect",
      summary: `did not change the app list: ${describeListing(bundleId, version)}`,
      expected: describeListing(bundleId, wanted),
      saw: describeListing(bundleId, version),
      next: "check the build's signing, and the phone's free space",
    }),
  );
  return describeListing(bundleId, wanted);
}

export async function installApp(step: StepContext, args: StepArgs["install_app"]): Promise<Proof> {
  const [apps, { path, bundleId, version }] = await prepareInstall(step, args.build);
  if ((await listedVersion(step, apps, bundleId)) === version) return alreadySo(describeListing(bundleId, version));
  return { witness: await changeListing(step, apps, bundleId, version, () => apps.install(path)) };
}

/** A real phone lets nothing but uninstalling remove an app's data. */
export async function clearState(step: StepContext, args: StepArgs["clear_state"]): Promise<Proof> {
  const [apps, { path, bundleId, version }] = await prepareInstall(step, null);
  const asked = await requireBundleId(step, args.app);
  if (asked !== bundleId)
    throw cannotInstall(
      "build_unavailable",
      `the run's build is ${bundleId}, not ${asked}`,
      `give a build of ${asked} with --app`,
    );
  if ((await listedVersion(step, apps, bundleId)) !== false)
    await changeListing(step, apps, bundleId, false, () => apps.uninstall(bundleId));
  return {
    witness: `it was uninstalled, and ${await changeListing(step, apps, bundleId, version, () => apps.install(path))}`,
  };
}
