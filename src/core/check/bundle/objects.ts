import { identityOf, KubeObject } from '../../kube/object';
import { PolicyRule } from '../../kube/types';
import { BUNDLE_KINDS } from '../../olm/bundle/metadata';
import { secretsNeededBy } from '../../olm/bundle/secrets';
import { JsonPath, recordsIn, valueAt } from '../../util/json';
import { describeOrigin } from '../../util/origin';
import { toYaml } from '../../yaml/write';
import { Problem } from '../rule';
import { BundleRule, repeated } from './rule';

const REMOVED = new Map([
  ['CustomResourceDefinition apiextensions.k8s.io/v1beta1', '1.22'],
  ['ClusterRole rbac.authorization.k8s.io/v1beta1', '1.22'],
  ['ClusterRoleBinding rbac.authorization.k8s.io/v1beta1', '1.22'],
  ['Role rbac.authorization.k8s.io/v1beta1', '1.22'],
  ['RoleBinding rbac.authorization.k8s.io/v1beta1', '1.22'],
  ['PriorityClass scheduling.k8s.io/v1beta1', '1.22'],
  ['PodDisruptionBudget policy/v1beta1', '1.25'],
]);

export const removedApi: BundleRule = {
  id: 'bundle-removed-api',
  severity: 'warning',
  summary: 'A bundled object uses a beta API that Kubernetes has removed.',
  *check({ objects }): Iterable<Problem> {
    for (const at of objects) {
      const value = at.object.apiVersion;
      const release = REMOVED.get(`${at.object.kind} ${value}`);
      if (release) {
        yield { at, path: ['apiVersion'], value, message: `Kubernetes ${release} removed it.`, fix: 'Move to v1.' };
      }
    }
  },
};

const FIXES = new Map([
  ['Deployment', "Move it to the CSV's deployments."],
  ['MutatingWebhookConfiguration', "Move it to the CSV's webhookdefinitions."],
  ['ValidatingWebhookConfiguration', "Move it to the CSV's webhookdefinitions."],
]);

function fixFor({ kind, spec }: KubeObject, csv: KubeObject): string {
  if (kind === 'Certificate' && secretsNeededBy(csv).some(({ name }) => name === spec?.secretName)) {
    return (
      `The pod mounts its Secret ${spec.secretName}, so remove that volume and the flags that read it. ` +
      'If users are to make the Secret, leave the Certificate out instead, as an import does with omit.'
    );
  }
  if (kind === 'Issuer') return 'Take it out of the bundle, with the Certificates that name it.';
  return FIXES.get(kind) ?? 'Take it out of the bundle, and let the operator or its user create it.';
}

export const unsupportedKind: BundleRule = {
  id: 'bundle-unsupported-kind',
  severity: 'error',
  summary: 'A bundle holds a kind that OLM does not install, such as a Deployment, so its InstallPlan fails.',
  *check({ csv, objects }): Iterable<Problem> {
    for (const at of objects.filter(({ object }) => !BUNDLE_KINDS.has(object.kind) || object.kind === 'PodMonitor')) {
      const fix = fixFor(at.object, csv.object);
      if (at.object.kind === 'PodMonitor') {
        yield {
          at,
          message: 'A catalog takes this kind, but OLM v0.46 does not install it.',
          fix,
          severity: 'warning',
        };
      } else {
        yield { at, message: 'OLM does not install this kind from a bundle, and fails the InstallPlan.', fix };
      }
    }
  },
};

export const objectName: BundleRule = {
  id: 'bundle-object-name',
  severity: 'warning',
  refusedByWrite: true,
  summary: 'A bundled object has no name, or the kind and name of another.',
  *check({ objects }): Iterable<Problem> {
    for (const at of objects.filter(({ object }) => !object.metadata.name)) {
      yield { at, path: ['metadata', 'name'], message: 'This object has no name.', fix: 'Give it one.' };
    }
    const named = objects.filter(({ object }) => object.metadata.name);
    for (const { entry, first } of repeated(named, ({ object }) => identityOf(object))) {
      const message = `It is also defined at ${describeOrigin(first.origin)}, and only one can be installed.`;
      yield { at: entry, message, fix: 'Keep one of them.' };
    }
  },
};

const DEFAULT_SCCS = 'privileged restricted anyuid hostaccess hostmount-anyuid hostnetwork node-exporter nonroot';

export const disruptiveObject: BundleRule = {
  id: 'bundle-disruptive-object',
  severity: 'warning',
  refusedByWrite: true,
  summary:
    "A bundled disruption budget blocks every drain, a PriorityClass is the cluster's default, or a role may change OpenShift's own SCCs.",
  *check({ objects }): Iterable<Problem> {
    for (const at of objects) {
      for (const [path, message, fix] of faultsOf(at.object)) {
        yield { at, path, value: valueAt(at.object, path), message, fix };
      }
    }
  },
};

function* faultsOf(object: KubeObject): Iterable<[path: JsonPath, message: string, fix: string]> {
  if (object.kind === 'PodDisruptionBudget') {
    const blocksDrains = ['No node with these pods can be drained.', 'Let at least one pod be down.'] as const;
    if ([0, '0%'].includes(object.spec?.maxUnavailable)) yield [['spec', 'maxUnavailable'], ...blocksDrains];
    if (object.spec?.minAvailable === '100%') yield [['spec', 'minAvailable'], ...blocksDrains];
  } else if (object.kind === 'PriorityClass' && object.globalDefault === true) {
    yield [['globalDefault'], 'It changes the priority of pods all over the cluster.', 'Set it to false.'];
  } else if (object.kind === 'Role' || object.kind === 'ClusterRole') {
    for (const [index, rule] of recordsIn(object.rules).entries()) {
      if (!changesDefaultScc(rule)) continue;
      yield [['rules', index, 'verbs'], "It may change one of OpenShift's own SCCs.", 'Grant only "use" and "get".'];
    }
  }
}

function changesDefaultScc(rule: PolicyRule): boolean {
  const has = (field: keyof PolicyRule, words: string): boolean =>
    Array.isArray(rule[field]) && words.split(' ').some((word) => rule[field]!.includes(word));
  return (
    has('apiGroups', 'security.openshift.io') &&
    has('resources', 'securitycontextconstraints') &&
    has('verbs', '* delete update patch') &&
    has('resourceNames', DEFAULT_SCCS)
  );
}

/** OLM unpacks a bundle into one ConfigMap, with each file gzipped and then in base64. */
const LIMIT = 1024 * 1024;
const BASE64_GROWTH = 4 / 3;
/** YAML is larger than JSON, but not by this much once both are gzipped. */
const SAFETY_FACTOR = 2;

export const size: BundleRule = {
  id: 'bundle-size',
  severity: 'error',
  summary: 'A bundle is over 1 MiB when packed, which is more than OLM can unpack.',
  *check({ csv, objects, metadataFiles }): Iterable<Problem> {
    const documents = [csv, ...objects].map(({ object }) => object);
    const texts = Object.values(metadataFiles);
    // Most bundles are far below the limit, and two cheap bounds show it.
    const json = [...documents.map((object) => JSON.stringify(object)), ...texts];
    if (sum(json.map((text) => Buffer.byteLength(text))) * SAFETY_FACTOR < LIMIT) return;
    if (packedSize(json, 1) * SAFETY_FACTOR < LIMIT) return;
    const bytes = packedSize([...documents.map(toYaml), ...texts], 6);
    if (bytes <= LIMIT) return;
    yield {
      at: csv,
      message: `The bundle packs to ${Math.ceil(bytes / 1024)} KiB, and OLM unpacks at most ${LIMIT / 1024} KiB.`,
      fix: "Shorten the CRDs' descriptions, or use a smaller icon.",
    };
  },
};

function packedSize(texts: readonly string[], level: number): number {
  const zlib = require('node:zlib') as typeof import('node:zlib');
  return sum(texts.map((text) => zlib.gzipSync(text, { level }).length)) * BASE64_GROWTH;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
