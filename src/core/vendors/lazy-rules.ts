import { Cluster, Problem, Rule } from '../check/rule';
import { oncePer } from '../util/collections';

export type Check = (cluster: Cluster) => Iterable<Problem>;

/** Warnings whose code loads only for a cluster that they concern, since every synth pays for what is loaded. */
export function lazyRules<Id extends string>(
  concerns: (cluster: Cluster) => boolean,
  summaries: Readonly<Record<Id, string>>,
  load: () => Readonly<Record<Id, Check>>,
): Rule[] {
  const isConcerned = oncePer(concerns);
  return (Object.keys(summaries) as Id[]).map((id) => ({
    id,
    severity: 'warning',
    summary: summaries[id],
    check: (cluster) => (isConcerned(cluster) ? load()[id](cluster) : []),
  }));
}

/** Whether a DaemonSet among the objects has a container whose name or image fits. */
export function runsOnNodes({ objects }: Cluster, pattern: RegExp): boolean {
  return objects.ofKind('DaemonSet.apps').some(({ object }) => {
    const containers = object.spec?.template?.spec?.containers;
    return (
      Array.isArray(containers) &&
      containers.some((each) =>
        [each?.name, each?.image].some((text) => typeof text === 'string' && pattern.test(text)),
      )
    );
  });
}
