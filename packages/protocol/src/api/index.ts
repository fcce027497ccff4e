export * from "./rest";
export * from "./sweeps";
