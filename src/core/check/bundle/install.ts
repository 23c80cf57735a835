import { selects } from '../../kube/labels';
import { DNS_SUBDOMAIN } from '../../kube/names';
import { secretsNeededBy } from '../../olm/bundle/secrets';
import { ApiDescription, InstallModeEntry, Permission, WebhookDefinition } from '../../operator/csv';
import { forbiddenTargetOf } from '../../operator/install/webhooks';
import { INSTALL_MODES, supportedModesOf } from '../../operator/model';
import { show } from '../../util/errors';
import { isRecord, recordsIn } from '../../util/json';
import { Problem } from '../rule';
import { BundleRule, csvEntries, deploymentEntries, repeated } from './rule';

export const installModes: BundleRule = {
  id: 'bundle-install-modes',
  severity: 'error',
  refusedByWrite: true,
  summary: 'A CSV supports no install mode, lists one twice, or misspells one.',
  *check({ csv }): Iterable<Problem> {
    if (!csv.object.spec?.installModes) return;
    const modes = csvEntries<InstallModeEntry>(csv, 'installModes');
    if (!modes.some(({ entry }) => entry.supported === true)) {
      const message = 'No mode is supported, so no OperatorGroup fits.';
      yield { at: csv, path: ['spec', 'installModes'], message, fix: 'Support at least one.' };
    }
    for (const { entry, path } of modes.filter((mode) => mode.entry.type && !INSTALL_MODES.includes(mode.entry.type))) {
      const [message, fix] = ['OLM has no such mode, and passes over it.', `Use one of: ${INSTALL_MODES.join(', ')}.`];
      yield { at: csv, path: [...path, 'type'], value: entry.type, message, fix, severity: 'warning' };
    }
    for (const { entry: mode } of repeated(modes, ({ entry }) => entry.type)) {
      const message = 'This mode is listed twice, which fails the CSV.';
      yield { at: csv, path: [...mode.path, 'type'], value: mode.entry.type, message, fix: 'Keep one entry.' };
    }
  },
};

export const deployments: BundleRule = {
  id: 'bundle-deployments',
  severity: 'error',
  summary: "A CSV's deployment has an invalid or repeated name, or a selector that misses its pods.",
  *check({ csv }): Iterable<Problem> {
    const all = deploymentEntries(csv);
    for (const { entry, path } of all) {
      if (!DNS_SUBDOMAIN.accepts(entry.name)) {
        const message = 'A Deployment cannot have this name.';
        yield { at: csv, path: [...path, 'name'], value: entry.name, message, fix: DNS_SUBDOMAIN.fix };
      }
      const selector = entry.spec?.selector;
      if (!isRecord(selector) || !selects(selector, entry.spec.template?.metadata?.labels)) {
        const message = "It does not select the template's labels, so OLM cannot create the Deployment.";
        const fix = 'Select labels that the template has.';
        yield { at: csv, path: [...path, 'spec', 'selector'], value: selector, message, fix };
      }
    }
    for (const { entry: second } of repeated(all, ({ entry }) => entry.name)) {
      const message = 'Two deployments have this name, and overwrite each other.';
      yield { at: csv, path: [...second.path, 'name'], value: second.entry.name, message, fix: 'Rename one.' };
    }
  },
};

export const serviceAccountBundled: BundleRule = {
  id: 'bundle-service-account-bundled',
  severity: 'warning',
  refusedByWrite: true,
  summary: "A bundle holds the ServiceAccount of one of its CSV's deployments, which OLM creates itself.",
  *check({ csv, objects }): Iterable<Problem> {
    const users = new Map(
      deploymentEntries(csv).map(({ entry }) => [entry.spec?.template?.spec?.serviceAccountName, entry]),
    );
    for (const at of objects.filter(({ object }) => object.kind === 'ServiceAccount' && object.metadata.name)) {
      const user = users.get(at.object.metadata.name);
      if (!user) continue;
      const message = `The CSV's deployment ${user.name} runs as it, so OLM creates it too.`;
      yield { at, message, fix: 'Take it out of the bundle.' };
    }
  },
};

export const serviceAccountMissing: BundleRule = {
  id: 'bundle-service-account-missing',
  severity: 'warning',
  summary: "A CSV's deployment runs as a ServiceAccount that nothing in the bundle creates.",
  *check({ csv, objects }): Iterable<Problem> {
    const grants = ['permissions', 'clusterPermissions'].flatMap((list) =>
      csvEntries<Permission>(csv, 'install', 'spec', list),
    );
    const created = new Set([
      'default',
      ...grants.map(({ entry }) => entry.serviceAccountName),
      ...objects.filter(({ object }) => object.kind === 'ServiceAccount').map(({ object }) => object.metadata.name),
    ]);
    for (const { entry, path } of deploymentEntries(csv)) {
      const value = entry.spec?.template?.spec?.serviceAccountName;
      if (!value || created.has(value)) continue;
      yield {
        at: csv,
        path: [...path, 'spec', 'template', 'spec', 'serviceAccountName'],
        value,
        message: 'OLM creates only the ServiceAccounts that have permissions, and without it no pod starts.',
        fix: 'Give it an entry in permissions, which may have no rules.',
      };
    }
  },
};

export const secretMissing: BundleRule = {
  id: 'bundle-secret-missing',
  severity: 'warning',
  summary: "A CSV's pod mounts a Secret that neither the bundle nor OLM creates.",
  *check({ csv, objects }): Iterable<Problem> {
    const created = new Set(
      objects.flatMap(({ object: { kind, metadata } }) =>
        kind === 'Secret'
          ? [metadata.name]
          : Object.entries(metadata.annotations ?? {}).flatMap(([key, name]) =>
              key.endsWith('.openshift.io/serving-cert-secret-name') ? [name] : [],
            ),
      ),
    );
    for (const { name, path } of secretsNeededBy(csv.object).filter((secret) => !created.has(secret.name))) {
      const message = `Nothing in the bundle creates the Secret ${name}, and the pod waits until someone does.`;
      yield {
        at: csv,
        path,
        message,
        fix: 'Make the volume optional, remove it, or tell users to create the Secret first.',
      };
    }
  },
};

export const webhookDeployment: BundleRule = {
  id: 'bundle-webhook-deployment',
  severity: 'error',
  summary: 'A webhook or an owned APIService names a deployment that the CSV does not have.',
  *check({ csv }): Iterable<Problem> {
    const names = deploymentEntries(csv).map(({ entry }) => entry.name);
    const served = [
      ...csvEntries<WebhookDefinition>(csv, 'webhookdefinitions'),
      ...csvEntries(csv, 'apiservicedefinitions', 'owned'),
    ];
    for (const { entry, path } of served.filter((each) => !names.includes(each.entry.deploymentName))) {
      yield {
        at: csv,
        path: [...path, 'deploymentName'],
        value: entry.deploymentName,
        message: 'The CSV has no such deployment to serve it.',
        fix: `Use one of ${show(names)}.`,
      };
    }
  },
};

export const webhookRules: BundleRule = {
  id: 'bundle-webhook-rules',
  severity: 'error',
  refusedByWrite: true,
  summary: "A webhook intercepts every API group, OLM's own or webhook configurations, or repeats another's name.",
  *check({ csv }): Iterable<Problem> {
    const webhooks = csvEntries<WebhookDefinition>(csv, 'webhookdefinitions');
    for (const { entry, path } of webhooks) {
      for (const [index, rule] of recordsIn(entry.rules).entries()) {
        if (!forbiddenTargetOf(rule)) continue;
        yield {
          at: csv,
          path: [...path, 'rules', index, 'apiGroups'],
          value: rule.apiGroups,
          message: 'OLM fails a CSV whose webhook intercepts "*", operators.coreos.com or webhook configurations.',
          fix: 'Name only the groups and resources that the operator needs.',
        };
      }
    }
    const sameType = repeated(webhooks, ({ entry }) => `${entry.type} ${entry.generateName}`).map(({ entry }) => entry);
    for (const { entry: second } of repeated(webhooks, ({ entry }) => entry.generateName)) {
      yield {
        at: csv,
        path: [...second.path, 'generateName'],
        value: second.entry.generateName,
        message: 'Another webhook has this name, so OLM v0 fails the CSV.',
        fix: 'Rename one.',
        // OLM v1 lets webhooks of two types share a name.
        severity: sameType.includes(second) ? undefined : 'warning',
      };
    }
  },
};

export const conversionWebhook: BundleRule = {
  id: 'bundle-conversion-webhook',
  severity: 'error',
  summary: 'A CSV converts a CRD that it does not own, or has a conversion webhook and a mode besides AllNamespaces.',
  *check({ csv }): Iterable<Problem> {
    const owned = csvEntries<ApiDescription>(csv, 'customresourcedefinitions', 'owned').map(({ entry }) => entry.name);
    const otherModes = supportedModesOf(csv.object).filter((mode) => mode !== 'AllNamespaces');
    for (const { entry, path } of csvEntries<WebhookDefinition>(csv, 'webhookdefinitions')) {
      const crds = Array.isArray(entry.conversionCRDs) ? entry.conversionCRDs : [];
      if (crds.length > 0 && otherModes.length > 0) {
        const message = `OLM converts CRDs only for AllNamespaces alone, and the CSV supports ${otherModes.join(', ')}.`;
        const fix = 'Make AllNamespaces the only one of its installModes.';
        yield { at: csv, path: [...path, 'conversionCRDs'], value: crds, message, fix };
      }
      for (const [index, value] of crds.entries()) {
        if (owned.includes(value)) continue;
        const message = 'The CSV does not own this CRD, so OLM does not let it convert it.';
        yield { at: csv, path: [...path, 'conversionCRDs', index], value, message, fix: 'Own it, or remove it here.' };
      }
    }
  },
};
