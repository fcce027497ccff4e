import { Badge, CopyId, Details, formatDateTime, Panel, RelativeTime } from "@truetap/ui";
import Link from "next/link";
import type { ReactNode } from "react";
import { Battery } from "@/components/fleet/battery";
import type { PhoneDetail } from "./health";

export function About({ phone }: { phone: PhoneDetail }): ReactNode {
  const { tags, profileExpiresAt } = phone;
  const present = phone.state !== "offline";
  return (
    <Panel title="About">
      <Details
        items={{
          Host: (
            <Link href={`/hosts/${phone.hostId}`} className="link">
              {phone.host}
            </Link>
          ),
          Model: phone.model,
          UDID: phone.udid && <CopyId id={phone.udid} />,
          Versions: [
            phone.ios && `iOS ${phone.ios}`,
            phone.xcode && `Xcode ${phone.xcode}`,
            phone.wda && `WDA ${phone.wda}`,
          ]
            .filter(Boolean)
            .join(" · "),
          Runner: phone.managed
            ? "Launched and recovered by its host"
            : "Given by --wda, so its host cannot restart it",
          "Profile ends": profileExpiresAt && (
            <>
              {formatDateTime(profileExpiresAt)} (<RelativeTime at={profileExpiresAt} />)
            </>
          ),
          Battery: present && phone.battery && <Battery phone={phone} />,
          Heat: present && phone.heat && <span className="capitalize">{phone.heat}</span>,
          Tags: tags.length > 0 && (
            <span className="flex flex-wrap gap-1">
              {tags.map((tag) => (
                <Badge key={tag}>{tag}</Badge>
              ))}
            </span>
          ),
        }}
      />
    </Panel>
  );
}
