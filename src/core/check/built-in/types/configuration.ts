import { DNS_LABEL, LABEL_KEY, LABEL_VALUE } from '../../../kube/names';
import { getOwn, JsonObject } from '../../../util/json';
import { CIDR, CONFIG_KEY, NOT_NEGATIVE, POSITIVE } from '../formats';
import { Place, TypeRules } from '../place';
import { judgeAmounts } from './containers';
import { FINALIZER, judgeLabels } from './metadata';

const MOST_BYTES = 1024 * 1024;
const HIGHEST_USER_PRIORITY = 1_000_000_000;
const SYSTEM_PRIORITIES = ['system-node-critical', 'system-cluster-critical'];

/** By a Secret's type, the keys that it needs, each with its alternatives. */
const SECRET_KEYS: Readonly<Record<string, string[][]>> = {
  'kubernetes.io/basic-auth': [['username', 'password']],
  'kubernetes.io/dockercfg': [['.dockercfg']],
  'kubernetes.io/dockerconfigjson': [['.dockerconfigjson']],
  'kubernetes.io/ssh-auth': [['ssh-privatekey']],
  'kubernetes.io/tls': [['tls.crt'], ['tls.key']],
};

/** The files of a ConfigMap or a Secret. Text replaces encoded data under the same key. */
function contentsOf(place: Place, textField: string, encodedField: string): Map<string, Buffer> {
  const read = (field: string, encoding: BufferEncoding): [string, Buffer][] =>
    Object.entries<string>(place.entries(field, CONFIG_KEY).value[field] ?? {}).map(([key, text]) => [
      key,
      Buffer.from(text, encoding),
    ]);
  const contents = new Map([...read(encodedField, 'base64'), ...read(textField, 'utf8')]);
  const bytes = [...contents.values()].reduce((sum, { length }) => sum + length, 0);
  if (bytes > MOST_BYTES) {
    place.refuse('data', `It holds ${bytes} bytes.`, `Keep it within ${MOST_BYTES}, or split it.`);
  }
  return contents;
}

function isJsonMap(content: Buffer): boolean {
  try {
    const value: unknown = JSON.parse(content.toString());
    return typeof value === 'object' && !Array.isArray(value);
  } catch {
    return false;
  }
}

export const CONFIGURATION: TypeRules = {
  ConfigMap(map, { data = {}, binaryData = {} }) {
    contentsOf(map, 'data', 'binaryData');
    for (const key in binaryData) {
      if (Object.hasOwn(data, key)) map.refuse(['binaryData', key], 'The key is in data too.', 'Keep one of the two.');
    }
  },
  Secret(secret, { type = '', metadata, stringData = {} }) {
    const contents = contentsOf(secret, 'stringData', 'data');
    for (const keys of getOwn(SECRET_KEYS, type) ?? []) {
      const key = keys.find((one) => contents.has(one));
      if (key === undefined || (key === 'ssh-privatekey' && contents.get(key)!.length === 0)) {
        secret.refuse(
          'type',
          `A Secret of this type needs the key ${keys.join(' or ')}.`,
          'Add it, or use the type Opaque.',
        );
      } else if (key.startsWith('.docker') && !isJsonMap(contents.get(key)!)) {
        secret.refuse(
          [key in stringData ? 'stringData' : 'data', key],
          'It is not a JSON object.',
          "Give Docker's configuration.",
        );
      }
    }
    const account = 'kubernetes.io/service-account.name';
    if (type === 'kubernetes.io/service-account-token' && !metadata?.annotations?.[account]) {
      secret.refuse('type', `A Secret of this type needs the annotation ${account}.`, 'Add it.');
    }
  },
  NamespaceSpec: (spec) => spec.given('finalizers', FINALIZER),
  NodeSpec: (spec) => spec.may('podCIDR', CIDR),
  Taint: (taint) => taint.must('key', LABEL_KEY).may('value', LABEL_VALUE).need('effect'),
  'scheduling.PriorityClass'(priority, { metadata, value }) {
    const name: string = metadata?.name ?? '';
    if (SYSTEM_PRIORITIES.includes(name)) return;
    if (name.startsWith('system-')) {
      priority.at('metadata').refuse('name', 'The prefix "system-" is reserved.', 'Use another name.');
    }
    if (value > HIGHEST_USER_PRIORITY) {
      priority.refuse('value', 'Such priorities are reserved.', `Use ${HIGHEST_USER_PRIORITY} or less.`);
    }
  },
  'node.RuntimeClass': (runtime) => runtime.must('handler', DNS_LABEL),
  'node.Overhead': (overhead) => judgeAmounts(overhead, 'podFixed'),
  'node.Scheduling'(scheduling) {
    judgeLabels(scheduling, 'nodeSelector');
    const seen = new Set<string>();
    for (const toleration of scheduling.each('tolerations')) {
      const { key, operator, value, effect } = toleration.value;
      judgeToleration(toleration, toleration.value);
      if (seen.size === seen.add([key, operator, value, effect].join(' ')).size) {
        toleration.refuse([], 'An earlier toleration is the same.', 'Keep one.');
      }
    }
  },
  'coordination.LeaseSpec': (lease) =>
    lease.given('leaseDurationSeconds', POSITIVE).given('leaseTransitions', NOT_NEGATIVE),
};

/** Those of a pod have a rule of their own. */
function judgeToleration(toleration: Place, { key, operator, effect }: JsonObject): void {
  toleration.may('key', LABEL_KEY).may('value', LABEL_VALUE);
  if (operator === 'Exists') {
    toleration.forbid('with Exists', 'value');
  } else if (!key) {
    toleration.refuse('operator', 'A toleration without a key must use Exists.', 'Set the key, or use Exists.');
  }
  if (effect !== 'NoExecute') toleration.absent('unless the effect is NoExecute', 'tolerationSeconds');
}
