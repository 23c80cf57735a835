import { BUNDLE_ANNOTATIONS } from '../../csv/bundle-annotations';
import { Problem } from '../rule';
import { BundleRule } from './rule';

export const packageName: BundleRule = {
  id: 'bundle-package',
  severity: 'error',
  summary: 'A bundle has no metadata/annotations.yaml, or that file names no package.',
  *check({ csv, annotations }): Iterable<Problem> {
    if (annotations[BUNDLE_ANNOTATIONS.package]) return;
    const fault = Object.keys(annotations).length > 0 ? 'names no package' : 'is missing or empty';
    yield {
      at: csv,
      message: `The bundle's metadata/annotations.yaml ${fault}, so no catalog can hold it.`,
      fix: `Set ${BUNDLE_ANNOTATIONS.package} there, under "annotations:".`,
    };
  },
};
