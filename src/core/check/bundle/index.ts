import { BundleContents } from '../../operator/model';
import { Finding, runRules } from '../finding';
import { crdNotOwned, examples, invalidCrd, noExample, ownedCrdMissing } from './apis';
import {
  annotationCase,
  csvApiVersion,
  csvName,
  fieldValue,
  minKubeVersion,
  nameVersion,
  noMinKubeVersion,
  releaseName,
  replaces,
  requiredFields,
  skipRange,
  unknownField,
  strictVersion,
} from './csv-fields';
import {
  conversionWebhook,
  deployments,
  installModes,
  serviceAccountBundled,
  serviceAccountMissing,
  webhookDeployment,
  webhookRules,
} from './install';
import { disruptiveObject, objectName, removedApi, size, unsupportedKind } from './objects';
import { annotations, dependencies, packageName, relatedImage, relatedImageName } from './packaging';
import { BundleRule } from './rule';

/** Each has the severity that `check` gives it. */
export const BUNDLE_RULES: BundleRule[] = [
  requiredFields,
  csvName,
  replaces,
  strictVersion,
  nameVersion,
  releaseName,
  csvApiVersion,
  unknownField,
  fieldValue,
  minKubeVersion,
  noMinKubeVersion,
  installModes,
  deployments,
  ownedCrdMissing,
  crdNotOwned,
  invalidCrd,
  removedApi,
  unsupportedKind,
  objectName,
  serviceAccountBundled,
  serviceAccountMissing,
  disruptiveObject,
  examples,
  noExample,
  annotationCase,
  skipRange,
  relatedImage,
  relatedImageName,
  webhookDeployment,
  webhookRules,
  conversionWebhook,
  packageName,
  annotations,
  dependencies,
  size,
];

/** The findings as `write` weighs them: it refuses more than `check` does, but nothing that the import already had. */
export function findingsForWrite(bundle: BundleContents, imported: BundleContents | undefined): Finding[] {
  const raised = new Set(BUNDLE_RULES.filter(({ refusedByWrite }) => refusedByWrite).map(({ id }) => id));
  const findings = runRules(BUNDLE_RULES, bundle).map((finding): Finding =>
    raised.has(finding.ruleId) ? { ...finding, severity: 'error' } : finding,
  );
  if (!imported) return findings;
  const refused = new Set(findings.filter(({ severity }) => severity === 'error').map(({ ruleId }) => ruleId));
  const refusing = BUNDLE_RULES.filter(({ id }) => refused.has(id));
  const inherited = new Set(runRules(refusing, imported).map(keyOf));
  return findings.map((finding) => (inherited.has(keyOf(finding)) ? { ...finding, severity: 'warning' } : finding));
}

/** The same for a fault before and after a change, which may rename the CSV and move the entries of its lists. */
function keyOf({ ruleId, at, path = [], value, message }: Finding): string {
  const { kind, metadata } = at.object;
  const isCsv = kind === 'ClusterServiceVersion';
  const fields = path.filter((step) => typeof step === 'string');
  const detail = isCsv && path.length === 0 && ruleId !== 'bundle-size' ? message : value;
  return JSON.stringify([ruleId, kind, isCsv ? '' : metadata.name, fields, detail]);
}
