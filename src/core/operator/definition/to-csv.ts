import { deepCopy, recordsIn } from '../../util/json';
import { describeOrigin } from '../../util/origin';
import { Csv } from '../csv';
import { SERVING_CERTS_PATH, unmount } from '../install/cert-mounts';
import {
  accountOfDeployment,
  deploymentsOf,
  mainContainerOf,
  OperatorModel,
  permissionsOf,
  webhooksOf,
} from '../model';
import { mapAt } from './draft';

/** A fresh copy of the model's CSV, made fit for OLM where its author did not write it as a CSV. */
export function toCsv(model: OperatorModel): Csv {
  const csv = deepCopy(model.csv);
  if (model.imported) return csv;
  csv.metadata.annotations = { containerImage: mainContainerOf(model)?.image!, ...csv.metadata.annotations };
  // OLM mounts its own certificate here, and nothing would make the Secret of upstream's volume.
  const serving = new Set(webhooksOf(csv).map(({ deploymentName }) => deploymentName));
  for (const { name, spec } of deploymentsOf(csv)) {
    if (serving.has(name)) unmount(spec.template.spec, SERVING_CERTS_PATH);
  }
  nameEveryServiceAccount(csv);
  return csv;
}

/** OLM makes only the accounts that a permissions entry names, and a pod with no account never starts. */
function nameEveryServiceAccount(csv: Csv): void {
  const entries = [...permissionsOf(csv, 'permissions'), ...permissionsOf(csv, 'clusterPermissions')];
  const named = new Set(['default', ...entries.map(({ serviceAccountName }) => serviceAccountName)]);
  for (const serviceAccountName of new Set(deploymentsOf(csv).map(accountOfDeployment))) {
    if (named.has(serviceAccountName)) continue;
    const install = mapAt(csv.spec!.install!, 'spec');
    install.permissions = [...recordsIn(install.permissions), { serviceAccountName, rules: [] }];
  }
}

/** Where the CSV of imported manifests falls short. */
export function csvWarnings(model: OperatorModel): string[] {
  const fault = `the tag of ${model.name}'s image is no version, so its CSV is ${model.csv.metadata.name}`;
  return [...(model.isUnversioned ? [`${fault}. Give fromManifests a version.`] : []), ...lostWebhookFields(model)];
}

function lostWebhookFields(model: OperatorModel): string[] {
  return (model.shipped?.webhooks?.objects ?? []).flatMap(({ object, origin }) =>
    recordsIn(object.webhooks).flatMap((webhook) =>
      ['namespaceSelector', 'matchConditions']
        .filter((field) => Object.keys(webhook[field] ?? {}).length > 0)
        .map((field) => {
          const fault = `a CSV has no place for the ${field} of the webhook ${webhook.name}`;
          return `${describeOrigin(origin) || model.name}: ${fault}. Under OLM it is called for every watched namespace.`;
        }),
    ),
  );
}
