import { buffer } from "node:stream/consumers";
import bplist from "bplist-parser";
import plist from "plist";
import { openPromise } from "yauzl";
import { z } from "zod";
import { Refused } from "../refused";

const INFO_PATH = /^Payload\/[^/]+\.app\/Info\.plist$/;
const INFO_MAX_BYTES = 1024 * 1024;
const ENTRIES_MAX = 500_000;

const text = z.string().min(1).max(255);
const Info = z.object({
  CFBundleIdentifier: text,
  CFBundleShortVersionString: text,
  CFBundleDisplayName: text.optional().catch(undefined),
  CFBundleName: text.optional().catch(undefined),
});

export interface AppInfo {
  bundleId: string;
  version: string;
  appName: string;
}

async function readInfo(path: string): Promise<unknown> {
  const zip = await openPromise(path, { autoClose: false });
  try {
    if (zip.entryCount > ENTRIES_MAX) throw new Error(`it has more than ${ENTRIES_MAX} files`);
    for await (const entry of zip.eachEntry()) {
      if (!INFO_PATH.test(entry.fileName)) continue;
      if (entry.uncompressedSize > INFO_MAX_BYTES) throw new Error("its Info.plist is over 1 MB");
      const bytes = await buffer(await zip.openReadStreamPromise(entry));
      // Xcode writes the binary form; other build tools write XML.
      return bytes.subarray(0, 6).toString() === "bplist"
        ? bplist.parseBuffer(bytes)[0]
        : plist.parse(bytes.toString());
    }
    throw new Error("it has no Payload/NAME.app/Info.plist");
  } finally {
    zip.close();
  }
}

export async function inspectIpa(path: string, name: string): Promise<AppInfo> {
  const refuse = (why: string): Refused =>
    new Refused(`${name} is not an iPhone app archive: ${why}. Export an .ipa from Xcode.`, "bad_build");
  const info = Info.safeParse(
    await readInfo(path).catch((error: Error) => {
      throw refuse(error.message.replace(/\.$/, ""));
    }),
  );
  if (!info.success) throw refuse("its Info.plist lacks CFBundleIdentifier or CFBundleShortVersionString");
  const { CFBundleIdentifier: bundleId, CFBundleShortVersionString: version, ...names } = info.data;
  return { bundleId, version, appName: names.CFBundleDisplayName ?? names.CFBundleName ?? bundleId };
}
