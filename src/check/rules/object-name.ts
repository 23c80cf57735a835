import { DNS_LABEL, DNS_SUBDOMAIN, NameFormat } from '../../manifest/names';
import { crdsOf } from '../custom-resources';
import { Problem, Rule } from '../rule';

/** Kinds that are not listed may take other names, as those of RBAC do. */
const BUILT_IN_FORMATS: readonly [string, NameFormat][] = [
  ['Service', DNS_LABEL],
  ...'ConfigMap Secret ServiceAccount Pod Deployment.apps DaemonSet.apps StatefulSet.apps Job.batch CronJob.batch'
    .split(' ')
    .map((groupKind): [string, NameFormat] => [groupKind, DNS_SUBDOMAIN]),
];

export const objectName: Rule = {
  id: 'object-name',
  severity: 'error',
  summary:
    'A custom resource, workload, Service, ConfigMap, Secret or ServiceAccount has a name that the server refuses.',
  check(cluster): Problem[] {
    const custom = Array.from(crdsOf(cluster).keys(), (groupKind) => [groupKind, DNS_SUBDOMAIN] as const);
    return [...BUILT_IN_FORMATS, ...custom].flatMap(([groupKind, { accepts, fix }]) =>
      cluster.objects
        .ofKind(groupKind)
        .filter(({ object: { metadata } }) => (metadata.name ? !accepts(metadata.name) : !metadata.generateName))
        .map((at) => {
          const value = at.object.metadata.name;
          return {
            at,
            path: ['metadata', 'name'],
            value,
            message: value ? 'It is not a valid name.' : 'It is missing.',
            fix,
          };
        }),
    );
  },
};
