import type { Command } from "commander";
import type { ServeFlags } from "../launch/serve";
import type { UpFlags } from "../launch/up";
import { dataOption, examples, portOption } from "./options";

export function addDashboardCommands(program: Command): void {
  program.commandsGroup("Start a dashboard:");
  program
    .command("up")
    .summary("start a dashboard and a host agent on this machine")
    .description(
      'Starts a dashboard and a host agent. Uses the iPhones that "truetap-agent setup" enrolled. With none, it uses four virtual iPhones and the example jobs, and keeps their data apart, in "virtual" under the data folder.',
    )
    .addOption(portOption(3000))
    .addOption(dataOption())
    .option("--virtual", "use virtual iPhones even where real ones are enrolled")
    .option("--no-open", "do not open a browser")
    .addHelpText("after", examples("up", "up --port 4000 --data ~/truetap"))
    .action(async (flags: UpFlags) => (await import("../launch/up")).up(flags));

  program
    .command("serve")
    .summary("start the dashboard alone")
    .description(
      "Starts the dashboard alone. It uses Postgres when DATABASE_URL is set, and otherwise an embedded database in the data folder.",
    )
    .addOption(portOption(3000))
    .option("--host <addr>", "the address to listen on", "127.0.0.1")
    .addOption(dataOption())
    .addHelpText("after", examples("serve", "serve --host 0.0.0.0 --data /var/lib/truetap"))
    .action(async (flags: ServeFlags) => (await import("../launch/serve")).serve(flags));
}

const UPKEEP = [
  {
    usage: "backup <file>",
    description: "write the database and its evidence to one file",
    lines: ["backup team.truetap", "backup demo.truetap --data .truetap/virtual"],
  },
  {
    usage: "restore <file>",
    description: "fill an empty database from a backup; with DATABASE_URL, Postgres",
    lines: ["restore team.truetap --data /var/lib/truetap"],
  },
  {
    usage: "reset-link <email>",
    description: "print a one-time link that sets a person's password",
    lines: ["reset-link admin@example.com"],
  },
];

export function addUpkeepCommands(program: Command): void {
  program.commandsGroup("On the dashboard's machine:");
  for (const { usage, description, lines } of UPKEEP)
    program
      .command(usage)
      .description(description)
      .addOption(dataOption())
      .option("--json", "print one JSON value, and nothing else")
      .addHelpText("after", examples(...lines))
      .action(async (argument: string, { data, json }: { data: string; json?: boolean }, command: Command) => {
        const { runServerCommand } = await import("../launch/server");
        await runServerCommand([command.name(), `--data=${data}`, ...(json ? ["--json"] : []), "--", argument]);
      });
}
