import { describeObject } from '../kube/object';
import { Crd, CrdVersion } from '../kube/types';
import { show } from '../util/errors';
import { compareText, deepEqual, getOwn, isRecord, Json, JsonObject, recordsIn, stringsIn } from '../util/json';
import { orderlessKey } from './fields';
import { Pair } from './pairs';
import { withKey } from './paths';
import { Effect } from './vendor';

const BLOCKED = 'OLM v1 blocks this.';
const NOT_KNOWN = 'a change that is not known to be safe';

/** Says what is unsafe in a keyword's change, if anything. */
type Judge = (from: Json, to: Json, keyword: string) => string | undefined;

const lowerBound: Judge = (from, to, keyword) =>
  to !== undefined && !(to <= from) ? moved(keyword, from, to) : undefined;
const upperBound: Judge = (from, to, keyword) =>
  to !== undefined && !(to >= from) ? moved(keyword, from, to) : undefined;
const anyChange: Judge = (from, to, keyword) => moved(keyword, from, to);

/** OLM v1's preflight check blocks any change that it does not know to be safe. */
const JUDGES: Readonly<Record<string, Judge>> = {
  description: () => undefined,
  type: anyChange,
  default: anyChange,
  enum: judgeEnum,
  'x-kubernetes-validations': judgeCelRules,
  required: (from, to) => {
    const added = stringsIn(to).filter((name) => !stringsIn(from).includes(name));
    return added.length > 0 ? `now requires ${added.join(', ')}` : undefined;
  },
  ...Object.fromEntries(['minimum', 'minLength', 'minItems', 'minProperties'].map((keyword) => [keyword, lowerBound])),
  ...Object.fromEntries(['maximum', 'maxLength', 'maxItems', 'maxProperties'].map((keyword) => [keyword, upperBound])),
};

/** What OLM v1 would block in a CRD's upgrade. Scope and kind are in the table of immutable fields. */
export function crdEffects({ before, after }: Pair): Effect[] {
  const subject = describeObject(after);
  const next = new Map(versionsOf(after).map((version) => [version.name, version]));
  const effects: Effect[] = [];
  const breaks = (message: string): number => effects.push({ kind: 'breaking', subject, message });
  for (const version of versionsOf(before)) {
    const successor = next.get(version.name);
    if (!successor) {
      breaks(removedVersion(version));
      continue;
    }
    for (const fault of schemaFaults(schemaOf(version), schemaOf(successor), '')) {
      breaks(`In ${version.name}, ${fault}. ${BLOCKED}`);
    }
    if (version.served !== false && successor.served === false) {
      effects.push({
        kind: 'note',
        subject,
        message: `${version.name} is no longer served. Its clients must move to another version.`,
      });
    }
    if (version.storage && !successor.storage) {
      const message = `${version.name} is no longer the storage version. Migrate its objects before a later release removes it.`;
      effects.push({ kind: 'note', subject, message });
    }
  }
  const known = new Set(servedVersionFaults(before));
  for (const fault of servedVersionFaults(after)) if (!known.has(fault)) breaks(`${fault} ${BLOCKED}`);
  return effects;
}

/** A v1beta1 CRD may keep one version and one schema at the top. */
function versionsOf({ spec }: Crd): CrdVersion[] {
  const versions = spec?.versions
    ? recordsIn(spec.versions)
    : recordsIn(spec?.version ? [{ name: spec.version, storage: true }] : []);
  return versions.map((version) => ({ schema: spec!.validation, ...version }));
}

function schemaOf(version: CrdVersion): JsonObject {
  return isRecord(version.schema?.openAPIV3Schema) ? version.schema.openAPIV3Schema : {};
}

function removedVersion({ name, storage }: CrdVersion): string {
  const state = storage
    ? `The storage version ${name} is removed, which the API server refuses.`
    : `The version ${name} is removed, which is refused on any cluster that once stored it.`;
  return `${state} Keep it with served: false until its objects are migrated and it has left status.storedVersions.`;
}

/** With no conversion webhook, an object of an older served version is read as a newer one unchanged. */
function servedVersionFaults(crd: Crd): string[] {
  if (crd.spec?.conversion?.strategy === 'Webhook') return [];
  const served = versionsOf(crd)
    .filter((version) => version.served !== false)
    .sort((left, right) => compareText(maturityOf(left.name), maturityOf(right.name)));
  return served.flatMap((older, index) =>
    served
      .slice(index + 1)
      .flatMap((newer) =>
        schemaFaults(schemaOf(older), schemaOf(newer), '').map(
          (fault) => `From ${older.name} to ${newer.name}, both served with no conversion webhook, ${fault}.`,
        ),
      ),
  );
}

/** Sorts as Kubernetes ranks versions: alpha, beta, then stable, and by number within each. */
function maturityOf(name: unknown): string {
  const match = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(String(name));
  return match ? `${match[2] ?? 'stable'} ${match[1].padStart(9)} ${(match[3] ?? '').padStart(9)}` : ` ${name}`;
}

function schemaFaults(from: JsonObject, to: JsonObject, path: string): string[] {
  const keywords = [...new Set([...Object.keys(from), ...Object.keys(to)])].sort(compareText);
  return keywords.flatMap((keyword) => {
    const [old, next] = [from, to].map((schema) => keywordValue(schema, keyword));
    if (deepEqual(old, next)) return [];
    if (keyword === 'properties') return propertyFaults(old, next, path);
    if (['items', 'additionalProperties'].includes(keyword) && isRecord(old) && isRecord(next)) {
      return schemaFaults(old, next, `${path}[*]`);
    }
    const fault = (getOwn(JUDGES, keyword) ?? judgeUnknown)(old, next, keyword);
    return fault ? [`${path || 'the object'} ${fault}`] : [];
  });
}

/** The server stores a flag that is false as one that is absent. */
function keywordValue(schema: JsonObject, keyword: string): Json {
  const value = getOwn(schema, keyword) ?? undefined;
  return value === false && !['default', 'additionalProperties'].includes(keyword) ? undefined : value;
}

function propertyFaults(from: Json, to: Json, path: string): string[] {
  const fields = Object.keys(isRecord(from) ? from : {}).sort(compareText);
  return fields.flatMap((name) => {
    const [old, next] = [from[name], getOwn<Json>(to, name)];
    if (next === undefined) return [`${withKey(path, name)} is removed`];
    return isRecord(old) && isRecord(next) ? schemaFaults(old, next, withKey(path, name)) : [];
  });
}

function judgeEnum(from: Json, to: Json): string | undefined {
  if (!Array.isArray(from)) return `is now limited to ${show(to)}`;
  if (!Array.isArray(to)) return judgeUnknown(from, to, 'enum');
  const kept = new Set(to.map((value) => orderlessKey(value)));
  const lost = from.filter((value) => !kept.has(orderlessKey(value)));
  return lost.length > 0 ? `no longer allows ${lost.map(show).join(', ')}` : undefined;
}

function judgeCelRules(from: Json, to: Json): string | undefined {
  if (orderlessKey(from) === orderlessKey(to)) return undefined;
  const [old, next] = [from, to].map((validations) => recordsIn(validations).map(({ rule }) => rule));
  const only = (verb: string, rules: Json[], others: Json[]): string[] => {
    const [first, ...more] = rules.filter((rule) => !others.includes(rule));
    return first
      ? [`${verb} x-kubernetes-validations rule ${show(first)}${more.length > 0 ? ` and ${more.length} more` : ''}`]
      : [];
  };
  const changes = [...only('gains', next, old), ...only('loses', old, next)];
  return `${changes.join(', and ') || 'changes the message or options of an x-kubernetes-validations rule'}, ${NOT_KNOWN}`;
}

function judgeUnknown(from: Json, to: Json, keyword: string): string | undefined {
  if (orderlessKey(from) === orderlessKey(to)) return undefined;
  return `${moved(keyword, from, to)}, ${NOT_KNOWN}`;
}

function moved(keyword: string, from: Json, to: Json): string {
  if (from === undefined) return `gains ${keyword} ${show(to)}`;
  return to === undefined ? `loses ${keyword} ${show(from)}` : `changes ${keyword} from ${show(from)} to ${show(to)}`;
}
