import { Sourced } from '../../kube/object';
import { isCrd } from '../../kube/scope';
import { Crd } from '../../kube/types';
import { InputError, propError } from '../../util/errors';
import { deepCopy, recordsIn } from '../../util/json';
import { ApiDescription, ApiDescriptions, WebhookDefinition } from '../csv';
import { SERVING_CERTS_PATH, unmount } from '../install/cert-mounts';
import { withoutCaInjection } from '../install/certificates';
import { deploymentsOf, webhooksOf } from '../model';
import { ApiChanges } from './changes';
import { Draft, mapAt } from './draft';

export function changeApis(where: string, draft: Draft, changes: ApiChanges): void {
  if (changes.crds) addCrds(draft, changes.crds);
  changes.ownedApis?.forEach((api, index) => describeApi(where, draft, api, index));
  if (changes.requiredApis) {
    mapAt(draft.csv.spec, 'customresourcedefinitions').required = deepCopy(changes.requiredApis);
  }
  if (changes.webhooks) replaceWebhooks(where, draft, changes.webhooks);
}

/** Adds CRDs, or replaces those of the same name, and owns each version that they serve. */
export function addCrds(draft: Draft, crds: readonly Sourced[]): void {
  if (crds.length === 0) return;
  const names = new Set(crds.map(({ object }) => object.metadata.name));
  draft.objects = [
    ...draft.objects.filter(({ object }) => !isCrd(object) || !names.has(object.metadata.name)),
    ...crds,
  ];
  const definitions: ApiDescriptions = mapAt(draft.csv.spec, 'customresourcedefinitions');
  const owned = recordsIn(definitions.owned);
  const described = new Map(owned.map((api) => [`${api.name}/${api.version}`, api]));
  const added = crds.flatMap(({ object }) => apisOf(object));
  definitions.owned = [
    ...owned.filter(({ name }) => !names.has(name)),
    ...added.map((api) => described.get(`${api.name}/${api.version}`) ?? api),
  ];
}

function apisOf(crd: Crd): ApiDescription[] {
  const kind = crd.spec?.names?.kind!;
  return recordsIn(crd.spec?.versions)
    .filter(({ served }) => served !== false)
    .map(({ name: version, schema }) => {
      const description = schema?.openAPIV3Schema?.description;
      return { name: crd.metadata.name!, version, kind, displayName: kind, ...(description && { description }) };
    });
}

function describeApi(
  where: string,
  draft: Draft,
  { kind, version, ...description }: Partial<ApiDescription>,
  index: number,
): void {
  const owned = recordsIn(draft.csv.spec.customresourcedefinitions?.owned);
  const matches = owned.filter((api) => api.kind === kind && (version === undefined || api.version === version));
  if (matches.length === 0) {
    const known = owned.map((api) => `${api.kind} ${api.version}`).join(', ');
    const fix = `Add its CRD to crds${known && `, or name one that is there: ${known}`}.`;
    throw propError(where, `ownedApis[${index}]`, { kind, version }, fix);
  }
  for (const api of matches) Object.assign(api, deepCopy(description));
}

function replaceWebhooks(
  where: string,
  draft: Draft,
  webhooks: readonly Omit<WebhookDefinition, 'deploymentName'>[],
): void {
  if (!draft.main) throw new InputError(`${where}: ${draft.name} runs no container to serve webhooks. Remove them.`);
  const owned = draft.objects.filter(({ object }) => isCrd(object)).map(({ object }) => object.metadata.name);
  const converted = new Set<string>();
  webhooks.forEach(({ conversionCRDs = [] }, index) => {
    for (const name of conversionCRDs) {
      const prop = `an item of webhooks[${index}].conversionCrds`;
      if (!owned.includes(name)) throw propError(where, prop, name, `Name one of crds: ${owned.join(', ') || 'none'}.`);
      if (converted.has(name)) throw propError(where, prop, name, 'A CRD has one conversion webhook. Name it once.');
      converted.add(name);
    }
  });
  const deploymentName = draft.main.deployment;
  retireWebhooks(draft);
  draft.csv.spec.webhookdefinitions = webhooks.map((webhook) => ({ ...deepCopy(webhook), deploymentName }));
  if (webhooks.length === 0) delete draft.csv.spec.webhookdefinitions;
}

/** Takes away what leant on the old webhooks: a pod would wait for their certificate, and a CRD call their Service. */
function retireWebhooks(draft: Draft): void {
  const old = webhooksOf(draft.csv);
  for (const { name, spec } of deploymentsOf(draft.csv)) {
    const serves = old.some(({ deploymentName }) => deploymentName === name);
    if (serves && spec?.template?.spec) unmount(spec.template.spec, SERVING_CERTS_PATH);
  }
  const converted = new Set(old.flatMap(({ conversionCRDs }) => conversionCRDs ?? []));
  draft.objects = draft.objects.map(({ object, origin }) => {
    if (!isCrd(object) || !converted.has(object.metadata.name!)) return { object, origin };
    return { object: withoutCaInjection({ ...object, spec: { ...object.spec, conversion: undefined } }), origin };
  });
  draft.shipped &&= { ...draft.shipped, webhooks: undefined };
}
