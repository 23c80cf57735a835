import * as fs from 'node:fs';
import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startCli } from './cli';
import { TestCluster } from './cluster';
import { tempFile, tempFolder, tool } from './files';

export function object(apiVersion: string, kind: string, id: string, fields: any = {}) {
  const [name, namespace] = id.split('/').reverse();
  return { apiVersion, kind, ...fields, metadata: { name, ...(namespace && { namespace }), ...fields.metadata } };
}

/** `id` is `name` or `namespace/name`. */
export const configMap = (id: string, fields: any = {}) =>
  object('v1', 'ConfigMap', id, { data: { a: '1' }, ...fields });

export const namespace = (name: string) => object('v1', 'Namespace', name);

export function workload(kind: string, id: string, { app = 'a', image = 'example.com/app:1' } = {}) {
  const template = { metadata: { labels: { app } }, spec: { containers: [{ name: 'main', image }] } };
  return object('apps/v1', kind, id, { spec: { selector: { matchLabels: { app } }, template } });
}

/** A StatefulSet whose claims are deleted with it. */
export function database(id: string) {
  const set = workload('StatefulSet', id);
  set.spec.volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claim('data').spec }];
  set.spec.persistentVolumeClaimRetentionPolicy = { whenDeleted: 'Delete' };
  return set;
}

/** An admission policy and its binding, which deny what they match until that Widget exists. */
export function widgetPolicy(group: string, name: string, parameterNotFoundAction = 'Deny') {
  const api = 'admissionregistration.k8s.io/v1';
  return [
    object(api, 'ValidatingAdmissionPolicy', 'cap', {
      spec: { paramKind: { apiVersion: `${group}/v1`, kind: 'Widget' } },
    }),
    object(api, 'ValidatingAdmissionPolicyBinding', 'cap', {
      spec: { policyName: 'cap', paramRef: { name, parameterNotFoundAction } },
    }),
  ];
}

export function claim(id: string, storageClassName = 'a') {
  const spec = { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return object('v1', 'PersistentVolumeClaim', id, { spec });
}

/** The CRD of the kind Widget in a group. */
export function widgetCrd(group: string, { scope = 'Namespaced', size = {} as object } = {}) {
  const spec = { type: 'object', properties: { size: { type: 'integer', ...size }, note: { type: 'string' } } };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `widgets.${group}`, {
    spec: {
      group,
      scope,
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  });
}

export const widget = (group: string, id: string, size = 1) => object(`${group}/v1`, 'Widget', id, { spec: { size } });

/** A validating webhook for the Widgets of a group. */
export function widgetWebhook(name: string, group: string, clientConfig: object) {
  const rules = [{ apiGroups: [group], apiVersions: ['v1'], resources: ['widgets'], operations: ['CREATE', 'UPDATE'] }];
  return object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', name, {
    webhooks: [{ name: `${name}.${group}`, admissionReviewVersions: ['v1'], sideEffects: 'None', clientConfig, rules }],
  });
}

export function urlOf({ apiVersion, kind, metadata }: any) {
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie').replace(/ss$/, 'sse')}s`;
  const scope = metadata.namespace ? `namespaces/${metadata.namespace}/` : '';
  return `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}/${scope}${plural}/${metadata.name}`;
}

export async function eventually(condition: () => unknown) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(50)) {
    if (Date.now() > deadline) throw new Error(`This never came true: ${condition}`);
  }
}

/** Runs `apply` against a test cluster, and plays the controllers that the cluster lacks. */
export class Delivery {
  constructor(private readonly cluster: TestCluster) {}

  /** `said` resolves once the progress has a match. */
  start(input: object[] | string, flags: string[] = [], env: Record<string, string> = {}) {
    const source = typeof input === 'string' ? input : tempFile(input);
    const { child, done } = startCli(['apply', source, ...flags], { env: { ...this.cluster.env, ...env } });
    let progress = '';
    child.stderr.on('data', (text) => (progress += text));
    const said = async (pattern: RegExp) => {
      await eventually(() => pattern.test(progress) || child.exitCode !== null);
      expect(progress).toMatch(pattern);
    };
    return { child, done, said };
  }

  apply(input: object[] | string, ...flags: string[]) {
    return this.start(input, flags).done;
  }

  /** As `apply`, where a failure fails the test. */
  async applied(input: object[] | string, ...flags: string[]) {
    const result = await this.apply(input, ...flags);
    if (result.code !== 0) throw new Error(result.stderr);
    return result;
  }

  async get(wanted: object) {
    const { status, body } = await this.cluster.request('GET', urlOf(wanted));
    return status === 200 ? body : undefined;
  }

  async patch(wanted: object, change: object, subresource = '') {
    const headers = { 'content-type': 'application/merge-patch+json' };
    const { status, body } = await this.cluster.request('PATCH', urlOf(wanted) + subresource, change, headers);
    if (status !== 200) throw new Error(body.message);
  }

  setStatus(wanted: object, status: object) {
    return this.patch(wanted, { status }, '/status');
  }

  async finishRollout(deployment: object) {
    const observedGeneration = (await this.get(deployment)).metadata.generation;
    const pods = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
    await this.setStatus(deployment, { observedGeneration, ...pods });
  }

  async inventory(name: string, home = 'kube-system') {
    const stored = await this.get(configMap(`${home}/cdk8s-operator-kit-${name}`));
    return stored && JSON.parse(stored.data['inventory.json']);
  }

  /**
   * A kubectl that records its calls. With `killAt`, that call among those that write gets only its first object,
   * and then kills the run that made it.
   */
  spyKubectl(killAt = 0) {
    const folder = tempFolder({ calls: '', writes: '' });
    const script = `#!/bin/sh
echo "$*" >> "${folder}/calls"
case "$*" in *--dry-run*) ;; apply*|create*|delete*)
  echo "$1" >> "${folder}/writes"
  if [ "$(wc -l < "${folder}/writes")" -eq ${killAt} ]; then head -n 1 | "${tool('kubectl')}" "$@"; kill -9 $PPID; exit; fi
esac
exec "${tool('kubectl')}" "$@"
`;
    fs.writeFileSync(path.join(folder, 'kubectl'), script, { mode: 0o755 });
    return {
      env: { PATH: `${folder}${path.delimiter}${this.cluster.env.PATH}` },
      calls: () => fs.readFileSync(path.join(folder, 'calls'), 'utf8').trim().split('\n'),
    };
  }
}
