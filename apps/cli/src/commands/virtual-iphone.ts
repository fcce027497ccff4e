import { type Command, Option } from "commander";
import type { VirtualIphoneFlags } from "../launch/virtual-iphone";
import { examples, listOption, portOption, wholeNumber } from "./options";

export function addVirtualIphoneCommand(program: Command): void {
  program.commandsGroup("Without a phone:");
  program
    .command("virtual-iphone")
    .description("serve one virtual iPhone to any WebDriverAgent client, and print its URL")
    .addOption(portOption(8100))
    .addOption(listOption("--fault <name>", "make it lie in this way"))
    .option("--list-faults", "list the faults, and exit")
    .addOption(
      new Option("--latency <kind>", "answer at once, or as slowly as a real phone")
        .choices(["none", "real"])
        .default("none"),
    )
    .option("--seed <n>", "vary its size, rows and wheels; 0 is the stock phone", wholeNumber(0, 2 ** 31 - 1), 0)
    .option("--tree <file>", "show a captured XML or JSON tree, which never changes")
    .option("--json", "print one JSON value, and nothing else")
    .addHelpText("after", examples("virtual-iphone", "virtual-iphone --port 0 --fault input_wedged"))
    .action(async (flags: VirtualIphoneFlags) => (await import("../launch/virtual-iphone")).serveVirtualIphone(flags));
}
