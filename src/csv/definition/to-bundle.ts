import { deepCopy } from '../../manifest/json';
import { JsonObject, KubeObject, Sourced } from '../../manifest/object';
import { isCrd } from '../../manifest/scope';
import { BUNDLE_ANNOTATIONS, LAYOUT_ANNOTATIONS } from '../bundle-annotations';
import { BundleContents } from '../bundle-contents';
import { withoutCaInjection } from '../install/certificates';
import { OperatorModel } from '../model';
import { completeRelatedImages } from '../related-images';
import { csvWarnings, toCsv } from './to-csv';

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
    warnings: [...model.warnings, ...csvWarnings(model)],
  };
}

/** OLM puts a bundle's objects in the namespace that it is installed in, and gives CRDs its own CA. */
function forAnyNamespace(object: KubeObject, { shipped }: OperatorModel): KubeObject {
  if (isCrd(object)) return withoutCaInjection(object);
  if (object.metadata.namespace !== shipped?.namespace) return object;
  return { ...object, metadata: { ...object.metadata, namespace: undefined } };
}
