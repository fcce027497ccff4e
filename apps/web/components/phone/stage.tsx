import type { ReactNode } from "react";

interface StageProps {
  /** Above everything else on a narrow page. */
  notices: ReactNode;
  screen: ReactNode;
  children: ReactNode;
}

/** A phone's screen, as tall as the window allows, with panels beside it. */
export function Stage({ notices, screen, children }: StageProps): ReactNode {
  return (
    <div className="grid grid-cols-1 items-start gap-x-6 lg:grid-cols-[auto_minmax(0,1fr)] lg:grid-rows-[auto_1fr]">
      <div className="mb-4 flex flex-col gap-2 empty:hidden lg:col-start-2">{notices}</div>
      <div className="mx-auto mb-4 w-[clamp(15rem,calc((100dvh-9.5rem)*0.47),26rem)] max-w-full lg:sticky lg:top-4 lg:row-span-2 lg:row-start-1 lg:mb-0">
        {screen}
      </div>
      <div className="flex min-w-0 flex-col gap-4 lg:col-start-2 lg:row-start-2">{children}</div>
    </div>
  );
}
