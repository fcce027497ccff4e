export type { Rig, RigHold, RigListener, RigSource } from "./rig";
export { parseWdaOptions, parseWdaUrl, wdaRigs } from "./wda-rigs";
