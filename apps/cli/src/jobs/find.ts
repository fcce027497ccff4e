import { stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { quote, readWorkspace, type Variables } from "@truetap/protocol";
import { glob, isDynamicPattern } from "tinyglobby";
import { Refused } from "../refused";
import { type JobFile, loadJob, readBounded, unreadable } from "./load";

const JOB_FILE = /(?<!\.schema)\.(ya?ml|json)$/i;
const WORKSPACE_FILES = ["config.yaml", "config.yml"];

export interface TagFilter {
  tag?: string[];
  excludeTag?: string[];
}

/** A file whose tags could not be read is kept, so that its problem is seen. */
export function isSelected({ tags }: JobFile, { tag = [], excludeTag = [] }: TagFilter): boolean {
  if (!tags) return true;
  const has = (name: string): boolean => tags.some((own) => own.toLowerCase() === name.toLowerCase());
  return (tag.length === 0 || tag.some(has)) && !excludeTag.some(has);
}

async function findFiles(patterns: string[], cwd?: string): Promise<string[]> {
  const files = await glob(patterns, { cwd, ignore: ["**/node_modules/**"], expandDirectories: false });
  return files.filter((file) => JOB_FILE.test(file)).sort();
}

async function loadEach(files: string[], vars: Variables): Promise<JobFile[]> {
  const loaded: JobFile[] = [];
  for (const file of files) loaded.push(await loadJob(file, vars));
  return loaded;
}

async function loadWorkspace(folder: string, vars: Variables): Promise<JobFile[] | undefined> {
  for (const config of WORKSPACE_FILES.map((name) => join(folder, name))) {
    const workspace = await readBounded(config).then(readWorkspace, () => null);
    if (!workspace) continue;
    if (workspace.problems.length > 0) return [unreadable(config, workspace.problems)];
    const flows = (await findFiles(workspace.flows, folder)).filter(
      (file) => /\.ya?ml$/i.test(file) && !WORKSPACE_FILES.includes(basename(file)),
    );
    const loaded = await loadEach(
      flows.map((file) => join(folder, file)),
      vars,
    );
    const { includeTags: tag, excludeTags: excludeTag } = workspace;
    const selected = loaded.filter((flow) => isSelected(flow, { tag, excludeTag }));
    for (const pattern of workspace.flows.filter((each) => !each.startsWith("!"))) {
      if ((await findFiles([pattern], folder)).length > 0) continue;
      const message = `"flows" has ${quote(pattern)}, which matches no flow. A folder's flows are FOLDER/*.`;
      selected[0]?.warnings.push({ file: config, line: 1, column: 1, message });
    }
    return selected;
  }
  return undefined;
}

/** Every job in and below a folder. A file below it that another includes is only a part, unless `tag` asks for it. */
async function loadFolder(folder: string, vars: Variables, tag: string[]): Promise<JobFile[]> {
  const loaded = await loadEach(
    (await findFiles(["**"], folder)).map((file) => join(folder, file)),
    vars,
  );
  // Files that include each other stay, or their cycle would go unreported.
  const included = new Set(loaded.flatMap(({ includes }) => includes));
  const outermost = loaded.filter(({ file }) => !included.has(resolve(file)));
  const parts = new Set(outermost.flatMap(({ includes }) => includes));
  const isPart = ({ file }: JobFile): boolean => parts.has(resolve(file)) && resolve(dirname(file)) !== resolve(folder);
  return loaded.filter((job) => !isPart(job) || (tag.length > 0 && job.tags !== null && isSelected(job, { tag })));
}

async function loadPath(path: string, vars: Variables, tag: string[]): Promise<JobFile[]> {
  const found = await stat(path).catch(() => undefined);
  if (found?.isDirectory()) return (await loadWorkspace(path, vars)) ?? loadFolder(path, vars, tag);
  return loadEach(!found && isDynamicPattern(path) ? await findFiles([path]) : [path], vars);
}

/** The jobs that files, folders and globs name, in the order given. */
export async function findJobs(paths: string[], vars: Variables, tag: string[] = []): Promise<JobFile[]> {
  const all: JobFile[] = [];
  for (const path of paths) {
    const loaded = await loadPath(path, vars, tag);
    if (loaded.length === 0) throw new Refused(`No job files match ${path}. Their names end in .yaml, .yml or .json.`);
    all.push(...loaded);
  }
  return all;
}
