export type EvidenceType = "image/webp" | "application/json";

export function evidenceFileName(hash: string, type: EvidenceType): string {
  return `${hash}.${type === "image/webp" ? "webp" : "json"}`;
}
