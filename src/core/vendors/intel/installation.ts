import { imageNameOf } from '../../image/reference';
import { Sourced } from '../../kube/object';
import { ObjectSet, SourcedPod } from '../../kube/object-set';
import { SUBSCRIPTION_KIND } from '../../kube/olm';
import { Container, EnvVar } from '../../kube/types';
import { oncePer } from '../../util/collections';
import { JsonPath, valueAt } from '../../util/json';
import { Variables } from './image-variables';
import { NAMESPACE_VARIABLE, OPERATOR_CONTAINER, OPERATOR_IMAGE_NAME, PACKAGE_NAME } from './names';
import { Recognised, recognisePod, recogniseSubscription } from './recognise-release';

const OPERATOR_WORKLOAD = /^intel-?deviceplugins-controller-manager$/;

/** One use of a flag on the operator's command line. */
interface FlagUse {
  readonly value: string;
  readonly path: JsonPath;
}

/** Intel's operator, as a workload, a CSV or a Subscription installs it. */
export interface Installation extends Recognised {
  readonly owner: Sourced;
  /** Absent for a Subscription. */
  readonly pod?: SourcedPod;
  /** The live environment of the operator's container. */
  readonly env: readonly EnvVar[];
  readonly envPath: JsonPath;
  readonly deviceFlags: readonly FlagUse[];
  /** Where it makes its DaemonSets. */
  readonly pluginNamespace?: string;
}

export const installationsIn = oncePer(searchInstallations);

/** As `installationsIn`, for objects that are about to change. */
export function searchInstallations(objects: ObjectSet): Installation[] {
  const installations: Installation[] = [];
  for (const pod of objects.pods) {
    const { containers } = pod.template.spec;
    const index = Array.isArray(containers) ? containers.findIndex((container) => isOperator(pod, container)) : -1;
    if (index >= 0) installations.push(ofPod(pod, index, objects));
  }
  const subscriptions = objects.ofKind(SUBSCRIPTION_KIND);
  return [
    ...installations,
    ...subscriptions.filter(({ object }) => object.spec?.name === PACKAGE_NAME).map(ofSubscription),
  ];
}

function isOperator(pod: SourcedPod, container: Container | null): boolean {
  const image = container?.image;
  if (textOf(image).includes(OPERATOR_IMAGE_NAME) && imageNameOf(image) === OPERATOR_IMAGE_NAME) return true;
  return container?.name === OPERATOR_CONTAINER && OPERATOR_WORKLOAD.test(textOf(pod.name));
}

function ofPod(pod: SourcedPod, index: number, objects: ObjectSet): Installation {
  const container = pod.template.spec.containers![index];
  const path = [...pod.path, 'spec', 'containers', index];
  const env = envOf(container.env);
  const variable = env.find(({ name }) => name === NAMESPACE_VARIABLE);
  const byFlag = flagUses(container, path, 'deviceplugin-namespace').pop()?.value ?? 'kube-system';
  return {
    ...recognisePod(pod, { image: container.image, env }, objects),
    owner: pod.owner,
    pod,
    env,
    envPath: [...path, 'env'],
    deviceFlags: flagUses(container, path, 'devices'),
    pluginNamespace: variable?.valueFrom ? pod.owner.object.metadata.namespace : textOf(variable?.value) || byFlag,
  };
}

function ofSubscription(owner: Sourced): Installation {
  const envPath = ['spec', 'config', 'env'];
  const env = envOf(valueAt(owner.object, envPath));
  const pluginNamespace =
    textOf(env.find(({ name }) => name === NAMESPACE_VARIABLE)?.value) || owner.object.metadata.namespace;
  return { ...recogniseSubscription(owner), owner, env, envPath, deviceFlags: [], pluginNamespace };
}

/** A malformed entry keeps its place, so that positions still lead to the right line. */
function envOf(list: EnvVar[] | undefined): EnvVar[] {
  return Array.isArray(list) ? list.map((entry) => (typeof entry?.name === 'string' ? entry : { name: '' })) : [];
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** Go takes a flag with one dash or two, and its value after `=` or as the next argument. */
function flagUses(container: Container, containerPath: JsonPath, name: string): FlagUse[] {
  const flag = new RegExp(`^--?${name}(?:=(.*))?$`);
  return (['command', 'args'] as const).flatMap((list) => {
    const words: unknown[] = Array.isArray(container[list]) ? container[list] : [];
    return words.flatMap((word, index) => {
      const match = flag.exec(textOf(word));
      if (!match) return [];
      const value = match[1] ?? textOf(words[index + 1]);
      return [{ value, path: [...containerPath, list, match[1] === undefined ? index + 1 : index] }];
    });
  });
}

/** The variables as they stand now. */
export function variablesOf(installation: Installation | undefined): Variables {
  const literal = (installation?.env ?? []).filter(({ value }) => typeof value === 'string');
  return new Map(literal.map(({ name, value }) => [name, value!]));
}

export function enables({ deviceFlags }: Installation, device: string): boolean {
  // A list is a fault of its own, and a variable is only known at run time.
  const names = deviceFlags.flatMap(({ value }) => value.split(','));
  return names.length === 0 || names.some((name) => name === device || name.includes('$('));
}
