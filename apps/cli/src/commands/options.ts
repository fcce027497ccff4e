import { type Command, InvalidArgumentError, Option } from "commander";

export interface ClientFlags {
  url?: string;
  json?: boolean;
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  truetap ${line}`).join("\n")}`;
}

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^-?\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function portOption(fallback: number): Option {
  return new Option("--port <n>", "the port to listen on; 0 takes a free one")
    .argParser(wholeNumber(0, 65_535))
    .default(fallback);
}

export function dataOption(): Option {
  return new Option("--data <dir>", "the dashboard's data folder").default(".truetap");
}

/** An option that may be repeated, or given as a list with commas. */
export function listOption(flags: string, description: string): Option {
  return new Option(flags, `${description}; repeatable`).argParser((text, earlier: string[] = []) => [
    ...earlier,
    ...text.split(",").map((item) => item.trim()),
  ]);
}

export function varOption(): Option {
  return new Option("--var <NAME=VALUE>", "fill a variable; repeatable").argParser((text, earlier: object = {}) => {
    const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/s.exec(text) ?? [];
    if (name) return { ...earlier, [name]: value };
    throw new InvalidArgumentError("Write it as NAME=VALUE, with letters, digits and underscores in the name.");
  });
}

/** A command that calls the dashboard. */
export function clientCommand(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option("--url <url>", "the dashboard (default: TRUETAP_URL, then the one you logged in to)")
    .option("--json", "print one JSON value, and nothing else");
}
