import { realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { EXIT_SECONDS, enrolledPhones, installService, type Mac, uninstallService } from "@truetap/device/mac";
import { EXIT } from "@truetap/protocol";
import { dashboardOrigin } from "../link/address";
import { hostToken, saveToken } from "../settings";
import { print, say } from "./terminal";

export interface InstallFlags {
  server: string;
  tokenFile?: string;
  models?: string;
  allowHttp?: boolean;
}

export async function install(
  mac: Mac,
  { server, tokenFile, models, allowHttp = false }: InstallFlags,
): Promise<number> {
  const { dataDir } = mac;
  const origin = dashboardOrigin(server, allowHttp);
  // Any user can read a plist and a command line, so the token goes in neither.
  await saveToken(dataDir, await hostToken(dataDir, tokenFile));
  const command = [
    process.execPath,
    await realpath(process.argv[1] ?? ""),
    "start",
    "--server",
    origin,
    "--data",
    dataDir,
    "--quiet",
    `--drain-seconds=${EXIT_SECONDS - 20}`,
  ];
  if (allowHttp) command.push("--allow-http");
  if (models) command.push("--models", resolve(models));
  const plist = await installService(mac, command);
  print(`launchd has loaded ${plist}, and will start the host agent at every login.`);
  print(`Its logs are in ${join(dataDir, "logs")}. The dashboard shows this host once it has connected.`);
  if ((await enrolledPhones(dataDir)).length === 0) say('No phone is enrolled yet. Run "truetap-agent setup".');
  return EXIT.passed;
}

export async function uninstall(mac: Mac): Promise<number> {
  const existed = await uninstallService(mac);
  print(existed ? `The service is stopped and removed. ${mac.dataDir} is kept.` : "The service was not installed.");
  return EXIT.passed;
}
