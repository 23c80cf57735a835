import { KubeObject } from '../../kube/object';
import { isCrd } from '../../kube/scope';
import { recordsIn } from '../../util/json';
import { CsvDeployment } from '../csv';
import { deploymentsOf, kindOfWorkload, webhooksOf } from '../model';
import { isOmitted, omissionsOf, Selector, triedOn } from '../omission';
import { Draft, findMainContainer } from './draft';

/**
 * Takes objects and deployments out of a model, with what the CSV says of them. The model remembers the selectors,
 * since an install makes further objects, such as accounts and roles.
 */
export function omitObjects(where: string, draft: Draft, selectors: readonly Selector[]): void {
  const asObject = ({ name }: CsvDeployment): KubeObject => {
    return { apiVersion: 'apps/v1', kind: kindOfWorkload(draft, name), metadata: { name } };
  };
  const objects = [...draft.objects.map(({ object }) => object), ...deploymentsOf(draft.csv).map(asObject)];
  draft.omissions = [...(draft.omissions ?? []), ...triedOn(omissionsOf(where, selectors), objects)];
  const gone = objects.filter((object) => isOmitted(object, selectors));
  draft.objects = draft.objects.filter(({ object }) => !gone.includes(object));
  forgetCrds(draft, new Set(gone.filter(isCrd).map(({ metadata }) => metadata.name)));
  const deployments = deploymentsOf(draft.csv).filter((deployment) => isOmitted(asObject(deployment), selectors));
  if (deployments.length > 0) forgetDeployments(where, draft, new Set(deployments.map(({ name }) => name)));
}

function forgetCrds({ csv }: Draft, names: ReadonlySet<string | undefined>): void {
  if (names.size === 0) return;
  const apis = csv.spec.customresourcedefinitions;
  if (apis?.owned) apis.owned = recordsIn(apis.owned).filter(({ name }) => !names.has(name));
  csv.spec.webhookdefinitions &&= webhooksOf(csv).flatMap((webhook) => {
    if (!Array.isArray(webhook.conversionCRDs)) return [webhook];
    const conversionCRDs = webhook.conversionCRDs.filter((name) => !names.has(name));
    const isIdle = conversionCRDs.length === 0 && webhook.type === 'ConversionWebhook';
    return isIdle ? [] : [{ ...webhook, conversionCRDs }];
  });
}

function forgetDeployments(where: string, draft: Draft, names: ReadonlySet<string | undefined>): void {
  const { csv, shipped } = draft;
  csv.spec.install!.spec!.deployments = deploymentsOf(csv).filter(({ name }) => !names.has(name));
  csv.spec.webhookdefinitions &&= webhooksOf(csv).filter(({ deploymentName }) => !names.has(deploymentName));
  if (names.has(draft.main?.deployment)) draft.main = findMainContainer(where, csv, { name: draft.name });
  if (!shipped?.webhooks) return;
  const servers = shipped.webhooks.servers.filter(({ deployment }) => !names.has(deployment));
  draft.shipped = { ...shipped, webhooks: { ...shipped.webhooks, servers } };
}
