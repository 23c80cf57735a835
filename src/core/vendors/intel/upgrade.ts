import { Effect } from '../../diff/vendor';
import { describeObject, identityOf, KubeObject } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { containersOf } from '../../kube/pods';
import { DeviceName, DEVICES, pluginName } from './devices';
import { enables, installationsIn } from './installation';
import { missedEdits } from './missed-edits';
import { isServed, pluginsIn } from './plugins';
import { versionOfImage } from './recognise-release';
import { RELEASE_NOTES, ReleaseNote } from './release-notes';
import { covers, nearestRelease, Release, RELEASES } from './releases';

export function upgradeEffects(before: ObjectSet, after: ObjectSet): Effect[] {
  const earlier = new Map(
    pluginsIn(before)
      .filter(isServed)
      .map((plugin) => [identityOf(plugin.at.object), plugin]),
  );
  const missed = pluginsIn(after)
    .filter(isServed)
    .flatMap((plugin) => {
      const old = earlier.get(identityOf(plugin.at.object));
      return old && old.isKnown === plugin.isKnown ? missedEdits(old, plugin) : [];
    });
  return [...operatorNotes(before, after), ...daemonSetNotes(before, after), ...missed];
}

function operatorNotes(before: ObjectSet, after: ObjectSet): Effect[] {
  const [old, now] = [before, after].map((objects) =>
    installationsIn(objects).find(({ candidates }) => candidates.length > 0),
  );
  if (!old || !now) return [];
  const applies = ({ devices }: ReleaseNote): boolean => devices?.some((device) => enables(now, device)) ?? true;
  return notesBetween(now.owner.object, old.candidates, now.candidates, applies);
}

/** Plugins that run with no operator. Their names change between releases, so they are matched by device. */
function daemonSetNotes(before: ObjectSet, after: ObjectSet): Effect[] {
  const earlier = pluginDaemonSets(before);
  return [...pluginDaemonSets(after)].flatMap(([device, { object, release }]) => {
    const old = earlier.get(device);
    const applies = ({ devices, ofPlugin }: ReleaseNote): boolean =>
      Boolean(ofPlugin) && (devices?.includes(device) ?? true);
    return old ? notesBetween(object, [old.release], [release], applies) : [];
  });
}

function pluginDaemonSets(objects: ObjectSet): Map<DeviceName, { object: KubeObject; release: Release }> {
  const found = new Map<DeviceName, { object: KubeObject; release: Release }>();
  for (const { owner, template } of objects.pods.filter((pod) => pod.owner.object.kind === 'DaemonSet')) {
    for (const { name, image } of containersOf(template.spec)) {
      const device = DEVICES.find((candidate) => pluginName(candidate) === name);
      const version = device && versionOfImage(image);
      const release = version ? nearestRelease(version) : undefined;
      if (device && release) found.set(device.name, { object: owner.object, release });
    }
  }
  return found;
}

/** The notes of each release that is surely crossed, up or down. */
function notesBetween(
  object: KubeObject,
  from: readonly Release[],
  to: readonly Release[],
  applies: (note: ReleaseNote) => boolean,
): Effect[] {
  return RELEASES.flatMap(({ basedOn: since }) => {
    const hasIt = (release: Release): boolean => covers({ since }, release);
    const isUp = to.every(hasIt) && !from.some(hasIt);
    const isDown = from.every(hasIt) && !to.some(hasIt);
    if (!isUp && !isDown) return [];
    const heading = isUp ? `Intel ${since}` : `Going back from Intel ${since} undoes this`;
    return RELEASE_NOTES[since]
      .filter(applies)
      .map(({ text }): Effect => ({ kind: 'note', subject: describeObject(object), message: `${heading}: ${text}` }));
  });
}
