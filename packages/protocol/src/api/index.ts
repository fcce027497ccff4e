export * from "./rest";
