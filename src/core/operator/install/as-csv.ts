import { DNS_SUBDOMAIN } from '../../kube/names';
import { KubeObject } from '../../kube/object';
import { OLM_API_VERSION } from '../../kube/olm';
import { InputError, propError } from '../../util/errors';
import { recordsIn } from '../../util/json';
import { Csv, DraftCsv } from '../csv';
import { csvWarnings, servicesBesideCsv, toCsv } from '../definition/to-csv';
import { OperatorModel, supportedModesOf, webhooksOf } from '../model';
import { completeRelatedImages } from '../related-images';
import { conform, conformAsWritten } from '../schema/conform';
import { withoutCaInjection } from './certificates';
import { companionsOf, Installation, reportMisfits, withoutOmitted } from './installation';
import { accessObjects } from './rbac';
import { Relocation } from './relocate';
import { Target } from './target';
import { forbiddenTargetOf, webhookServersOf, withConversion } from './webhooks';

/** OLM sets these, and would conflict with us over them. */
const OLM_ANNOTATIONS = ['olm.operatorGroup', 'olm.operatorNamespace', 'olm.targetNamespaces'];
/** OLM uses the name as a label's value. */
const LONGEST_CSV_NAME = 63;

/** The CSV, and all that OLM makes only for one that comes from a catalog, bar the OperatorGroup. */
export function installAsCsv(model: OperatorModel, target: Target): Installation {
  const { where, namespace } = target;
  const relocation = new Relocation(model, namespace);
  const { csv, warnings } = applicableCsv(where, model, namespace);
  const services = new Set(webhookServersOf(where, csv).map(({ service }) => service));
  const own = companionsOf(where, model);
  const companions = relocation
    .all([...own.companions, ...servicesBesideCsv(model)])
    // OLM deletes a Service of this name to make its own.
    .filter(({ object }) => object.kind !== 'Service' || !services.has(object.metadata.name!))
    .map(({ object, origin }) => {
      const converted = withConversion(object, csv, namespace);
      return { object: converted === object ? object : withoutCaInjection(converted), origin };
    });
  const before = [...companions, ...accessObjects(model, target, relocation)];
  return withoutOmitted(model, {
    before,
    workloads: [{ object: csv, origin: model.origin }],
    after: [],
    warnings: [...warnings, ...own.warnings],
  });
}

/** The model's CSV as the API server takes it. Pass it through `finishCsv` after the last edit. */
export function applicableCsv(
  where: string,
  model: OperatorModel,
  namespace: string,
): { csv: Csv; warnings: string[] } {
  const { metadata, spec } = toCsv(model);
  const { name = '' } = metadata;
  if (!DNS_SUBDOMAIN.accepts(name) || name.length > LONGEST_CSV_NAME) {
    const fix = 'OLM takes at most 63 lower-case letters, digits, "-" and ".". Change the name or the version.';
    throw propError(where, "the CSV's name", name, fix);
  }
  const warnings = csvWarnings(model).map((warning) => `${where}: ${warning}`);
  const fitted = (value: unknown, type: string, ...path: string[]): KubeObject['spec'] => {
    const { value: result, misfits } = conform(value ?? {}, type);
    warnings.push(...reportMisfits(where, model, path, misfits));
    return Object.keys(result).length > 0 ? result : undefined;
  };
  for (const key of OLM_ANNOTATIONS) delete metadata.annotations?.[key];
  const labels = fitted(metadata.labels, '{}', 'metadata', 'labels');
  const annotations = fitted(metadata.annotations, '{}', 'metadata', 'annotations');
  const csv: DraftCsv = {
    apiVersion: OLM_API_VERSION,
    kind: 'ClusterServiceVersion',
    metadata: { name, namespace, labels, annotations },
    spec: fitted(spec, 'CsvSpec', 'spec'),
  };
  if (csv.spec.install!.spec) {
    csv.spec.install!.spec.deployments = new Relocation(model, namespace).mentions(csv.spec.install!.spec.deployments);
  }
  refuseWebhooksThatOlmWould(where, csv);
  for (const { deployment } of webhookServersOf(where, csv).filter((server) => /^\d/.test(server.deployment))) {
    const fault = `OLM names a Service after the deployment ${deployment}, and most clusters refuse one that starts with a digit`;
    warnings.push(`${where}: ${fault}. Set deploymentName.`);
  }
  return { csv, warnings };
}

/** Lists the CSV's images, and spells it as OLM will, so that it can be applied again after OLM has written to it. */
export function finishCsv(csv: Csv, { operandEnv }: OperatorModel): KubeObject {
  completeRelatedImages(csv, operandEnv);
  return { ...csv, spec: conformAsWritten(csv.spec, 'CsvSpec').value };
}

function refuseWebhooksThatOlmWould(where: string, csv: Csv): void {
  const modes = supportedModesOf(csv);
  for (const { type, generateName, rules } of webhooksOf(csv)) {
    if (type === 'ConversionWebhook' && modes.join() !== 'AllNamespaces') {
      const fix = `OLM runs the conversion webhook ${generateName} only if AllNamespaces is the one mode. Make it so.`;
      throw propError(where, 'installModes', modes, fix);
    }
    const forbidden = recordsIn(rules).map(forbiddenTargetOf).find(Boolean);
    if (forbidden) {
      const fault = `OLM refuses the webhook ${generateName}, as its rules cover ${forbidden}`;
      throw new InputError(`${where}: ${fault}. Narrow them, or install plain manifests.`);
    }
  }
}
