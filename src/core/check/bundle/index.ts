import { BundleContents } from '../../operator/model';
import { withServerFindings } from '../built-in';
import { Finding, runRules } from '../finding';
import { NO_TARGET, Target } from '../target';
import * as apis from './apis';
import * as csvFields from './csv-fields';
import * as install from './install';
import * as manifests from './objects';
import * as packaging from './packaging';
import { BundleRule } from './rule';
import { unlistedOperand } from './unlisted-operand';

/** Each has the severity that `check` gives it. */
export const BUNDLE_RULES: BundleRule[] = [
  csvFields.requiredFields,
  csvFields.csvName,
  csvFields.replaces,
  csvFields.strictVersion,
  csvFields.nameVersion,
  csvFields.releaseName,
  csvFields.csvApiVersion,
  csvFields.unknownField,
  csvFields.fieldValue,
  csvFields.minKubeVersion,
  csvFields.noMinKubeVersion,
  install.installModes,
  install.deployments,
  apis.ownedCrdMissing,
  apis.ownedTwice,
  apis.crdNotOwned,
  apis.invalidCrd,
  manifests.removedApi,
  manifests.unsupportedKind,
  manifests.objectName,
  install.serviceAccountBundled,
  install.serviceAccountMissing,
  install.secretMissing,
  manifests.disruptiveObject,
  apis.examples,
  apis.noExample,
  csvFields.annotationCase,
  csvFields.skipRange,
  packaging.relatedImage,
  packaging.relatedImageName,
  unlistedOperand,
  install.webhookDeployment,
  install.webhookRules,
  install.conversionWebhook,
  packaging.packageName,
  packaging.annotations,
  packaging.dependencies,
  packaging.placeholder,
  manifests.size,
];

/** The findings as `write` weighs them: it refuses more than `check` does, but nothing that the import already had. */
export function findingsForWrite(
  bundle: BundleContents,
  imported: BundleContents | undefined,
  target: Target = NO_TARGET,
): Finding[] {
  const raised = new Set(BUNDLE_RULES.filter(({ refusedByWrite }) => refusedByWrite).map(({ id }) => id));
  const own = runRules(BUNDLE_RULES, bundle, () => target);
  const findings = withServerFindings(own, bundle, target).map((finding): Finding =>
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
