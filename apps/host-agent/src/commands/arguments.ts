import { Option } from "commander";

/** Gathers the values of a repeatable option. */
export function gather(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function examples(...commands: string[]): string {
  return ["\nExamples:", ...commands.map((command) => `  truetap-agent ${command}`)].join("\n");
}

export function modelsOption(): Option {
  const description = "the models for agent steps (default: models.json in the data folder)";
  return new Option("--models <file>", description).env("TRUETAP_MODELS");
}
