import type { StepArgs } from "@truetap/protocol";
import type { AppLibrary } from "../phone";
import { requireBundleId } from "./apps";
import type { Build, StepContext } from "./context";
import { type Proof, Unproven } from "./proof";
import { contradicted, write } from "./write";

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

type Version = Pick<Build, "version" | "buildNumber">;
/** False when the app is not on the list. Null when the list could not be had, which is not the same. */
type Listing = Version | false | null;

async function readListing(step: StepContext, apps: AppLibrary, bundleId: string): Promise<Listing> {
  const installed = await apps.list().catch(() => null);
  const listing = installed && (installed.find((app) => app.bundleId === bundleId) ?? false);
  step.log("read", describeListing(bundleId, listing));
  return listing;
}

function describeListing(bundleId: string, listing: Listing): string {
  if (listing === null) return "the app list could not be read";
  if (listing === false) return `the phone does not list ${bundleId}`;
  return `the phone lists ${bundleId} at version ${listing.version}${listing.buildNumber ? ` (${listing.buildNumber})` : ""}`;
}

function agrees(listing: Listing, wanted: Version | false): boolean {
  if (!listing || !wanted) return listing === wanted;
  const numbered = listing.buildNumber && wanted.buildNumber;
  return listing.version === wanted.version && (!numbered || listing.buildNumber === wanted.buildNumber);
}

/** Installs `wanted`, or uninstalls when it is false. */
async function changeListing(
  step: StepContext,
  apps: AppLibrary,
  bundleId: string,
  wanted: Build | false,
  before: Listing,
): Promise<string> {
  let listing: Listing = null;
  const via = async (): Promise<string> => {
    await (wanted ? apps.install(wanted.path) : apps.uninstall(bundleId));
    return "devicectl exited 0";
  };
  const gesture = { name: wanted ? "install" : "uninstall", detail: bundleId, via, anywhere: true } as const;
  const written = await write(step, gesture, {
    async read() {
      listing = await readListing(step, apps, bundleId);
      return agrees(listing, wanted) || null;
    },
  });
  const [expected, saw] = [describeListing(bundleId, wanted), describeListing(bundleId, listing)];
  // Where the list may have read so already, it would go on doing so after an install that failed.
  const telling = before !== null && !agrees(before, wanted);
  if (written.proof && telling) return saw;
  if (written.proof && written.claim.kind === "accepted")
    return before ? `${saw}, as it did before: only a new build number can tell two builds apart` : saw;
  if (listing === null && written.claim.kind === "accepted")
    throw new Unproven({
      verdict: "unknown",
      cause: "cannot_tell",
      summary: `could not be proven: ${saw}`,
      expected,
      saw,
      next: "check the cable, and run truetap-agent doctor",
    });
  const next = "check the build's signing, and the phone's free space";
  throw await contradicted(step, written, {
    cause: "no_effect",
    summary: `did not change the app list: ${saw}`,
    expected,
    saw,
    next,
  });
}

/** It installs even over the same version, since many a new build keeps the number of the last. */
export async function installApp(step: StepContext, args: StepArgs["install_app"]): Promise<Proof> {
  const [apps, build] = await prepareInstall(step, args.build);
  const before = await readListing(step, apps, build.bundleId);
  return { witness: await changeListing(step, apps, build.bundleId, build, before) };
}

/** A real phone lets nothing but uninstalling remove an app's data. */
export async function clearState(step: StepContext, args: StepArgs["clear_state"]): Promise<Proof> {
  const [apps, build] = await prepareInstall(step, null);
  const { bundleId } = build;
  const asked = await requireBundleId(step, args.app);
  if (asked !== bundleId)
    throw cannotInstall(
      "build_unavailable",
      `the run's build is ${bundleId}, not ${asked}`,
      `give a build of ${asked} with --app`,
    );
  const before = await readListing(step, apps, bundleId);
  if (before !== false) await changeListing(step, apps, bundleId, false, before);
  return { witness: `it was uninstalled, and ${await changeListing(step, apps, bundleId, build, false)}` };
}
