import { findDefaults, FoundImage, imageFinder, standInTest } from '../image/find';
import { pulledNamesOf } from '../image/places';
import { repositoryOf } from '../image/reference';
import { ImageVendor } from '../image/vendor';
import { describeObject, KubeObject } from '../kube/object';
import { ObjectSet } from '../kube/object-set';
import { isInsideSecret } from '../kube/secrets';
import { groupBy } from '../util/collections';
import { compareText } from '../util/json';
import { Pair, Pairing, pairUp } from './pairs';
import { namedPath } from './paths';
import { ImageMove } from './plan';

interface Use {
  readonly subject: string;
  readonly place: string;
  readonly image: string;
  readonly repository: string;
}

/** Which images take the place of which, among the objects that differ. */
export function imageMoves(sets: Pair<ObjectSet>, differing: Pairing, vendors: readonly ImageVendor[]): ImageMove[] {
  const findImages = imageFinder({ vendors });
  const isStandIn = standInTest([sets.before, sets.after], vendors);
  const usesOf = (found: readonly FoundImage[], object: KubeObject, subject = describeObject(object)): Use[] =>
    found
      .filter(({ path, image }) => !isInsideSecret(object, path) && !isStandIn(object, image))
      .map((each) => ({
        subject,
        place: namedPath(object, each.path),
        image: pulledNamesOf(each)[0],
        repository: repositoryOf(each.reference),
      }));
  const usesIn = (object: KubeObject, subject?: string): Use[] =>
    usesOf(findImages(object, sets.after), object, subject);
  // A new operator moves these while the custom resource stays as it is.
  const defaultsIn = (objects: ObjectSet): Use[] =>
    [...findDefaults(objects, vendors)].flatMap(([object, found]) => usesOf(found, object));
  const { pairs, removed, added } = pairUp(
    [
      ...differing.pairs.flatMap(({ before, after }) => usesIn(before, describeObject(after))),
      ...differing.removed.flatMap((each) => usesIn(each)),
      ...defaultsIn(sets.before),
    ],
    [
      ...[...differing.pairs.map(({ after }) => after), ...differing.added].flatMap((each) => usesIn(each)),
      ...defaultsIn(sets.after),
    ],
    [
      ({ subject, place, image }) => `${subject} ${place} ${image}`,
      ({ subject, place, repository }) => `${subject} ${place} ${repository}`,
      ({ subject, image }) => `${subject} ${image}`,
      ({ subject, repository }) => `${subject} ${repository}`,
      ({ subject, place }) => `${subject} ${place}`,
      // An object that is renamed takes its images with it.
      ({ image }) => image,
      ({ repository }) => repository,
    ],
  );
  const absentFrom = ({ all }: ObjectSet, uses: readonly Use[]): Use[] => {
    const present = new Set(
      uses.length > 0 ? all.flatMap(({ object }) => usesIn(object).map(({ image }) => image)) : [],
    );
    return uses.filter(({ image }) => !present.has(image));
  };
  return grouped([
    ...pairs.filter(({ before, after }) => before.image !== after.image),
    ...absentFrom(sets.after, removed).map((before) => ({ before })),
    ...absentFrom(sets.before, added).map((after) => ({ after })),
  ]);
}

function grouped(moves: readonly Partial<Pair<Use>>[]): ImageMove[] {
  const groups = groupBy(moves, ({ before, after }) => `${(after ?? before)?.image} ${before?.image} ${after?.image}`);
  return [...groups.keys()].sort(compareText).map((key) => {
    const same = groups.get(key)!;
    const subjects = new Set(same.map(({ before, after }) => (after ?? before)!.subject));
    return { from: same[0].before?.image, to: same[0].after?.image, subjects: [...subjects].sort() };
  });
}
