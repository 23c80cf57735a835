import { formatReference, parseReference } from '../../image/reference';
import { identityOf, Sourced } from '../../kube/object';
import { mergeByName } from '../../kube/pods';
import { PolicyRule } from '../../kube/types';
import { propError } from '../../util/errors';
import { deepCopy, recordsIn } from '../../util/json';
import { DraftCsv } from '../csv';
import {
  accountOfDeployment,
  INSTALL_MODES,
  mainContainerOf,
  mainDeploymentOf,
  OperatorModel,
  operatorVersionOf,
  PermissionList,
  permissionsOf,
  WATCH_VARIABLE,
  watchVariable,
} from '../model';
import { isVersion } from '../version-range';
import { changeApis } from './change-apis';
import { changeServiceAccount, changeWorkload, chooseMain, renameDeployment } from './change-workload';
import { Changes, ListingChanges } from './changes';
import { copyFields, Draft, draftOf, mapAt } from './draft';
import { omitObjects } from './omit';

export const NAME_LABEL = 'app.kubernetes.io/name';

const LISTING_FIELDS = ['displayName', 'description', 'provider', 'icon', 'links', 'maintainers', 'keywords'] as const;

/** A new model with the changes made. `where` leads each error. */
export function applyChanges(where: string, model: OperatorModel, changes: Changes): OperatorModel {
  const draft = draftOf(model);
  chooseMain(where, draft, changes);
  const { version = operatorVersionOf(model.csv) } = changes;
  const isBump = version !== operatorVersionOf(model.csv);
  if (changes.version !== undefined) draft.isUnversioned = false;
  if (isBump) draft.imageTag = undefined;
  const tag = draft.isUnversioned ? undefined : (draft.imageTag ?? version);
  let image = changes.image && imageAtVersion(where, changes.image, tag);
  if (isBump) {
    if ((model.imported || model.shipped) && !model.isUnversioned) {
      draft.crdsFromVersion ??= operatorVersionOf(model.csv);
    }
    image ??= imageFollowing(where, draft, version);
    moveToVersion(draft, version);
  }
  if (changes.name !== undefined && changes.name !== model.name) rename(draft, changes.name);
  changeWorkload(where, draft, { ...changes, image });
  changeApis(where, draft, changes);
  if (changes.crds) draft.crdsFromVersion = draft.missingCrdsWarning = undefined;
  for (const list of ['permissions', 'clusterPermissions'] as const) replaceRules(draft, list, changes[list]);
  if (changes.installModes) changeInstallModes(draft, changes.installModes);
  if (changes.manifests) addObjects(draft, changes.manifests);
  if (changes.omit) omitObjects(where, draft, changes.omit);
  changeListing(draft.csv, changes);
  changeUpgradePath(where, draft, changes);
  return draft;
}

export function setInstallModes(csv: DraftCsv, supported: readonly string[]): void {
  csv.spec.installModes = INSTALL_MODES.map((type) => ({ type, supported: supported.includes(type) }));
}

/** To say that manifests can watch less than everything is to say that their operator reads WATCH_NAMESPACE. */
function changeInstallModes(draft: Draft, supported: readonly string[]): void {
  setInstallModes(draft.csv, supported);
  const container = mainContainerOf(draft);
  if (!container || !draft.shipped || supported.every((mode) => mode === 'AllNamespaces')) return;
  const env = recordsIn(container.env);
  if (!env.some(({ name }) => name === WATCH_VARIABLE)) container.env = [...env, watchVariable()];
}

/** Another package has no past releases. What was only named after the old one follows. */
function rename(draft: Draft, name: string): void {
  const { csv, name: old } = draft;
  draft.name = name;
  csv.metadata.name = `${name}.v${operatorVersionOf(csv)}`;
  delete csv.spec.replaces;
  delete csv.spec.skips;
  if (csv.spec.displayName === old) csv.spec.displayName = name;
  if (draft.imported || draft.shipped) return;
  const deployment = mainDeploymentOf(draft)!;
  for (const labels of [
    deployment.label,
    deployment.spec.selector!.matchLabels,
    deployment.spec.template.metadata!.labels,
  ]) {
    labels![NAME_LABEL] = name;
  }
  if (accountOfDeployment(deployment) === old) changeServiceAccount(draft, name);
  if (deployment.name === old) renameDeployment(draft, name);
}

function replaceRules(draft: Draft, list: PermissionList, rules: readonly PolicyRule[] | undefined): void {
  if (!rules) return;
  const serviceAccountName = accountOfDeployment(mainDeploymentOf(draft) ?? {});
  const others = permissionsOf(draft.csv, list).filter((entry) => entry.serviceAccountName !== serviceAccountName);
  const entries = rules.length > 0 ? [{ serviceAccountName, rules: deepCopy(rules) }, ...others] : others;
  mapAt(mapAt(draft.csv.spec, 'install'), 'spec')[list] = entries.length > 0 ? entries : undefined;
  draft.shipped &&= { ...draft.shipped, [list]: undefined };
}

function addObjects(draft: Draft, objects: readonly Sourced[]): void {
  const key = ({ object }: Sourced): string => identityOf({ ...object, metadata: { name: object.metadata.name } });
  const replaced = new Set(objects.map(key));
  draft.objects = [...draft.objects.filter((entry) => !replaced.has(key(entry))), ...objects];
}

function changeListing(csv: DraftCsv, changes: ListingChanges): void {
  copyFields(csv.spec, changes, [...LISTING_FIELDS, 'maturity', 'minKubeVersion']);
  if (changes.relatedImages) {
    const entries = Object.entries(changes.relatedImages).map(([name, image]) => ({ name, image }));
    csv.spec.relatedImages = mergeByName(recordsIn(csv.spec.relatedImages), entries);
  }
  annotate(csv, {
    'alm-examples': changes.examples && JSON.stringify(changes.examples, undefined, 2),
    capabilities: changes.capabilities,
    categories: changes.categories?.join(','),
  });
  annotate(csv, changes.annotations ?? {});
}

function changeUpgradePath(where: string, draft: Draft, changes: Changes): void {
  const { csv } = draft;
  copyFields(csv.spec, changes, ['replaces', 'skips']);
  annotate(csv, { 'olm.skipRange': changes.skipRange });
  // An empty value takes away what the definition had, or what a new version set.
  if (changes.replaces === '') delete csv.spec.replaces;
  if (changes.skips?.length === 0) delete csv.spec.skips;
  if (changes.skipRange === '') delete csv.metadata.annotations!['olm.skipRange'];
  for (const name of [changes.replaces ?? '', ...(changes.skips ?? [])]) {
    const version = name.replace(/^v/, '');
    if (!isVersion(version)) continue;
    const fix = `Give the name of its CSV, such as "${draft.name}.v${version}"`;
    draft.warnings = [...draft.warnings, `${where}: "${name}" in replaces or skips is only a version. ${fix}.`];
  }
}

function annotate(csv: DraftCsv, annotations: Record<string, string | undefined>): void {
  const given = deepCopy(annotations) as Record<string, string>;
  if (Object.keys(given).length > 0) csv.metadata.annotations = { ...csv.metadata.annotations, ...given };
}

/** An image with neither tag nor digest takes the version as its tag. */
function imageAtVersion(where: string, image: string, version: string | undefined): string {
  const { tag, digest } = parseReference(image)!;
  if (tag !== undefined || digest !== undefined) return image;
  if (version === undefined) throw propError(where, 'image', image, 'Give it a tag, or give the definition a version.');
  if (parseReference(`${image}:${version}`)) return `${image}:${version}`;
  throw propError(where, 'image', image, `Give it a tag, since the version "${version}" cannot be one.`);
}

/** The operator's image at another version, where its tag was the old one, with or without a leading "v". */
function imageFollowing(where: string, draft: Draft, version: string): string | undefined {
  const image = mainContainerOf(draft)?.image;
  if (image === undefined) return undefined;
  const old = operatorVersionOf(draft.csv);
  const reference = parseReference(String(image));
  if (reference && reference.digest === undefined && [old, `v${old}`].includes(reference.tag!)) {
    const moved = formatReference({ ...reference, tag: `${reference.tag === old ? '' : 'v'}${version}` });
    if (parseReference(moved)) return moved;
  }
  const fix = `The image "${image}" cannot follow the version from ${old} to ${version}, so give image too.`;
  throw propError(where, 'image', undefined, fix);
}

/** Makes the CSV that of a later release, which replaces the one that it was. */
function moveToVersion({ csv, name }: Draft, version: string): void {
  const old = operatorVersionOf(csv);
  const oldName = csv.metadata.name ?? '';
  const stem = old !== '' && oldName.endsWith(old) ? oldName.slice(0, -old.length) : `${name}.v`;
  csv.metadata.name = `${stem}${version}`;
  csv.spec.version = version;
  csv.spec.replaces = oldName;
  delete csv.spec.release;
}
