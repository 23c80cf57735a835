import { describeObject, KubeObject, Sourced } from '../../kube/object';
import { isCrd } from '../../kube/scope';
import { findMainContainer } from '../../operator/definition/draft';
import { csvWarnings, servicesBesideCsv, toCsv } from '../../operator/definition/to-csv';
import { withoutCaInjection } from '../../operator/install/certificates';
import { BundleContents, OperatorModel } from '../../operator/model';
import { idleOmissions } from '../../operator/omission';
import { completeRelatedImages } from '../../operator/related-images';
import { deepCopy, JsonObject } from '../../util/json';
import { describeOrigin } from '../../util/origin';
import { GENERATED_MARK } from '../../util/owned-files';
import { toYaml } from '../../yaml/write';
import {
  BUNDLE_ANNOTATIONS,
  BUNDLE_KINDS,
  LAYOUT_ANNOTATIONS,
  SCORECARD_ANNOTATIONS,
  SCORECARD_FOLDER,
} from './metadata';
import { secretsNeededBy } from './secrets';

export function modelFromBundle(where: string, imported: BundleContents): OperatorModel {
  const { object: csv, origin } = imported.csv;
  const name = String(imported.annotations[BUNDLE_ANNOTATIONS.package] || (csv.metadata.name ?? '').split('.')[0]);
  const main = findMainContainer(where, csv, { name });
  return { name, csv, origin, objects: imported.objects, main, operandEnv: {}, imported, warnings: imported.warnings };
}

export function isUnchangedImport({ csv, imported }: OperatorModel): boolean {
  return csv === imported?.csv.object;
}

/** A fresh copy of the model as a bundle. An unchanged import comes back as it was read. */
export function toBundleContents(model: OperatorModel): BundleContents {
  const { imported } = model;
  const csv = toCsv(model);
  const annotations: JsonObject = deepCopy(imported?.annotations ?? LAYOUT_ANNOTATIONS);
  if (!isUnchangedImport(model)) {
    completeRelatedImages(csv, model.operandEnv);
    annotations[BUNDLE_ANNOTATIONS.package] = model.name;
  }
  const otherFiles = { ...imported?.otherFiles };
  const scorecard = model.shipped?.bundleInput?.scorecard;
  if (scorecard) {
    Object.assign(annotations, SCORECARD_ANNOTATIONS);
    otherFiles[`${SCORECARD_FOLDER}config.yaml`] = GENERATED_MARK + toYaml(scorecard);
  }
  const leftOut = model.shipped?.bundleInput ? model.objects.filter(({ object }) => canBeLeftOut(object, csv)) : [];
  const kept = [...model.objects.filter((entry) => !leftOut.includes(entry)), ...servicesBesideCsv(model)];
  const objects = kept.map(({ object, origin }): Sourced => {
    return { object: deepCopy(imported ? object : forAnyNamespace(object, model)), origin };
  });
  return {
    csv: { object: csv, origin: model.origin },
    objects,
    annotations,
    metadataFiles: { ...imported?.metadataFiles },
    otherFiles,
    warnings: [
      ...model.warnings,
      ...csvWarnings(model),
      ...ownCertificateWarnings(model),
      ...idleOmissions(model.omissions, []),
      ...leftOut.map(leftOutWarning),
    ],
  };
}

/** operator-sdk leaves out the kinds that OLM does not install. What the operator cannot do without stays, to be refused. */
function canBeLeftOut({ kind, spec }: KubeObject, csv: KubeObject): boolean {
  if (BUNDLE_KINDS.has(kind) || kind.endsWith('WebhookConfiguration')) return false;
  return kind !== 'Certificate' || !secretsNeededBy(csv).some(({ name }) => name === spec?.secretName);
}

function leftOutWarning({ object, origin }: Sourced): string {
  const fault = `${describeObject(object)} is left out of the bundle, as OLM does not install this kind`;
  return `${describeOrigin(origin)}: ${fault}. If the operator needs it, let the operator or its user create it.`;
}

/** An empty Secret that no Certificate fills is one into which the operator writes a certificate of its own. */
function ownCertificateWarnings({ shipped }: OperatorModel): string[] {
  const parts = shipped?.webhooks?.certificates ?? [];
  const issued = new Set(parts.map(({ object }) => object.spec?.secretName));
  return parts
    .filter(({ object: { kind, metadata } }) => kind === 'Secret' && !issued.has(metadata.name))
    .filter(({ object: { data, stringData } }) => !Object.values({ ...data, ...stringData }).some(Boolean))
    .map(({ object, origin }) => {
      const fault = `the operator seems to write its own certificate to ${describeObject(object)}, which the bundle leaves out, as OLM issues one`;
      return `${describeOrigin(origin)}: ${fault}. Turn that off in the manifests for the bundle, and remove the Secret there.`;
    });
}

/** OLM puts a bundle's objects in the namespace that it is installed in, and gives CRDs its own CA. */
function forAnyNamespace(object: KubeObject, { shipped }: OperatorModel): KubeObject {
  if (isCrd(object)) return withoutCaInjection(object);
  if (object.metadata.namespace !== shipped?.namespace) return object;
  return { ...object, metadata: { ...object.metadata, namespace: undefined } };
}
