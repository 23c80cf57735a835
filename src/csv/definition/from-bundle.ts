import { BUNDLE_ANNOTATIONS } from '../bundle-annotations';
import { BundleContents } from '../bundle-contents';
import { OperatorModel } from '../model';
import { findMainContainer } from './main-container';

export function modelFromBundle(where: string, imported: BundleContents): OperatorModel {
  const { object: csv, origin } = imported.csv;
  const name = String(imported.annotations[BUNDLE_ANNOTATIONS.package] || (csv.metadata.name ?? '').split('.')[0]);
  const main = findMainContainer(where, csv, { name });
  return { name, csv, origin, objects: imported.objects, main, operandEnv: {}, imported, warnings: imported.warnings };
}
