import { annotationCase } from './annotation-case';
import { annotations } from './annotations';
import { conversionWebhook } from './conversion-webhook';
import { crdNotOwned } from './crd-not-owned';
import { csvApiVersion } from './csv-api-version';
import { csvName } from './csv-name';
import { dependencies } from './dependencies';
import { deployments } from './deployments';
import { disruptiveObject } from './disruptive-object';
import { examples } from './examples';
import { fieldValue } from './field-value';
import { installModes } from './install-modes';
import { invalidCrd } from './invalid-crd';
import { minKubeVersion } from './min-kube-version';
import { nameVersion } from './name-version';
import { noExample } from './no-example';
import { noMinKubeVersion } from './no-min-kube-version';
import { objectName } from './object-name';
import { ownedCrdMissing } from './owned-crd-missing';
import { packageName } from './package';
import { relatedImage } from './related-image';
import { relatedImageName } from './related-image-name';
import { releaseName } from './release-name';
import { removedApi } from './removed-api';
import { replaces } from './replaces';
import { requiredFields } from './required-fields';
import { BundleRule } from './rule';
import { serviceAccountBundled } from './service-account-bundled';
import { serviceAccountMissing } from './service-account-missing';
import { size } from './size';
import { skipRange } from './skip-range';
import { unknownField } from './unknown-field';
import { unsupportedKind } from './unsupported-kind';
import { version } from './version';
import { webhookDeployment } from './webhook-deployment';
import { webhookRules } from './webhook-rules';

/** Each has the severity that `check` gives it. */
export const BUNDLE_RULES: BundleRule[] = [
  requiredFields,
  csvName,
  replaces,
  version,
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
