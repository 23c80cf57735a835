import { Watchers } from '../check/watchers';
import { findImages } from '../image/find';
import { HiddenImages } from '../image/vendor';
import { Sourced, versionOf } from '../kube/object';
import { ObjectSet, operandsOf } from '../kube/object-set';
import { podTemplatesOf } from '../kube/pods';
import { CRD_KIND, kindDefinedBy } from '../kube/scope';
import { Crd } from '../kube/types';
import { remembering } from '../util/collections';
import { Json, JsonPath, recordsIn, valueAt } from '../util/json';
import { Vendor } from './vendor';

const WHOLE_FIELDS = [['image'], ['imageName']];
const SPLIT_FIELDS = [
  ['image', 'repository'],
  ['image', 'repo'],
];

/**
 * The custom resources that leave their CRD's field for an image empty, while their operator is given no image to
 * start. It must then have one compiled in. Nothing but the field's name shows that, so each is only a guess.
 */
export function unnamedOperandsIn(objects: ObjectSet, modelled: readonly Vendor[]): HiddenImages[] {
  const unnamed = objects.ofKind(CRD_KIND).flatMap((crd) =>
    objects.ofKind(kindDefinedBy(crd.object)).flatMap((at) => {
      const path = emptyImageField(crd.object, at);
      return path ? [{ crd, at, path }] : [];
    }),
  );
  if (unnamed.length === 0) return [];
  const known = new Set(operandsOf(objects, modelled).map(({ madeFrom }) => madeFrom.object));
  const watchers = new Watchers(objects);
  const isGivenImages = remembering((crd) =>
    watchers.of(crd as Sourced<Crd>).some(({ owner }) => namesOperands(owner, objects)),
  );
  return unnamed
    .filter(({ crd, at }) => !known.has(at.object) && !isGivenImages(crd))
    .map(({ at, path }) => ({
      at,
      path,
      fault: `this ${at.object.kind} names no image, so its operator may start one that it has compiled in. Name it here.`,
      isGuess: true,
    }));
}

function emptyImageField(crd: Crd, { object }: Sourced): JsonPath | undefined {
  const version = recordsIn(crd.spec?.versions).find(({ name }) => name === versionOf(object));
  const spec: Json = version?.schema?.openAPIV3Schema?.properties?.spec;
  const schemasOn = (field: string[]): Json[] =>
    field.map((_, index) =>
      valueAt(
        spec,
        field.slice(0, index + 1).flatMap((step) => ['properties', step]),
      ),
    );
  const fields = [...WHOLE_FIELDS, ...SPLIT_FIELDS].filter((field) => schemasOn(field).at(-1)?.type === 'string');
  // The search finds a CRD's default, and a policy changes it there.
  const isFilled = (field: string[]): boolean =>
    Boolean(valueAt(object.spec, field)) || schemasOn(field).some((schema) => schema.default);
  return fields.length === 0 || fields.some(isFilled) ? undefined : ['spec', ...fields[0]];
}

/** Whether an operator's variables, flags or ConfigMaps name an image besides those of its own containers. */
function namesOperands({ object }: Sourced, objects: ObjectSet): boolean {
  return podTemplatesOf(object).some(({ template }) => {
    const sources = recordsIn(template.spec.containers).flatMap(({ envFrom }) => recordsIn(envFrom));
    const maps = [...recordsIn(template.spec.volumes), ...sources].flatMap(
      ({ configMap, configMapRef }: Json) =>
        objects.find('ConfigMap', object.metadata.namespace, (configMap ?? configMapRef)?.name)?.object ?? [],
    );
    const found = [template, ...maps].flatMap((each) => findImages(each));
    const own = new Set(found.filter(({ container }) => container).map(({ image }) => image));
    return found.some(({ image }) => !own.has(image));
  });
}
