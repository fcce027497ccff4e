import { auditRouter } from "./audit";
import { authRouter, meRouter } from "./auth";
import { buildsRouter } from "./builds";
import { controlRouter } from "./control";
import { destinationsRouter } from "./destinations";
import { groupsRouter } from "./groups";
import { hostsRouter } from "./hosts";
import { liveRouter } from "./live";
import { overviewRouter } from "./overview";
import { phonesRouter } from "./phones";
import { secretsRouter } from "./secrets";
import { settingsRouter } from "./settings";
import { teamRouter } from "./team";
import { hostTokensRouter, tokensRouter } from "./tokens";
import { router } from "./trpc";

export const appRouter = router({
  audit: auditRouter,
  auth: authRouter,
  builds: buildsRouter,
  control: controlRouter,
  destinations: destinationsRouter,
  groups: groupsRouter,
  hosts: hostsRouter,
  hostTokens: hostTokensRouter,
  live: liveRouter,
  me: meRouter,
  overview: overviewRouter,
  phones: phonesRouter,
  secrets: secretsRouter,
  settings: settingsRouter,
  team: teamRouter,
  tokens: tokensRouter,
});

export type AppRouter = typeof appRouter;
