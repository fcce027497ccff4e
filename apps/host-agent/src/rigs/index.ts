export { openPhone } from "../cabled/open-phone";
export { macRigs } from "./mac-rigs";
export type { Rig, RigHold, RigListener, RigSource } from "./rig";
export { parseWdaOptions, wdaRigs } from "./wda-rigs";
