import { Problem } from '../rule';
import { BundleRule, csvEntries, repeated } from './rule';

export const installModes: BundleRule = {
  id: 'bundle-install-modes',
  severity: 'error',
  summary: 'A CSV supports no install mode, or lists one twice.',
  *check({ csv }): Iterable<Problem> {
    if (!csv.object.spec?.installModes) return;
    const modes = csvEntries(csv, 'installModes');
    if (!modes.some(({ entry }) => entry.supported === true)) {
      const message = 'No mode is supported, so no OperatorGroup fits.';
      yield { at: csv, path: ['spec', 'installModes'], message, fix: 'Support at least one.' };
    }
    for (const { entry: mode } of repeated(modes, ({ entry }) => entry.type)) {
      const message = 'This mode is listed twice, which fails the CSV.';
      yield { at: csv, path: [...mode.path, 'type'], value: mode.entry.type, message, fix: 'Keep one entry.' };
    }
  },
};
