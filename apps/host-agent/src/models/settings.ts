import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { allSteps, type Job } from "@truetap/protocol";
import { z } from "zod";
import { messageOf, Refused } from "../refused";
import { requirePrivate } from "../settings";

const text = z.string().min(1).max(200);

const Entry = z
  .strictObject({
    name: text,
    provider: z.enum(["anthropic", "openai-compatible"]),
    model: text,
    base_url: z.url({ protocol: /^https?$/ }).optional(),
    api_key: z.string().min(1).optional(),
    api_key_env: text.optional(),
    screenshots: z.boolean().default(true),
    max_output_tokens: z.int().min(1).optional(),
    request_timeout_seconds: z.number().positive().max(3600).default(120),
  })
  .refine((entry) => entry.provider === "anthropic" || entry.base_url, "an openai-compatible model needs base_url")
  .refine(
    (entry) => entry.provider !== "anthropic" || entry.api_key || entry.api_key_env,
    "an anthropic model needs api_key or api_key_env",
  );

const ModelsFile = z
  .strictObject({ version: z.literal(1), models: z.array(Entry).max(200) })
  .refine(({ models }) => new Set(models.map(({ name }) => name)).size === models.length, "two models share a name");

/** One model that this host offers. Only its `name` ever leaves the host. */
export type ModelSettings = Omit<z.infer<typeof Entry>, "api_key_env">;

function parseModels(path: string, source: string): z.infer<typeof Entry>[] {
  let json: unknown;
  try {
    json = JSON.parse(source);
  } catch {
    // The parser's own error quotes the text, which may hold a key.
    throw new Refused(`${path} is not valid JSON. It should hold {"version": 1, "models": [...]}.`);
  }
  const parsed = ModelsFile.safeParse(json);
  if (parsed.success) return parsed.data.models;
  const problems = parsed.error.issues.map((issue) =>
    [z.core.toDotPath(issue.path), issue.message].filter(Boolean).join(": "),
  );
  throw new Refused(`${path}: ${problems.join("; ")}.`);
}

/** A host with no models file offers no models, but a file that was asked for must be there. */
export async function readModels(dataDir: string, file: string | undefined): Promise<ModelSettings[]> {
  const path = file || join(dataDir, "models.json");
  const source = await readFile(path, "utf8").catch((error: NodeJS.ErrnoException) => {
    if (!file && error.code === "ENOENT") return null;
    throw new Refused(`Cannot read the models file: ${messageOf(error)}`);
  });
  const entries = source === null ? [] : parseModels(path, source);
  if (entries.some((entry) => entry.api_key)) await requirePrivate(path);
  const models = entries.map(({ api_key_env: variable, ...entry }) => {
    if (!variable) return entry;
    const key = process.env[variable];
    if (key) return { ...entry, api_key: key };
    throw new Refused(`${path}: the key of "${entry.name}" is to come from ${variable}, which is not set.`);
  });
  // So that no child inherits a key: xcodebuild copies its environment into its logs.
  for (const { api_key_env: variable } of entries) if (variable) delete process.env[variable];
  return models;
}

/** The run's choice beats the step's, and with neither the host's first model drives. */
export function pickModel(
  models: readonly ModelSettings[],
  chosen: string | null,
  asked: string | undefined,
): ModelSettings | { missing: string } {
  const name = chosen ?? asked;
  const model = name === undefined ? models[0] : models.find((candidate) => candidate.name === name);
  return model ?? { missing: name === undefined ? "a model" : `the model ${JSON.stringify(name)}` };
}

/** The first model that the job needs and this host lacks, in words. A name with a variable in it is judged at its step. */
export function modelNeededBy(job: Job, chosen: string | null, models: readonly ModelSettings[]): string | null {
  for (const { action, args } of allSteps(job)) {
    if (action !== "agent") continue;
    const model = pickModel(models, chosen, args.model?.includes("${") ? undefined : args.model);
    if ("missing" in model) return model.missing;
  }
  return null;
}
