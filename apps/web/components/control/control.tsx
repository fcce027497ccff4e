"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import type { LookItem } from "@truetap/protocol";
import { Button, formatAge, Notice, STATUS } from "@truetap/ui";
import { FilePlus, Hand, Hourglass } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Phone } from "@/components/fleet/phones";
import { LiveScreen } from "@/components/live-screen";
import { Loaded } from "@/components/loaded";
import { Stage } from "@/components/phone/stage";
import { useTRPC, useTRPCClient } from "@/lib/api";
import { useMe } from "@/lib/session";
import { toastError } from "@/lib/toast-error";
import { Driver } from "./driver";
import { GestureLog, type Session } from "./gesture-log";
import { Hands, PhoneButtons } from "./hands";
import { Inspector } from "./inspector";
import { SaveAsJob } from "./save-as-job";
import { TouchSurface } from "./touch-surface";

const FIRST_LOOK_RETRY_MS = 2000;

interface ControlProps {
  phone: Phone;
  runId: string;
  onLeave(): void;
}

/** A phone in someone's hands. The run that holds it is `runId`, which may be waiting, live or over. */
export function Control({ phone, runId, onLeave }: ControlProps): ReactNode {
  const session = useQuery(useTRPC().control.get.queryOptions({ runId, phoneId: phone.id }));
  return (
    <Loaded query={session} what="this control session">
      {(data) => <Controls phone={phone} session={data} onLeave={onLeave} />}
    </Loaded>
  );
}

function Controls({ phone, session, onLeave }: Omit<ControlProps, "runId"> & { session: Session }): ReactNode {
  const client = useTRPCClient();
  const [driver] = useState(() => new Driver((command) => client.control.send.mutate({ runId: session.id, command })));
  const { look, steps, trouble } = driver.state.useValue();
  const [chosen, setChosen] = useState<LookItem>();
  const [secret, setSecret] = useState(false);
  const isMine = session.byId === useMe().id;
  const driving = isMine && session.status === "running";
  const item = look?.items.find((other) => isSameItem(other, chosen));

  // Nothing can be aimed at until the screen has been read once.
  useEffect(() => {
    if (!driving || look) return;
    driver.refresh();
    const timer = setInterval(() => driver.refresh(), FIRST_LOOK_RETRY_MS);
    return () => clearInterval(timer);
  }, [driving, look, driver]);

  const screen = (
    <>
      <LiveScreen phone={phone} quality="full" onFrame={() => driver.sawFrame()}>
        {driving && look && (
          <TouchSurface
            driver={driver}
            look={look}
            highlighted={item}
            secret={secret}
            // The last item stays, so that the pointer can travel from the screen to the inspector.
            onPoint={(under) => under && setChosen(under)}
            onPress={(pressed) => pressed?.type.endsWith("Field") && setSecret(pressed.type === "SecureTextField")}
          />
        )}
      </LiveScreen>
      {driving && <PhoneButtons driver={driver} />}
    </>
  );
  return (
    <Stage screen={screen} notices={<Banner session={session} isMine={isMine} onLeave={onLeave} />}>
      {driving && <Hands driver={driver} secret={secret} onSecret={setSecret} />}
      {driving && trouble && <Notice tone="red">{trouble}</Notice>}
      <div className="grid items-start gap-4 xl:auto-cols-fr xl:grid-flow-col">
        <GestureLog session={session} pending={steps} />
        {driving && look && <Inspector driver={driver} look={look} item={item} onChoose={setChosen} />}
      </div>
    </Stage>
  );
}

/** Each read of the screen makes new objects of the same elements. */
function isSameItem(a: LookItem, b: LookItem | undefined): boolean {
  if (a.wheel !== undefined) return a.wheel === b?.wheel;
  return a.type === b?.type && a.label === b.label && a.rect.x === b.rect.x && a.rect.y === b.rect.y;
}

function Banner({ session, isMine, onLeave }: { session: Session; isMine: boolean; onLeave(): void }): ReactNode {
  const { id: runId, status, outcome, message, by, idleSeconds, gestures } = session;
  const release = useMutation(useTRPC().control.release.mutationOptions({ onError: toastError }));
  const [saving, setSaving] = useState(false);
  const holding = isMine && status !== "finished";
  const actions = (
    <div className="flex gap-2">
      <Button icon={FilePlus} disabled={gestures.length === 0} onClick={() => setSaving(true)}>
        Save as job
      </Button>
      {holding ? (
        <Button
          variant="primary"
          busy={release.isPending || release.isSuccess}
          onClick={() => release.mutate({ runId })}
        >
          {status === "queued" ? "Stop waiting" : "Release"}
        </Button>
      ) : (
        <Button variant="primary" onClick={onLeave}>
          Done
        </Button>
      )}
    </div>
  );
  const who = isMine ? "You have" : `${by} has`;
  const look = {
    queued: { tone: "grey", icon: Hourglass, words: "Waiting for the phone to be free." },
    running: {
      tone: "blue",
      icon: Hand,
      words: `${who} control. It ends after ${formatAge((idleSeconds ?? 0) * 1000)} of rest.`,
    },
    finished: {
      ...STATUS[outcome === "rig_fault" || outcome === "unknown" ? outcome : "paused"],
      icon: Hand,
      words: `Control has ended${message ? `: ${message}` : "."}`,
    },
  } as const;
  const { tone, icon, words } = look[status];
  return (
    <>
      <Notice tone={tone} icon={icon} action={actions}>
        {words}
      </Notice>
      {saving && <SaveAsJob runId={runId} onClose={() => setSaving(false)} />}
    </>
  );
}
