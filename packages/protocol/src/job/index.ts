export * from "./describe";
export * from "./job";
export * from "./pattern";
export * from "./step";
export * from "./target";
export * from "./variables";
