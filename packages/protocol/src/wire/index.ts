export * from "./messages";
export * from "./rig";
