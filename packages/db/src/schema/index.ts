export * from "./alerts";
export * from "./batches";
export * from "./columns";
export * from "./hosts";
export * from "./jobs";
export * from "./phones";
export * from "./runs";
