import { KubeObject, versionOf } from '../../kube/object';
import { Crd, CrdVersion } from '../../kube/types';
import { formatPointer, isRecord, JsonObject, recordsIn } from '../../util/json';
import { admit } from './admit';
import { applyFaults } from './apply';
import { runCelRules } from './cel-rules';
import { SchemaFault } from './fault';
import { EMBEDDED_RESOURCE } from './structure';
import { validateValue } from './validate';

export type { SchemaFault, SchemaFaultKind } from './fault';

/** Stands for the five characters that the server appends to `generateName`. */
const GENERATED_SUFFIX = 'xxxxx';

/**
 * What the API server would refuse or prune in a custom resource. Neither argument is changed.
 *
 * @param previous the object that it replaces; only with this do rules on `oldSelf` run
 */
export function validateCustomResource(crd: Crd, object: KubeObject, previous?: KubeObject): SchemaFault[] {
  // v1beta1 keeps its schema elsewhere, prunes by other rules, and is served by no supported Kubernetes.
  if (versionOf(crd) !== 'v1') return [];
  const served = recordsIn(crd.spec?.versions).filter((candidate) => candidate.served !== false);
  const version = served.find(({ name }) => name === versionOf(object));
  if (!version) return [unservedVersion(crd, object, served)];
  const schema = version.schema?.openAPIV3Schema;
  if (!isRecord(schema)) return [];

  const pruned: SchemaFault[] = [];
  const stored = storedForm(version, admit(schema, object, pruned));
  const faults: SchemaFault[] = [];
  validateValue(schema, stored, [], faults);
  // Rules are written for values of the right shape, and the server too holds them back until then.
  if (faults.length === 0) {
    const old = previous && storedForm(version, admit(schema, previous, []));
    runCelRules({ ...schema, [EMBEDDED_RESOURCE]: true }, stored, old, [], faults);
  }
  // A map where something else belongs is one fault of type, not one for each of its fields.
  const refused = new Set(faults.filter(({ kind }) => kind === 'type').map(({ path }) => formatPointer(path)));
  const isBelowRefused = ({ path }: SchemaFault): boolean =>
    path.some((_, end) => refused.has(formatPointer(path.slice(0, end))));
  return [...pruned.filter((fault) => !isBelowRefused(fault)), ...faults];
}

/** What a server-side apply refuses in a custom resource, beyond the `faults` that `validateCustomResource` found. */
export function refusedOnlyByApply(crd: Crd, object: KubeObject, faults: readonly SchemaFault[]): SchemaFault[] {
  const version = recordsIn(crd.spec?.versions).find(({ name }) => name === versionOf(object));
  const schema = version?.schema?.openAPIV3Schema;
  if (versionOf(crd) !== 'v1' || !isRecord(schema) || version!.served === false) return [];
  const refusals = faults.filter(({ kind }) => kind !== 'skipped' && kind !== 'rule');
  // An item that lacks its key is reported at the key.
  const known = new Set(
    refusals
      .flatMap(({ path }) =>
        [path, path.slice(0, -1)].filter((start) => start === path || typeof start.at(-1) === 'number'),
      )
      .map(formatPointer),
  );
  return applyFaults(version!, schema, object)
    .filter(({ path }) => !known.has(formatPointer(path)))
    .map((fault) => ({ ...fault, kind: 'apply', needsTarget: true }));
}

function storedForm(version: CrdVersion, admitted: JsonObject): JsonObject {
  // A status that has its own endpoint is dropped unchecked.
  if (version.subresources?.status) delete admitted.status;
  const { metadata } = admitted;
  if (!metadata.name && metadata.generateName) metadata.name = `${metadata.generateName}${GENERATED_SUFFIX}`;
  return admitted;
}

function unservedVersion(crd: Crd, object: KubeObject, served: readonly CrdVersion[]): SchemaFault {
  const choices = served.map(({ name }) => `${crd.spec!.group}/${name}`).join(' or ');
  return {
    kind: 'version',
    path: ['apiVersion'],
    value: object.apiVersion,
    message: `The CRD ${crd.metadata.name} does not serve this version.`,
    fix: choices ? `Use ${choices}.` : 'Serve a version in the CRD.',
  };
}
