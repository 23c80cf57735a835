import { KubeObject } from '../../kube/object';
import { Container } from '../../kube/types';
import { Json, JsonObject, recordsIn, stringsIn } from '../../util/json';
import { bind, Binding } from './bindings';
import { extendedList, extendedMap, Item, plainItem } from './slots';
import { action, goText, hasToken, Slot, when } from './template';
import { ChartValues, valueName } from './values';

const TEXT_MAP = { type: ['object', 'null'], additionalProperties: { type: 'string' } };
const listOf = (items: JsonObject): JsonObject => ({ type: ['array', 'null'], items });

type Replacer = (name: string, field: string, description: string, empty: Json, type: string | JsonObject) => void;

/** Opens the fields of a chart's objects to its values, by putting a `Slot` in place of each. */
export class ChartWorkloads {
  /** Lines of a template, each of which fails the render on values that cannot work. */
  public readonly checks = new Set<string>();
  private readonly names = new Map<string, { taken: Set<string>; given: Map<string, string> }>();

  constructor(
    private readonly values: ChartValues,
    private readonly chart: string,
    private readonly bindings: Readonly<Record<string, Binding>>,
  ) {}

  /** `annotations` is an expression for the further ones of this object. Its own labels and annotations win. */
  public openMetadata({ metadata }: KubeObject, annotations?: string): void {
    const common = (name: string, what: string): string =>
      this.values.declare({
        path: [name],
        description: `Further ${what} for every object.`,
        schema: TEXT_MAP,
        initial: {},
      });
    const slots: JsonObject = metadata;
    const labels = common('commonLabels', 'labels');
    const further = common('commonAnnotations', 'annotations');
    slots.labels = extendedMap(metadata.labels, labels, false);
    slots.annotations = extendedMap(
      metadata.annotations,
      annotations ? `(merge ${annotations} (${further} | default dict))` : further,
      false,
    );
  }

  /** @param operator the name of the operator's container, where this is its workload; its values are the top ones */
  public openWorkload(workload: KubeObject, operator: string | undefined): void {
    const { spec } = workload;
    const base = operator === undefined ? ['workloads', this.nameOf('workloads', workload.metadata.name!)] : [];
    const pod: JsonObject = spec.template.spec;
    const containers = recordsIn<Container>(pod.containers);
    const first = containers.find(({ name }) => name === operator) ?? containers[0];
    const replace = this.replacer(base, pod);

    if (workload.kind !== 'DaemonSet') spec.replicas = this.replicas(base, spec.replicas);
    if (first) this.openContainer(base, first, operator !== undefined);
    pod.imagePullSecrets = this.pullSecrets(recordsIn(pod.imagePullSecrets));
    replace('podSecurityContext', 'securityContext', 'The security context of the pods.', {}, 'PodSecurityContext');
    replace('nodeSelector', 'nodeSelector', 'The labels that a node must have to run the pods.', {}, TEXT_MAP);
    replace('tolerations', 'tolerations', 'The taints that the pods tolerate.', [], 'Toleration');
    replace('affinity', 'affinity', 'The affinity of the pods.', {}, 'Affinity');
    replace(
      'topologySpreadConstraints',
      'topologySpreadConstraints',
      'How the pods spread.',
      [],
      'TopologySpreadConstraint',
    );
    replace('priorityClassName', 'priorityClassName', 'The priority class of the pods.', '', { type: 'string' });
    this.openPodMetadata(base, spec);
    for (const other of [...containers, ...recordsIn<Container>(pod.initContainers)].filter((one) => one !== first)) {
      this.openContainer([...base, 'containers', this.nameOf(base.join('.'), other.name)], other, false);
    }
  }

  private openContainer(base: readonly string[], container: JsonObject, isOperator: boolean): void {
    const replace = this.replacer(base, container);
    const own = `the container ${container.name}`;
    replace('resources', 'resources', `The requests and limits of ${own}.`, {}, 'ResourceRequirements');
    replace('securityContext', 'securityContext', `The security context of ${own}.`, {}, 'SecurityContext');
    const pullPolicy = { enum: ['', 'Always', 'IfNotPresent', 'Never'] };
    replace('imagePullPolicy', 'imagePullPolicy', `When the image of ${own} is pulled.`, '', pullPolicy);
    const extraArgs = this.values.declare({
      path: [...base, 'extraArgs'],
      description: `Further arguments for ${own}, after its own.`,
      schema: listOf({ type: 'string' }),
      initial: [],
    });
    const extraEnv = this.values.declare({
      path: [...base, 'extraEnv'],
      description: `Further variables for ${own}, each in place of any of the same name.`,
      schema: listOf({
        allOf: [this.values.kubeSchema('EnvVar'), { required: ['name'], properties: { value: { type: 'string' } } }],
      }),
      initial: [],
    });
    const lists = {
      command: stringsIn(container.command).map(plainItem),
      args: stringsIn(container.args).map(plainItem),
      env: recordsIn(container.env).map(plainItem),
    };
    for (const [name, binding] of Object.entries(isOperator ? this.bindings : {})) {
      const check = bind(name, binding, lists, this.values, this.chart);
      if (check) this.checks.add(check);
    }
    const isOverridden = (name: string): string =>
      `include ${goText(`${this.chart}.hasName`)} (list ${extraEnv} ${goText(name)})`;
    const env = lists.env.map((item): Item => ({
      ...item,
      lines: (indent, writer) => when(indent, `not (${isOverridden(item.value.name)})`, item.lines(indent, writer)),
    }));
    if (lists.command.length > 0) container.command = extendedList(lists.command);
    container.args = extendedList(lists.args, extraArgs);
    container.env = extendedList(env, extraEnv);
  }

  private openPodMetadata(base: readonly string[], spec: JsonObject): void {
    const metadata = (spec.template.metadata ??= {});
    const declare = (name: string, what: string): string =>
      this.values.declare({
        path: [...base, name],
        description: `Further ${what} for the pods.`,
        schema: TEXT_MAP,
        initial: {},
      });
    const labels = declare('podLabels', 'labels');
    for (const [key, wanted] of Object.entries<string>(spec.selector?.matchLabels ?? {})) {
      const fault = `${[...base, 'podLabels'].join('.')} sets ${key}, by which the pods are selected. Remove it.`;
      const clashes = `ne (dig ${goText(key)} ${goText(wanted)} (${labels} | default dict)) ${goText(wanted)}`;
      if (!hasToken(wanted)) this.checks.add(when(0, clashes, action(0, `fail ${goText(fault)}`)));
    }
    metadata.labels = extendedMap(metadata.labels, labels, true);
    metadata.annotations = extendedMap(metadata.annotations, declare('podAnnotations', 'annotations'), true);
  }

  private replicas(base: readonly string[], initial: Json): Slot {
    const schema = { type: ['integer', 'null'], minimum: 0 };
    const description = 'The number of pods. Unset, the cluster starts one and leaves the number to an autoscaler.';
    const value = this.values.declare({
      path: [...base, 'replicas'],
      description,
      schema,
      initial: initial ?? undefined,
    });
    // "with" would take 0 for unset.
    return new Slot((key, indent) =>
      when(indent, `not (kindIs "invalid" ${value})`, `${' '.repeat(indent)}${key}: {{ int ${value} }}\n`),
    );
  }

  private pullSecrets(own: readonly JsonObject[]): Slot {
    const value = this.values.declare({
      path: ['imagePullSecrets'],
      description: 'Further Secrets with which every pod pulls its images, each as {name: NAME}.',
      schema: listOf({
        type: 'object',
        properties: { name: { type: 'string' } },
        required: ['name'],
        additionalProperties: false,
      }),
      initial: [],
    });
    const repeats = own.map(({ name }) => `(dict "name" ${goText(String(name))})`).join(' ');
    return extendedList(own.map(plainItem), own.length > 0 ? `(without (${value} | default list) ${repeats})` : value);
  }

  /** Gives a function that lets a value take the place of a field of `holder`. A type's name stands for its schema. */
  private replacer(base: readonly string[], holder: JsonObject): Replacer {
    return (name, field, description, empty, type) => {
      const own = holder[field];
      const each = typeof type === 'string' ? this.values.kubeSchema(type) : type;
      const schema = Array.isArray(empty) ? listOf(each) : each;
      // Helm drops a null from the values, and a token has no meaning there.
      const fitsValues =
        Object.keys(own ?? {}).length > 0 && !hasToken(own) && !/[:,[]null\b/.test(JSON.stringify(own));
      const value = this.values.declare({
        path: [...base, name],
        description,
        schema,
        initial: fitsValues ? own : empty,
      });
      holder[field] = new Slot((key, indent, writer) => {
        const given =
          empty === ''
            ? `${' '.repeat(indent)}${key}: {{ quote . }}\n`
            : writer.heading(key, indent) + action(indent + 2, `toYaml . | nindent ${indent + 2}`);
        const otherwise =
          fitsValues || own === undefined ? '' : action(indent, 'else') + writer.field(key, own, indent);
        return action(indent, `with ${value}`) + given + otherwise + action(indent, 'end');
      });
    };
  }

  /** The same in every variant, and apart from the others of its group. */
  private nameOf(group: string, wanted: string): string {
    if (!this.names.has(group)) this.names.set(group, { taken: new Set(), given: new Map() });
    const { taken, given } = this.names.get(group)!;
    if (!given.has(wanted)) given.set(wanted, valueName(wanted, taken));
    return given.get(wanted)!;
  }
}
