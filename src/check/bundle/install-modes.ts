import { INSTALL_MODES } from '../../csv/model';
import { Problem } from '../rule';
import { BundleRule, csvEntries, repeated } from './rule';

export const installModes: BundleRule = {
  id: 'bundle-install-modes',
  severity: 'error',
  refusedByWrite: true,
  summary: 'A CSV supports no install mode, lists one twice, or misspells one.',
  *check({ csv }): Iterable<Problem> {
    if (!csv.object.spec?.installModes) return;
    const modes = csvEntries(csv, 'installModes');
    if (!modes.some(({ entry }) => entry.supported === true)) {
      const message = 'No mode is supported, so no OperatorGroup fits.';
      yield { at: csv, path: ['spec', 'installModes'], message, fix: 'Support at least one.' };
    }
    for (const { entry, path } of modes.filter((mode) => mode.entry.type && !INSTALL_MODES.includes(mode.entry.type))) {
      const [message, fix] = ['OLM has no such mode, and passes over it.', `Use one of: ${INSTALL_MODES.join(', ')}.`];
      yield { at: csv, path: [...path, 'type'], value: entry.type, message, fix, severity: 'warning' };
    }
    for (const { entry: mode } of repeated(modes, ({ entry }) => entry.type)) {
      const message = 'This mode is listed twice, which fails the CSV.';
      yield { at: csv, path: [...mode.path, 'type'], value: mode.entry.type, message, fix: 'Keep one entry.' };
    }
  },
};
