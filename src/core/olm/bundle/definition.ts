import { KubeObject, Sourced } from '../../kube/object';
import { isCrd } from '../../kube/scope';
import { findMainContainer } from '../../operator/definition/draft';
import { csvWarnings, toCsv } from '../../operator/definition/to-csv';
import { withoutCaInjection } from '../../operator/install/certificates';
import { BundleContents, OperatorModel } from '../../operator/model';
import { idleOmissions } from '../../operator/omission';
import { completeRelatedImages } from '../../operator/related-images';
import { deepCopy, JsonObject } from '../../util/json';
import { BUNDLE_ANNOTATIONS, LAYOUT_ANNOTATIONS } from './metadata';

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
  const objects = model.objects.map(({ object, origin }): Sourced => {
    return { object: deepCopy(imported ? object : forAnyNamespace(object, model)), origin };
  });
  return {
    csv: { object: csv, origin: model.origin },
    objects,
    annotations,
    metadataFiles: { ...imported?.metadataFiles },
    otherFiles: { ...imported?.otherFiles },
    warnings: [...model.warnings, ...csvWarnings(model), ...idleOmissions(model.omissions, [])],
  };
}

/** OLM puts a bundle's objects in the namespace that it is installed in, and gives CRDs its own CA. */
function forAnyNamespace(object: KubeObject, { shipped }: OperatorModel): KubeObject {
  if (isCrd(object)) return withoutCaInjection(object);
  if (object.metadata.namespace !== shipped?.namespace) return object;
  return { ...object, metadata: { ...object.metadata, namespace: undefined } };
}
