import { storeRigs, storeTransitions } from "@truetap/db/fleet";
import type { Fact, RigReport, RigTransition } from "@truetap/protocol";
import { raise, resolveProven, resolveWarningsBut } from "../alerts/alerts";
import { alertsInReport } from "../alerts/causes";
import type { Transaction } from "../scheduler/context";

/** A report without the times of the readings that are repeated every few seconds. */
function gist(report: RigReport): string {
  return JSON.stringify([report, report.facts.input.at], (key, value) => (key === "at" ? undefined : value));
}

function shifted(report: RigReport, byMs: number): RigReport {
  const shift = (fact: Fact): Fact => ({ ...fact, at: fact.at === null ? null : Math.round(fact.at + byMs) });
  const { cable, runner, lock, input } = report.facts;
  return { ...report, facts: { cable: shift(cable), runner: shift(runner), lock: shift(lock), input: shift(input) } };
}

/** What one connection has said of its rigs, and what of that is not yet stored. Only each rig's latest report is. */
export class RigBook {
  /** Database time less the host's time. */
  private skewMs = 0;
  private readonly stored = new Map<string, string>();
  private readonly unstored = new Map<string, RigReport>();
  private readonly transitions: RigTransition[] = [];
  private readonly keys = new Set<string>();

  constructor(private readonly hostId: string) {}

  get rigs(): number {
    return this.keys.size;
  }

  noteReports(reports: RigReport[], skewMs: number): void {
    this.skewMs = skewMs;
    for (const report of reports) {
      this.keys.add(report.key);
      this.unstored.set(report.key, report);
    }
  }

  noteTransition(transition: RigTransition): void {
    this.transitions.push(transition);
  }

  /** The work of storing what is new, or null when nothing is. If that work fails, the connection must end. */
  take(): ((tx: Transaction) => Promise<void>) | null {
    const reports = [...this.unstored.values()];
    const transitions = this.transitions.splice(0).map((told) => ({ ...told, at: told.at + this.skewMs }));
    this.unstored.clear();
    if (reports.length === 0 && transitions.length === 0) return null;

    const changed = new Set(
      reports.filter((report) => this.stored.get(report.key) !== gist(report)).map(({ key }) => key),
    );
    for (const report of reports) this.stored.set(report.key, gist(report));
    return async (tx) => {
      if (reports.length > 0) await this.storeReports(tx, reports, changed);
      if (transitions.length > 0) await storeTransitions(tx.db, this.hostId, transitions);
    };
  }

  private async storeReports(tx: Transaction, reports: RigReport[], changed: Set<string>): Promise<void> {
    const { hostId, skewMs } = this;
    const byIdentity = new Map(
      reports.map((report) => [report.udid?.toLowerCase() ?? `${hostId}/${report.key}`, report]),
    );
    const told = [...byIdentity].map(([identity, report]) => ({
      id: tx.newId("p"),
      identity,
      report: shifted(report, skewMs),
    }));
    const proven: string[] = [];
    for (const rig of await storeRigs(tx.db, hostId, told)) {
      const report = byIdentity.get(rig.identity);
      if (!report || (!changed.has(report.key) && rig.stateBefore === report.state)) continue;
      await raise(tx, alertsInReport(rig, report));
      if (rig.warningsBefore?.length)
        await resolveWarningsBut(
          tx,
          rig.id,
          report.warnings.map(({ cause }) => cause),
        );
      if (report.state === "ready" && report.facts.input.ok) proven.push(rig.id);
      tx.announce("phone", rig.id);
    }
    await resolveProven(tx, proven);
  }
}
