import { HiddenImages, VendorPlace } from '../../image/vendor';
import { KubeObject, Sourced } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { podTemplatesOf } from '../../kube/pods';
import { EnvVar } from '../../kube/types';
import { oncePer } from '../../util/collections';
import { isRecord, Json, JsonPath } from '../../util/json';
import { CLUSTER_POLICY, GPU_CLUSTER, isOperatorContainer, KINDS, mayRunOperator } from './names';
import { fieldsOf, isUnnamed, OperandSlot, OS_SUFFIX, slotsOf, SUFFIXED_VARIABLES } from './operands';

const SPLIT = { repository: 'repository', name: 'image', tag: 'version' };
/** The bundle also has variables such as `DRIVER_IMAGE-580`, which nothing reads. */
const IMAGE_VARIABLE = /_IMAGE(?:-\d+)?$/;

export function operandPlaces(object: KubeObject): VendorPlace[] | undefined {
  return slotsOf(object)?.flatMap((slot) => [placeOf(object, slot) ?? [], kataArtifactsOf(object, slot)].flat());
}

/** The Kata manager pulls a kernel and a root file system for each runtime class. */
function kataArtifactsOf(object: KubeObject, slot: OperandSlot): VendorPlace[] {
  const classes = slot.path[0] === 'kataManager' ? listOf(fieldsOf(object, slot).config?.runtimeClasses) : [];
  return classes.flatMap((each, index) => {
    const path = ['spec', 'kataManager', 'config', 'runtimeClasses', index, 'artifacts', 'url'];
    return typeof each?.artifacts?.url === 'string' ? { path, isDormant: !slot.runs } : [];
  });
}

function placeOf(object: KubeObject, slot: OperandSlot): VendorPlace | undefined {
  const fields = fieldsOf(object, slot);
  const { nodeSuffix } = slot;
  const form = { nodeSuffix, isDormant: !slot.runs };
  const path = ['spec', ...slot.path];
  // The operator takes a digest in place of the version.
  if (fields.repository && fields.image) {
    return { ...form, path, fields: SPLIT, digestOnly: true, isNewlyFound: true };
  }
  if (typeof fields.image !== 'string' || fields.repository || fields.version) return undefined;
  // The chart leaves a bare name in a part that is switched off.
  const isMistaken = !slot.runs && !/[/:]/.test(fields.image);
  const isNewlyFound = !fields.image.includes(':');
  return { ...form, path: [...path, 'image'], isPulled: !nodeSuffix && !isMistaken, isMistaken, isNewlyFound };
}

export function variablePlaces(object: KubeObject, cluster?: ObjectSet): VendorPlace[] | undefined {
  const read = cluster && variablesReadIn(cluster);
  const places = imageVariablesOf(object).map(({ name, path }) => ({
    path,
    nodeSuffix: SUFFIXED_VARIABLES.includes(name) ? OS_SUFFIX : undefined,
    isDormant: read !== undefined && !read.has(name),
  }));
  return places.length > 0 ? places : undefined;
}

/** The operands that run, and whose image neither the resource nor a variable among the objects names. */
export function unsetOperands(objects: ObjectSet): { at: Sourced; slots: OperandSlot[] }[] {
  const variables = new Set(
    operatorsIn(objects).flatMap(({ object }) => imageVariablesOf(object).map(({ name }) => name)),
  );
  return fallbacksIn(objects)
    .map(({ at, slots }) => ({ at, slots: slots.filter(({ variable }) => !variables.has(variable!)) }))
    .filter(({ slots }) => slots.length > 0);
}

export function unnamedOperands(objects: ObjectSet): HiddenImages[] {
  // An operator that is in sight and lacks the variable starts nothing, which a rule reports.
  if (isOperatorInSight(objects)) return [];
  return unsetOperands(objects).map(({ at, slots }) => {
    const parts = slots.map(({ path }) => path.join('.')).join(', ');
    const cause = `the GPU Operator takes the images of ${parts} from its own variables, which are not among the objects`;
    const fault = `${cause}. Add the operator, or give each part a repository, image and version.`;
    return { at, path: ['spec', ...slots[0].path], fault };
  });
}

/** Whether the objects show every variable that the operator has. */
export function isOperatorInSight(objects: ObjectSet): boolean {
  const containers = objects.pods.flatMap(({ template }) =>
    listOf(template.spec.containers).filter(isOperatorContainer),
  );
  const isPlain = ({ env, envFrom }: Json): boolean =>
    !envFrom && listOf(env).every((entry) => !entry?.valueFrom || !IMAGE_VARIABLE.test(entry.name));
  return operatorsIn(objects).some(({ object }) => object.kind !== 'Subscription') && containers.every(isPlain);
}

export const operatorsIn = oncePer((objects: ObjectSet): Sourced[] =>
  objects.all.filter(({ object }) => mayRunOperator(object) && envListsOf(object).length > 0),
);

/** Undefined where the resource that decides it is not among the objects. */
const variablesReadIn = oncePer((objects: ObjectSet): Set<string> | undefined => {
  if (objects.ofKind(CLUSTER_POLICY).length + objects.ofKind(GPU_CLUSTER).length === 0) return undefined;
  return new Set(fallbacksIn(objects).flatMap(({ slots }) => slots.map(({ variable }) => variable!)));
});

function fallbacksIn(objects: ObjectSet): { at: Sourced; slots: OperandSlot[] }[] {
  return KINDS.flatMap((kind) => objects.ofKind(kind)).map((at) => ({
    at,
    slots: slotsOf(at.object)!.filter((slot) => slot.runs && slot.variable && isUnnamed(fieldsOf(at.object, slot))),
  }));
}

function imageVariablesOf(object: KubeObject): { name: string; path: JsonPath }[] {
  return envListsOf(object).flatMap(({ env, path }) =>
    env.flatMap((entry, index) =>
      isRecord(entry) && typeof entry.name === 'string' && IMAGE_VARIABLE.test(entry.name) && entry.value
        ? { name: entry.name, path: [...path, index, 'value'] }
        : [],
    ),
  );
}

function envListsOf(object: KubeObject): { env: EnvVar[]; path: JsonPath }[] {
  if (object.kind === 'Subscription') {
    return [{ env: listOf(object.spec?.config?.env), path: ['spec', 'config', 'env'] }];
  }
  return podTemplatesOf(object).flatMap(({ path, template }) =>
    listOf(template.spec.containers).flatMap((container, index) =>
      isOperatorContainer(container)
        ? { env: listOf(container.env), path: [...path, 'spec', 'containers', index, 'env'] }
        : [],
    ),
  );
}

function listOf(value: Json): Json[] {
  return Array.isArray(value) ? value : [];
}
