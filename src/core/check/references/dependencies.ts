// What operators declare that they need. OLM installs that for a Subscription, and nothing does for any other install.
import { Sourced } from '../../kube/object';
import { CSV_KIND, EXTENSION_KIND, SUBSCRIPTION_KIND } from '../../kube/olm';
import { Csv } from '../../operator/csv';
import { BundleContents, Dependency, operatorVersionOf } from '../../operator/model';
import { isVersion, parseRange } from '../../operator/version-range';
import { InputError } from '../../util/errors';
import { Json, recordsIn } from '../../util/json';
import { crdFor, crdsOf } from '../custom-resources';
import { describeSourced } from '../finding';
import { Cluster, Install, Problem } from '../rule';
import { hasKind, installsThroughOlm } from './apis';
import { CERT_MANAGER } from './makers';

/** A package by name, some APIs, or the package that `add` chose for those APIs. */
type Need = Partial<Dependency>;
type Api = Required<Dependency>['apis'][number];

const ADD = 'npx cdk8s-operator-kit add';

export function unmetDependencies(cluster: Cluster): Problem[] {
  const told = cluster.installs ?? [];
  const covered = new Set(told.map(({ at }) => at.object));
  const csvs = cluster.objects.ofKind<Csv>(CSV_KIND).filter(({ object }) => !covered.has(object));
  const nameOf = ({ metadata }: Csv): string => String(metadata.name).replace(/\.v?\d.*$/, '');
  const installs = [...told, ...csvs.map((at) => ({ at, model: { name: nameOf(at.object), csv: at.object } }))];
  return installs.flatMap((install) =>
    needsOf(install.model).flatMap((need) => problemWith(need, install, installs, cluster) ?? []),
  );
}

function needsOf({ csv, imported, dependencies = [] }: Install['model']): Need[] {
  const metadataFiles = imported?.metadataFiles ?? {};
  const { customresourcedefinitions: crds, apiservicedefinitions: services } = csv.spec ?? {};
  const texts = [...Object.values(metadataFiles), csv.metadata.annotations?.['olm.properties']];
  const declares = texts.some((text) => /dependencies|\.required|olm\.constraint/.test(text ?? ''));
  if (!declares && recordsIn(crds?.required).length + recordsIn(services?.required).length === 0) {
    return [...dependencies];
  }

  const { requirementProperties } = require('../../olm/catalog/bundle') as typeof import('../../olm/catalog/bundle');
  const bundle: BundleContents = {
    csv: { object: csv, origin: {} },
    objects: [],
    annotations: {},
    metadataFiles,
    warnings: [],
  };
  const declared = requirementProperties(bundle).flatMap(({ type, value }) => needsIn(type, value));
  const isResolved = (need: Need): boolean =>
    dependencies.some(
      ({ name, apis = [] }) =>
        name === need.name || apis.some((api) => need.apis?.some((other) => isSameKind(api, other))),
    );
  // `add` has resolved the constraints too, so they are among the dependencies.
  const rest = declared.filter((need) => (need.name || need.apis ? !isResolved(need) : dependencies.length === 0));
  const apis = new Map(rest.flatMap((need) => need.apis ?? []).map((api) => [describeApi(api, csv), api]));
  const byGroup = [...new Set([...apis.values()].map(({ group }) => group))].map((group) => ({
    apis: [...apis.values()].filter((api) => api.group === group),
  }));
  return [
    ...dependencies,
    ...new Map(rest.filter((need) => !need.apis).map((need) => [need.name, need])).values(),
    ...byGroup,
  ];
}

/** An empty need stands for a constraint that only a resolver can weigh. */
function needsIn(type: string, value: Json): Need[] {
  if (type === 'olm.gvk.required') return value?.kind && value.group ? [{ apis: [value] }] : [];
  if (type === 'olm.package.required') {
    return [{ name: value?.packageName ?? value?.name, versionRange: value?.versionRange }];
  }
  if (type !== 'olm.constraint') return [{}];
  if (value?.gvk) return needsIn('olm.gvk.required', value.gvk);
  if (value?.package) return needsIn('olm.package.required', value.package);
  return value?.all ? recordsIn(value.all.constraints).flatMap((inner) => needsIn(type, inner)) : [{}];
}

function problemWith(
  need: Need,
  { at, model }: Install,
  installs: readonly Install[],
  cluster: Cluster,
): Problem | undefined {
  const { name, versionRange, apis = [] } = need;
  if (!name && apis.length === 0) {
    const message = `${model.name} declares a constraint on other operators that only OLM can weigh.`;
    return { at, message, fix: 'See that the cluster meets it, and waive this rule.', severity: 'warning' };
  }
  const supplier = installs.find((other) => other.model.name === name);
  const version = supplier && operatorVersionOf(supplier.model.csv);
  if (supplier && isVersion(version) && parseRange(versionRange)?.(version) === false) {
    const message = `${model.name} needs ${name} ${versionRange}, and ${describeSourced(supplier.at)} is of ${version}.`;
    return { at, related: [supplier.at], message, fix: `Install ${need.version ?? 'a version in that range'}.` };
  }
  if (supplier || (name && isSubscribedTo(cluster, name))) return undefined;

  const lacks = (api: Api): boolean =>
    !hasApi(cluster, at, api) && !installs.some((other) => owns(other.model.csv, api));
  const lacking = apis.filter(lacks);
  if (apis.length > 0 ? lacking.length === 0 : isPresentByItsApis(need, at, cluster, lacks)) return undefined;
  const wanted = [
    name && [name, versionRange].filter(Boolean).join(' '),
    lacking.map((api) => describeApi(api, model.csv)).join(', '),
  ].filter(Boolean);
  const groups = [...new Set((lacking.length > 0 ? lacking : fetchedApisOf(need)).map(({ group }) => `"${group}"`))];
  return {
    at,
    message: `${model.name} needs ${wanted.join(' for ')}, and nothing here installs that.`,
    fix: `${howToAdd(need)} If the cluster has it, list ${groups.join(', ') || `"${name}"`} in the target's provides.`,
    severity: !name && installsThroughOlm(cluster) ? 'warning' : undefined,
  };
}

function howToAdd(need: Need): string {
  const { version, apis } = need;
  const name = need.name ?? (apis?.[0].group === CERT_MANAGER ? 'cert-manager' : undefined);
  if (!name) return `Add the operator that has it: "${ADD} NAME" prints the lines.`;
  if (!version) return `Run "${ADD} ${name}", and paste the lines that it prints.`;
  const { linesToPaste, operatorClassOf } =
    require('../../packages/classes') as typeof import('../../packages/classes');
  const lines = linesToPaste({ name, version }, { operatorClass: operatorClassOf(name) });
  return `Add \`${lines.import}\` and \`${lines.construct}\`.`;
}

function isSubscribedTo({ objects }: Cluster, name: string): boolean {
  return (
    objects.ofKind(SUBSCRIPTION_KIND).some(({ object }) => object.spec?.name === name) ||
    objects.ofKind(EXTENSION_KIND).some(({ object }) => object.spec?.source?.catalog?.packageName === name)
  );
}

function hasApi(cluster: Cluster, at: Sourced, { group, kind, version }: Api): boolean {
  const versions = recordsIn(crdFor(cluster, at, `${kind}.${group}`)?.object.spec?.versions);
  if (versions.length === 0 || !version) return hasKind(cluster, at, group, kind);
  return versions.some(({ name, served }) => name === version && served !== false);
}

function owns(csv: Csv, api: Api): boolean {
  return ownedApisOf(csv).some((owned) => isSameKind(owned, api) && owned.version === api.version);
}

function ownedApisOf(csv: Csv): Api[] {
  const owned = recordsIn(csv.spec?.customresourcedefinitions?.owned);
  return owned.map(
    ({ name, kind, version }) => ({ group: String(name).replace(/^[^.]*\./, ''), kind, version }) as Api,
  );
}

/** A package that came from a chart or plain manifests, or that the cluster has, shows only by its APIs. */
function isPresentByItsApis(need: Need, at: Sourced, cluster: Cluster, lacks: (api: Api) => boolean): boolean {
  const defined = Array.from(crdsOf(cluster).values(), ({ object }) => String(object.spec?.group));
  const groups = [...cluster.targetOf(at).provides, ...defined];
  const stem = String(need.name).replace(/-operator$/, '');
  if (groups.some((group) => group === need.name || group.split('.')[0] === stem)) return true;
  const apis = fetchedApisOf(need);
  return apis.length > 0 && !apis.some(lacks);
}

function fetchedApisOf({ name, version }: Need): Api[] {
  if (!name || !version) return [];
  const { readBundle } = require('../../olm/bundle/read') as typeof import('../../olm/bundle/read');
  const { releaseFolder } = require('../../packages/folder') as typeof import('../../packages/folder');
  try {
    return ownedApisOf(readBundle(releaseFolder({ name, version })).csv.object);
  } catch (error) {
    // The release only sharpens the finding, so it need not be there.
    if (error instanceof InputError) return [];
    throw error;
  }
}

function isSameKind(left: Api, right: Api): boolean {
  return left.group === right.group && left.kind === right.kind;
}

/** By the name of its CRD, where the CSV gives that. */
function describeApi({ group, version, kind }: Api, csv: Csv): string {
  const required = recordsIn(csv.spec?.customresourcedefinitions?.required);
  const crd = required.find((entry) => entry.kind === kind && String(entry.name).endsWith(`.${group}`));
  return `${crd?.name ?? `${kind}.${group}`} ${version}`;
}
