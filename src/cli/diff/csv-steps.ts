import { operatorStop } from '../../core/diff/csv-upgrade';
import { Effect } from '../../core/diff/vendor';
import { describeObject, KubeObject } from '../../core/kube/object';
import { CSV_KIND, isCsv } from '../../core/kube/olm';
import { planCsvs } from '../apply/csv-plan';
import { Input } from '../apply/input';
import { Inventory } from '../apply/inventory';
import { LiveObjects } from '../apply/live';
import { ApplyFailure, Session } from '../apply/session';

/** What `apply` would do about the CSVs that are installed. */
export interface CsvSteps {
  /** For a CSV of the input, the installed one that it takes over from. */
  readonly predecessors: ReadonlyMap<KubeObject, KubeObject>;
  readonly stops: readonly Effect[];
}

export const NO_STEPS: CsvSteps = { predecessors: new Map(), stops: [] };

/** Sets `spec.replaces` in the input's CSVs as `apply` does. The session must allow `--recreate`. */
export async function csvSteps(
  session: Session,
  input: Input,
  live: LiveObjects,
  inventory: Inventory | undefined,
): Promise<CsvSteps> {
  // apply wrote this when the CSV took over, and it has no effect any more.
  for (const csv of input.ordinary(CSV_KIND)) {
    const replaces = live.get(csv)?.spec?.replaces;
    if (replaces) csv.spec = { ...csv.spec, replaces };
  }
  try {
    const { handovers, teardowns } = await planCsvs(session, input, live, inventory);
    const predecessors = new Map<KubeObject, KubeObject>(handovers.map(({ from, to }) => [to, from]));
    for (const { successors, obstacles } of teardowns) {
      const from = obstacles.find(isCsv);
      if (from && isCsv(successors[0])) predecessors.set(successors[0], from);
    }
    const stops = teardowns
      .filter(({ stopsOperator }) => stopsOperator)
      .map(({ successors, reason }) => {
        const subject = describeObject(successors.find(({ kind }) => kind === 'Deployment') ?? successors[0]);
        return operatorStop(subject, `OLM cannot make this step, as ${reason}`);
      });
    return { predecessors, stops };
  } catch (error) {
    if (!(error instanceof ApplyFailure)) throw error;
    const message = `It stops even with --recreate. ${error.message.replace(/^.*\n/, '').replace(/\s+/g, ' ').trim()}`;
    return { ...NO_STEPS, stops: [{ kind: 'breaking', id: 'operator-stopped', subject: 'apply', message }] };
  }
}
