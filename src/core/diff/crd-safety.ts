import { describeObject, KubeObject } from '../kube/object';
import { Crd, CrdVersion } from '../kube/types';
import { compareText, isRecord, JsonObject, recordsIn } from '../util/json';
import type { Pair } from './pairs';
import { SchemaChange, schemaChanges } from './schema-changes';
import { Effect } from './vendor';

const MOST_CHANGES_NAMED = 2;

/** What a cluster holds of one CRD. */
export interface Stored {
  /** Its `status.storedVersions`. */
  readonly versions: readonly string[];
  /** Its objects, by the version in which they were read. A version that could not be read is absent. */
  readonly resources: ReadonlyMap<string, readonly KubeObject[]>;
}

export interface CrdOptions {
  /** Whether all that OLM v1's upgrade check blocks is a break. */
  readonly olmV1?: boolean;
  /** By the name of the CRD. Without an entry, any version and any field may be stored. */
  readonly stored?: ReadonlyMap<string, Stored>;
}

/** A change to a schema, and where it lies. */
interface Finding extends SchemaChange {
  /** As in `In v1`. */
  readonly place: string;
  /** The version whose objects meet the change. */
  readonly version: string;
  /** Set for a difference that OLM v1 does not look for. */
  readonly passesOlm?: boolean;
}

/** What a CRD's update refuses or loses. Scope and kind are in the table of immutable fields. */
export function crdEffects(pair: Pair<Crd>, { olmV1 = false, stored }: CrdOptions): Effect[] {
  const subject = describeObject(pair.after);
  const onCluster = stored?.get(pair.after.metadata.name!);
  // Where the objects were read, each that loses a field is a break of its own.
  const losesData = ({ harm, version }: Finding): boolean =>
    harm === 'drops' && (!onCluster || (onCluster.versions.includes(version) && !onCluster.resources.has(version)));
  const effects = versionEffects(pair, subject, onCluster);
  const doubts: Finding[] = [];
  for (const finding of findingsIn(pair)) {
    const { place, text, harm, isUnknown, passesOlm } = finding;
    const isBlocked = olmV1 && !passesOlm;
    if (losesData(finding) && (isBlocked || !olmV1)) {
      const message = `${place}, ${text}. The API server drops what objects hold there${isBlocked ? ', and OLM v1 blocks this' : ''}.`;
      effects.push({ kind: 'breaking', id: 'crd-field-removed', subject, message });
    } else if (isBlocked) {
      const objection = harm === 'drops' ? 'OLM v1 blocks this.' : 'Only OLM v1 blocks this.';
      const message = `${place}, ${text}${isUnknown ? ', a change that is not known to be safe' : ''}. ${objection}`;
      effects.push({ kind: 'breaking', id: 'crd-olm-v1', subject, message });
    } else if (harm !== 'harmless') {
      doubts.push(finding);
    }
  }
  return doubts.length > 0 ? [...effects, doubtsNote(subject, doubts)] : effects;
}

function versionEffects({ before, after }: Pair<Crd>, subject: string, onCluster: Stored | undefined): Effect[] {
  return versionsOf(before).flatMap((version): Effect[] => {
    const { name } = version;
    const successor = versionsOf(after).find((each) => each.name === name);
    const note = (message: string): Effect => ({ kind: 'note', subject, message });
    if (!successor) {
      if (onCluster && !onCluster.versions.includes(name!)) {
        return [note(`The version ${name} is removed. Nothing is stored in it, but its clients must move to another.`)];
      }
      return [{ kind: 'breaking', id: 'crd-version-removed', subject, message: removedVersion(version, !!onCluster) }];
    }
    return [
      ...(version.served !== false && successor.served === false
        ? [note(`${name} is no longer served. Its clients must move to another version.`)]
        : []),
      ...(version.storage && !successor.storage
        ? [note(`${name} is no longer the storage version. Migrate its objects before a later release removes it.`)]
        : []),
    ];
  });
}

function removedVersion({ name, storage }: CrdVersion, isKnownStored: boolean): string {
  const state =
    storage || isKnownStored
      ? `The ${storage ? 'storage' : 'stored'} version ${name} is removed, which the API server refuses.`
      : `The version ${name} is removed, which is refused on any cluster that once stored it.`;
  return `${state} Keep it with served: false until its objects are migrated and it has left status.storedVersions.`;
}

/** One note for a CRD, since a release that renews an embedded pod template makes hundreds of such changes. */
function doubtsNote(subject: string, doubts: readonly Finding[]): Effect {
  const dropsFirst = [...doubts].sort((left, right) => Number(right.harm === 'drops') - Number(left.harm === 'drops'));
  const named = dropsFirst.slice(0, MOST_CHANGES_NAMED).map(({ place, text }) => `${place}, ${text}.`);
  const others = doubts.length - named.length;
  const more =
    others > 0 ? ` There ${others === 1 ? 'is 1 more such change' : `are ${others} more such changes`}.` : '';
  const message = `The API server takes the new schema, which may matter to some objects. ${named.join(' ')}${more}`;
  return { kind: 'note', topic: 'schema', subject, message };
}

function findingsIn({ before, after }: Pair<Crd>): Finding[] {
  const withinVersions = versionsOf(before).flatMap((version) => {
    const successor = versionsOf(after).find(({ name }) => name === version.name);
    const changes = successor ? schemaChanges(schemaOf(version), schemaOf(successor)) : [];
    return changes.map((change) => ({ ...change, place: `In ${version.name}`, version: version.name! }));
  });
  const known = new Set(betweenVersions(before).map(({ place, text }) => place + text));
  const between = betweenVersions(after).filter(({ place, text }) => !known.has(place + text));
  const moves = storageMove({ before, after });
  const isMove = (finding: Finding): Finding | undefined =>
    moves.find(({ version, text }) => version === finding.version && text === finding.text);
  const seenByOlm = new Set([...withinVersions, ...between].map(isMove));
  return [
    ...withinVersions,
    // A client of the newer version does not see such a field. It is lost only when that version is stored.
    ...between.map((each): Finding =>
      each.harm === 'drops' && !isMove(each) ? { ...each, harm: 'may-matter' } : each,
    ),
    ...moves.filter((move) => !seenByOlm.has(move)),
  ];
}

/** With no conversion webhook, an object of an older served version is read as a newer one unchanged. */
function betweenVersions(crd: Crd): Finding[] {
  if (isConverted(crd)) return [];
  const served = versionsOf(crd)
    .filter((version) => version.served !== false)
    .sort((left, right) => compareText(maturityOf(left.name), maturityOf(right.name)));
  return served.flatMap((older, index) =>
    served.slice(index + 1).flatMap((newer) =>
      schemaChanges(schemaOf(older), schemaOf(newer)).map((change) => ({
        ...change,
        place: `From ${older.name} to ${newer.name}, both served with no conversion webhook`,
        version: older.name!,
      })),
    ),
  );
}

/** The fields that an object loses when it is next written, and so stored in another version with no conversion. */
function storageMove({ before, after }: Pair<Crd>): Finding[] {
  const [from, to] = [before, after].map((crd) => versionsOf(crd).find(({ storage }) => storage));
  if (!from || !to || from.name === to.name || isConverted(after)) return [];
  if (!versionsOf(after).some(({ name }) => name === from.name)) return [];
  const place = `From ${from.name} to the new storage version ${to.name}, with no conversion webhook`;
  return schemaChanges(schemaOf(from), schemaOf(to))
    .filter(({ harm }) => harm === 'drops')
    .map((change) => ({ ...change, place, version: from.name!, passesOlm: true }));
}

export function isConverted(crd: Crd): boolean {
  return crd.spec?.conversion?.strategy === 'Webhook';
}

/** A v1beta1 CRD may keep one version and one schema at the top. */
export function versionsOf({ spec }: Crd): CrdVersion[] {
  const versions = spec?.versions
    ? recordsIn(spec.versions)
    : recordsIn(spec?.version ? [{ name: spec.version, storage: true }] : []);
  return versions.map((version) => ({ schema: spec!.validation, ...version }));
}

function schemaOf(version: CrdVersion): JsonObject {
  return isRecord(version.schema?.openAPIV3Schema) ? version.schema.openAPIV3Schema : {};
}

/** Sorts as Kubernetes ranks versions: alpha, beta, then stable, and by number within each. */
function maturityOf(name: unknown): string {
  const match = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(String(name));
  return match ? `${match[2] ?? 'stable'} ${match[1].padStart(9)} ${(match[3] ?? '').padStart(9)}` : ` ${name}`;
}
